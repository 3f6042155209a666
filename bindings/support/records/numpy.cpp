#include "records/numpy.hpp"

#include <algorithm>
#include <vector>

#include "core/foreign_thread.hpp"
#include "core/helpers.hpp"
#include "core/items.hpp"
#include "objects/codec.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

struct NumPy {
  Ref dtype;
  Ref ndarray;
  Ref new_array;  // ndarray.__new__, since recarray's is slow.
  Ref arange;
  Ref record;
  Ref record_array;
};

const NumPy& numpy() {
  static Lazy<NumPy> lazy;
  return lazy.get([] {
    const Ref module = Ref::own(PyImport_ImportModule("numpy"));
    // What is kept for good must be no mock.
    const auto real = [&](const char* name) {
      Ref found = attribute(module.get(), name);
      if (!PyType_Check(found.get())) {
        fail(PyExc_TypeError, std::string("numpy.") + name + " is not NumPy's own");
      }
      return found;
    };
    const Ref ndarray = real("ndarray");
    return NumPy{real("dtype"),
                 ndarray,
                 attribute(ndarray.get(), "__new__"),
                 attribute(module.get(), "arange"),
                 real("record"),
                 package_attribute("_internal._arrays.RecordArray")};
  });
}

// A finalizer that runs at exit can import nothing.
void load_numpy_if_imported() {
  if (!is_imported("numpy")) return;
  if (!guarded(false, [] { return static_cast<bool>(numpy().dtype); })) PyErr_Clear();
}

[[maybe_unused]] const bool kLoadsBeforeShutdown =
    (call_before_shutdown(load_numpy_if_imported), true);

// What one element of the field is in memory.
Codec element_of(const Field& field) {
  if (field.role == Role::text) return {Codec::Kind::Signed, 1};
  return field.is_pointer() ? Codec{Codec::Kind::Address, sizeof(void*)} : field.codec;
}

Ref element_type(const Codec& codec) {
  return codec.cls != nullptr ? dtype_of(*codec.cls)
                              : make_str(std::string{'=', format_character(codec)});
}

Ref field_type(const Field& field) {
  Ref element = element_type(element_of(field));
  if (field.length == 0) return element;
  return Ref::own(Py_BuildValue("O(I)", element.get(), field.length));
}

bool is_union(const Class& info) {
  const auto overlaps = [](const Field& one, const Field& next) {
    return one.bits == 0 && next.offset < one.offset + one.size();
  };
  return std::ranges::adjacent_find(info.fields, overlaps) != info.fields.end();
}

const Ref& record_dtype_of(Class& info) {
  return info.record_dtype.get([&] {
    const Ref pair = Ref::own(PyTuple_Pack(2, numpy().record.get(), dtype_of(info).get()));
    return call_object(numpy().dtype.get(), {pair.get()});
  });
}

Ref array_over(Record& record, const Codec& element, const Ref& shape, const std::byte* first,
               const Ref& strides) {
  const size_t last = std::max<size_t>(record.size(), 1) - 1;
  std::byte* lowest = std::min(record.item(0), record.item(last));
  const size_t size = std::max(record.item(0), record.item(last)) - lowest +
                      (record.length != 0 ? record.item_size : 0);
  const Ref offset = make_int(size != 0 ? first - lowest : 0, true);
  const Ref bytes = bytes_view(record, lowest, size);
  const bool has_records = element.cls != nullptr;
  const Ref type =
      has_records ? Ref::share(record_dtype_of(*element.cls).get()) : element_type(element);
  return call_object(numpy().new_array.get(),
                     {(has_records ? numpy().record_array : numpy().ndarray).get(), shape.get(),
                      type.get(), bytes.get(), offset.get(), strides.get()});
}

Ref one(Py_ssize_t number) { return Ref::own(Py_BuildValue("(n)", number)); }
Ref two(Py_ssize_t first, Py_ssize_t second) {
  return Ref::own(Py_BuildValue("nn", first, second));
}

}  // namespace

bool is_ndarray(PyObject* object) {
  return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(numpy().ndarray.get())) != 0;
}

const Ref& dtype_of(Class& info) {
  return info.dtype.get([&] {
    std::vector<Field> fields;  // NumPy has no bit-fields.
    std::ranges::copy_if(info.fields, std::back_inserter(fields),
                         [](const Field& field) { return field.bits == 0; });
    const auto each = [&](auto make) {
      return make_list(fields.size(), [&](size_t index) { return make(fields[index]); });
    };
    const Ref names = each([](const Field& field) { return make_str(field.name); });
    const Ref offsets = each([](const Field& field) { return make_int(field.offset); });
    const Ref layout = Ref::own(Py_BuildValue("{sOsOsOsI}", "names", names.get(), "formats",
                                              each(field_type).get(), "offsets", offsets.get(),
                                              "itemsize", info.size));
    return call_object(numpy().dtype.get(), {layout.get()});
  });
}

Ref make_dtype_attribute(void* info) { return dtype_of(*static_cast<Class*>(info)); }

const std::string& buffer_format(const Class& info) {
  return const_cast<Class&>(info).format.get([&] {
    if (is_union(info)) return std::to_string(info.size) + "s";
    std::string format = "T{";
    size_t end = 0;
    const auto pad_to = [&](size_t offset) {
      if (offset > end) format += std::to_string(offset - end) + "x";
    };
    for (const Field& field : info.fields) {
      if (field.bits != 0) continue;
      const Codec element = element_of(field);
      pad_to(field.offset);
      if (field.length != 0) format += "(" + std::to_string(field.length) + ")";
      format += "=" + (element.cls != nullptr ? buffer_format(*element.cls)
                                              : std::string(1, format_character(element)));
      format.append(":").append(field.name).append(":");
      end = field.offset + field.size();
    }
    pad_to(info.size);
    return format + "}";
  });
}

Ref chosen_positions(size_t length, PyObject* key) {
  const Ref all = call_object(numpy().arange.get(), {make_int(length).get()});
  const Ref chosen = Ref::own(PyObject_GetItem(all.get(), key));
  return Ref::own(PyObject_CallMethod(
      Ref::own(PyObject_CallMethod(chosen.get(), "ravel", nullptr)).get(), "tolist", nullptr));
}

Ref items_as_array(Record& record) {
  const Codec item{Codec::Kind::Record, record.info().size, const_cast<Class*>(&record.info())};
  return array_over(record, item, one(record.length), record.item(0), one(record.stride));
}

Ref field_as_array(Record& record, const Field& field) {
  const Codec element = element_of(field);
  const std::byte* first = record.item(0) + field.offset;
  if (field.length == 0)
    return array_over(record, element, one(record.length), first, one(record.stride));
  return array_over(record, element, two(record.length, field.length), first,
                    two(record.stride, element.size));
}

Ref numbers_as_array(Record& record, const Codec& codec, std::byte* first, size_t count) {
  return array_over(record, codec, one(static_cast<Py_ssize_t>(count)), first, one(codec.size));
}

}  // namespace bindings
