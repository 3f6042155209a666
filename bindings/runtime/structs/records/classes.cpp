// The classes of NVML's manner, and the ways in which a program makes their objects.

#include "os/memory.hpp"
#include "python/buffers.hpp"
#include "python/text.hpp"
#include "structs/accessors.hpp"
#include "structs/manners.hpp"
#include "structs/records/numpy.hpp"
#include "structs/records/slots.hpp"
#include "structs/runs.hpp"
#include "values/count.hpp"

namespace bindings {
namespace {

constexpr const char* kSizeKeyword = "size";
constexpr size_t kRecordSize = kStructHead + 48;  // That saves most results an allocation.

bool is_array(const Class& info) { return info.kind == Class::Kind::RecordArray; }

size_t to_length(PyObject* size) {
  if (size == nullptr) return 1;
  return Count(Extent::of(static_cast<int64_t>(to_integer(size, kWidthOf<int64_t>))), kSizeKeyword)
      .allocatable();
}

PyObject* size_argument(const Class& info, PyObject* arguments, PyObject* keywords) {
  PyObject* named = is_array(info) && keywords != nullptr
                        ? PyDict_GetItemString(keywords, kSizeKeyword)
                        : nullptr;
  if (PyTuple_GET_SIZE(arguments) > (is_array(info) && named == nullptr ? 1 : 0)) {
    fail(PyExc_TypeError, "give fields as keywords");
  }
  return PyTuple_GET_SIZE(arguments) != 0 ? PyTuple_GET_ITEM(arguments, 0) : named;
}

// Views and calls may be using the former memory, so that stays, and this works only once.
void resize(Struct& self, size_t length) {
  if (self.owner != nullptr || self.parent != nullptr || self.is_foreign) {
    refuse("its length cannot change");
  }
  self.owner = new_struct(*self.info, length).release();
  self.data = as_struct(self.owner).data;
  self.length = as_struct(self.owner).length;
}

int init_record(PyObject* object, PyObject* arguments, PyObject* keywords) {
  const auto initialize = [&] {
    Struct& self = as_struct(object);
    if (PyObject* size = size_argument(*self.info, arguments, keywords)) {
      if (const size_t length = to_length(size); length != self.size()) resize(self, length);
    }
    set_keywords(object, keywords, self.is_array() ? kSizeKeyword : "");
    return 0;
  };
  return guarded(-1, initialize, Short{type_name(object)}, "()");
}

// The arguments of a subclass's own __init__ mean whatever that likes.
PyObject* new_record(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  const auto make = [&] {
    const Class& info = instantiable(type);
    PyObject* size =
        type->tp_init == init_record ? size_argument(info, arguments, keywords) : nullptr;
    return new_struct(type, info, to_length(size));
  };
  return guarded(make, Short{type->tp_name}, "()");
}

using Given = std::array<PyObject*, 4>;

Ref over_buffer(PyTypeObject* type, const Class& info, const KeptBuffer& buffer, size_t length) {
  Ref object = foreign_struct(type, info, buffer.view.buf, length, buffer.keeper);
  as_struct(object).read_only = buffer.view.readonly != 0;
  return object;
}

Ref from_buffer(PyTypeObject* type, const Class& info, const Given& given) {
  if (PyObject_CheckBuffer(given[0]) == 0) fail_type("a buffer", given[0]);
  const KeptBuffer buffer = keep_buffer(given[0]);
  if (PyBuffer_IsContiguous(&buffer.view, 'C') == 0) refuse("expected a contiguous buffer");
  const Py_ssize_t size = buffer.view.len;
  const std::span<const Field> fields = info.layout->fields;
  // More data than its last field's may follow such a struct.
  const bool runs_on = !fields.empty() && fields.back().is_counted() &&
                       fields.back().show == show_bytes && !fields.back().is_list();
  if (is_array(info) ? size % info.size != 0 : size < info.size || (size > info.size && !runs_on)) {
    refuse("expected ", is_array(info) ? "a multiple of " : "", info.size, " bytes, got ", size);
  }
  Ref object = over_buffer(type, info, buffer, is_array(info) ? size / info.size : 1);
  if (!is_array(info)) as_struct(object).item_size = size;
  return object;
}

Ref from_data(PyTypeObject* type, const Class& info, const Given& given) {
  if (!is_ndarray(given[0])) fail_type("a NumPy array", given[0]);
  const int is_equal =
      PyObject_RichCompareBool(attribute(given[0], "dtype").get(), dtype_of(info).get(), Py_EQ);
  check(is_equal);
  const auto buffer = is_equal != 0 ? std::optional(keep_buffer(given[0])) : std::nullopt;
  if (!buffer || buffer->view.itemsize != info.size) {
    refuse("expected an array with the dtype of ", short_name(info.name));
  }
  if (is_array(info) ? buffer->view.ndim != 1 : buffer->view.len != info.size) {
    refuse("expected an array of one ", is_array(info) ? "dimension" : "item");
  }
  Ref object = over_buffer(type, info, *buffer, buffer->view.len / info.size);
  if (as_struct(object).length > 1) as_struct(object).stride = buffer->view.strides[0];
  return object;
}

// One struct has no `size` among its arguments, and is copied unless it has an owner.
Ref from_ptr(PyTypeObject* type, const Class& info, const Given& given) {
  auto* address = reinterpret_cast<void*>(to_integer(given[0], kWidthOf<uintptr_t>));
  if (address == nullptr) refuse("ptr must not be 0");
  PyObject* flag = given[is_array(info) ? 2 : 1];
  PyObject* owner = given[is_array(info) ? 3 : 2];
  const int read_only = flag != nullptr ? PyObject_IsTrue(flag) : 0;
  check(read_only);
  const bool is_copied = !is_array(info) && (owner == nullptr || owner == Py_None);
  Ref object =
      is_copied ? new_struct(type, info)
                : foreign_struct(type, info, address,
                                 to_length(is_array(info) ? given[1] : nullptr), Ref::share(owner));
  if (is_copied && !os::try_copy(as_struct(object).data, address, info.size)) {
    refuse("ptr points at no struct");
  }
  as_struct(object).read_only = read_only != 0;
  return object;
}

struct Maker {
  const char* name;
  Ref (*make)(PyTypeObject* type, const Class& info, const Given& given);
  Signature signature;
  const char* doc;
};

template <const Maker& Method>
PyMethodDef class_method() {
  const FastFunction entry = [](PyObject* type, PyObject* const* values, Py_ssize_t count,
                                PyObject* names) {
    const auto make = [&] {
      Given given{};
      Method.signature.bind(values, count, names, given.data());
      return Method.make(as_type(type), instantiable(as_type(type)), given);
    };
    return guarded(make, Short{as_type(type)->tp_name}, ".", Method.name, "()");
  };
  return fast_method(Method.name, entry, Method.doc, METH_CLASS);
}

constexpr Maker kFromBuffer{
    "from_buffer", from_buffer, Signature{"buffer", 1, 1},
    "from_buffer($type, /, buffer)\n--\n\nAn instance that shares the buffer's memory."};
constexpr Maker kFromData{
    "from_data", from_data, Signature{"data", 1, 1},
    "from_data($type, /, data)\n--\n\n"
    "An instance that shares the memory of a NumPy array of this struct's dtype."};
constexpr Maker kOneFromPtr{
    "from_ptr", from_ptr, Signature{"ptr\0readonly\0owner", 3, 1},
    "from_ptr($type, /, ptr, readonly=False, owner=None)\n--\n\n"
    "A copy of the struct at an address. With an owner, a view that keeps the owner alive."};
constexpr Maker kArrayFromPtr{
    "from_ptr", from_ptr, Signature{"ptr\0size\0readonly\0owner", 4, 1},
    "from_ptr($type, /, ptr, size=1, readonly=False, owner=None)\n--\n\n"
    "A view of `size` structs at an address, which keeps the owner alive."};

PyObject* record_address(PyObject* self) { return PyLong_FromVoidPtr(as_struct(self).data); }

Ref make_record_root(bool is_array_like) {
  static std::array accessors{
      PyGetSetDef{"ptr", [](PyObject* self, void* /*unused*/) { return record_address(self); },
                  nullptr, "The address of the first byte."},
      PyGetSetDef{"_data",
                  [](PyObject* self, void* /*unused*/) {
                    return guarded([&] { return items_as_array(as_struct(self)); });
                  },
                  nullptr, "A NumPy record array over the same memory."},
      PyGetSetDef{}};
  std::vector slots = struct_slots(
      {slot(Py_tp_new, new_record), slot(Py_tp_init, init_record),
       slot(Py_tp_getset, accessors.data()), slot(Py_tp_repr, represent_record),
       slot(Py_tp_richcompare, compare_records), slot(Py_nb_int, record_address),
       slot(Py_bf_getbuffer, export_record), slot(Py_mp_ass_subscript, assign_subscript)});
  if (is_array_like) {
    slots.insert(slots.end(),
                 {slot(
                      Py_sq_length, +[](PyObject* self) { return as_struct(self).length; }),
                  slot(Py_sq_item, record_item), slot(Py_mp_subscript, subscript)});
  }
  const std::array methods{
      class_method<kFromBuffer>(), class_method<kFromData>(),
      is_array_like ? class_method<kArrayFromPtr>() : class_method<kOneFromPtr>(),
      PyMethodDef{"__reduce__", reduce_record, METH_NOARGS, "__reduce__($self, /)\n--\n\n"}};
  return make_type(is_array_like ? BINDINGS_PACKAGE "._internal.RecordArray"
                                 : BINDINGS_PACKAGE "._internal.Record",
                   nullptr, kRecordSize, std::move(slots), methods);
}

}  // namespace

Ref make_record_class(Class& info) {
  static std::array<Lazy<Ref>, 2> roots;
  const Ref& root =
      roots[is_array(info) ? 1 : 0].get([&] { return make_record_root(is_array(info)); });
  return make_struct_class(info, kRecordSize, as_type(root.get()),
                           is_array(info) ? column_accessors : item_accessors);
}

}  // namespace bindings
