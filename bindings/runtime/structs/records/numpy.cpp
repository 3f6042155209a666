#include "structs/records/numpy.hpp"

#include "python/foreign_thread.hpp"
#include "python/helpers.hpp"
#include "python/items.hpp"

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
  Ref plain;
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
                 package_attribute("_internal._arrays.RecordArray"),
                 package_attribute("_internal._arrays.plain")};
  });
}

// A finalizer that runs at exit can import nothing.
void load_numpy_if_imported() {
  PyObject* found = PyDict_GetItemString(PyImport_GetModuleDict(), "numpy");
  if (found == nullptr || found == Py_None) return;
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
    return one.bits.width == 0 && next.offset < one.offset + one.size();
  };
  return std::ranges::adjacent_find(info.layout->fields, overlaps) != info.layout->fields.end();
}

const Ref& record_dtype_of(const Class& info) {
  return info.layout->record_dtype.get([&] {
    const Ref pair = Ref::own(PyTuple_Pack(2, numpy().record.get(), dtype_of(info).get()));
    return call_object(numpy().dtype.get(), {pair.get()});
  });
}

Ref array_over(Struct& self, const Codec& element, const Ref& shape, const std::byte* first,
               const Ref& strides) {
  const size_t last = std::max<size_t>(self.size(), 1) - 1;
  std::byte* lowest = std::min(self.data, self.item(last));
  const size_t size =
      std::max(self.data, self.item(last)) - lowest + (self.length != 0 ? self.item_size : 0);
  const Ref offset = make_int(size != 0 ? first - lowest : 0, true);
  const Ref bytes = make_view(bytes_class(), self, lowest, size);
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
  return PyObject_TypeCheck(object, as_type(numpy().ndarray.get())) != 0;
}

const Ref& dtype_of(const Class& info) {
  return info.layout->dtype.get([&] {
    std::vector<Field> fields;  // NumPy has no bit-fields.
    std::ranges::copy_if(info.layout->fields, std::back_inserter(fields),
                         [](const Field& field) { return field.bits.width == 0; });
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
  return info.layout->format.get([&] {
    if (is_union(info)) return std::to_string(info.size) + "s";
    std::string format = "T{";
    size_t end = 0;
    const auto pad_to = [&](size_t offset) {
      if (offset > end) format += std::to_string(offset - end) + "x";
    };
    for (const Field& field : info.layout->fields) {
      if (field.bits.width != 0) continue;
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

Ref items_as_array(Struct& self) {
  return array_over(self, codec_of(*self.info), one(self.length), self.data, one(self.stride));
}

Ref field_as_array(Struct& self, const Field& field) {
  const Codec element = element_of(field);
  const std::byte* first = self.data + field.offset;
  if (field.length == 0)
    return array_over(self, element, one(self.length), first, one(self.stride));
  return array_over(self, element, two(self.length, field.length), first,
                    two(self.stride, element.size));
}

Ref show_numbers(const Codec& codec, const Run& run) {
  return array_over(as_struct(run.holder), codec, one(static_cast<Py_ssize_t>(run.count)),
                    run.first, one(codec.size));
}

void assign_to_array(const Ref& array, PyObject* key, PyObject* value) {
  Ref given = Ref::share(value);
  if (PySequence_Check(value) != 0 && PyObject_CheckBuffer(value) == 0 && !PyTuple_Check(value)) {
    // A copy, since NumPy would make room for any length that a sequence claims.
    const Items items(value);
    given = make_list(items.size(), [&](size_t index) { return items.item(index); });
  }
  // NumPy may stop halfway, so it writes to a copy first.
  const Ref before = Ref::own(PyObject_GetItem(array.get(), key));
  const Ref plain = call_object(attribute(before.get(), "__array__").get(), {});
  const Ref converted = call_object(attribute(plain.get(), "copy").get(), {});
  try {
    given = call_object(numpy().plain.get(), {given.get(), converted.get()});
  } catch (const PythonError&) {
    // With no traceback it counts as an error of ours, and gets the field's name.
    const Ref error = take_error();
    PyException_SetTraceback(error.get(), Py_None);
    raise_error(error);
    throw;
  }
  check(without_unwinding(
      [&] { return PyObject_SetItem(converted.get(), Py_Ellipsis, given.get()); }));
  check(PyObject_SetItem(array.get(), key, converted.get()));
}

}  // namespace bindings
