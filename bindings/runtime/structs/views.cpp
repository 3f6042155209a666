// Making, showing and pickling structs in the driver's manner.

#include "python/buffers.hpp"
#include "python/text.hpp"
#include "structs/accessors.hpp"
#include "structs/manners.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

constexpr const char* kAddressKeyword = "_ptr";

// `keyword` is the value that was given as `_ptr`.
Ref construct_view(PyTypeObject* type, const Class& info, PyObject* const* values,
                   Py_ssize_t positional, PyObject* keyword) {
  if (positional > (keyword != nullptr ? 0 : 1)) {
    fail(PyExc_TypeError, "the only positional argument is _ptr; give fields as keywords");
  }
  PyObject* given = positional == 1 ? values[0] : keyword;
  void* address = given != nullptr ? to_view_address(given) : nullptr;
  return address != nullptr ? foreign_struct(type, info, address) : new_struct(type, info);
}

PyObject* call_view_class(PyObject* type, PyObject* const* values, size_t count, PyObject* names) {
  const Class& info = *static_cast<const Class*>(data_of(as_type(type)));
  const Py_ssize_t positional = PyVectorcall_NARGS(count);
  const auto construct = [&] {
    if (positional == 0 && names == nullptr) return new_struct(info);
    const std::span keywords(names != nullptr ? PySequence_Fast_ITEMS(names) : nullptr,
                             names != nullptr ? PyTuple_GET_SIZE(names) : 0);
    const auto value_of = [&](PyObject*& name) {
      return values[positional + (&name - &keywords[0])];
    };
    const auto address = std::ranges::find_if(
        keywords, [](PyObject* name) { return is_named(name, kAddressKeyword); });
    Ref self = construct_view(info.type, info, values, positional,
                              address != keywords.end() ? value_of(*address) : nullptr);
    for (PyObject*& name : keywords) set_keyword(self.get(), name, value_of(name), kAddressKeyword);
    return self;
  };
  return guarded(construct, Short{info.name}, "()");
}

PyObject* new_view(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    return construct_view(
        type, instantiable(type), PySequence_Fast_ITEMS(arguments), PyTuple_GET_SIZE(arguments),
        keywords != nullptr ? PyDict_GetItemString(keywords, kAddressKeyword) : nullptr);
  });
}

int init_view(PyObject* self, PyObject* /*arguments*/, PyObject* keywords) {
  return guarded(-1, [&] { return set_keywords(self, keywords, kAddressKeyword), 0; });
}

// What follows the field's name. A union may hold anything, so no foreign pointer is followed.
std::string describe_line(PyObject* self, const Field& field) {
  if (field.is_pointer() && field.role != Role::list && field.role != Role::kernel_arguments) {
    return " " + hex(load<uintptr_t>(as_struct(self).data + field.offset));
  }
  Ref value = attribute(self, field.name);
  if (field.role == Role::hex_bytes) value = call_object(attribute(value.get(), "hex").get(), {});
  const std::string shown = utf8(Ref::own(PyObject_Str(value.get())).get());
  if (field.codec.kind != Codec::Kind::Struct || shown == "[]") return " " + shown;
  std::string indented = "\n    ";
  for (const char each : shown) indented += each == '\n' ? "\n    " : std::string(1, each);
  return indented;
}

PyObject* represent_view(PyObject* self) {
  return guarded([&] {
    std::string lines;
    for (const Field& field : as_struct(self).layout().fields) {
      lines += text(lines.empty() ? "" : "\n", field.name, " :", describe_line(self, field));
    }
    return make_str(lines);
  });
}

PyObject* view_address(PyObject* self, PyObject* /*unused*/) {
  return PyLong_FromVoidPtr(as_struct(self).data);
}

// A struct of nothing but bytes, such as an IPC handle, means the same in any process.
PyObject* reduce_view(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] {
    const std::span<const Field> fields = as_struct(self).layout().fields;
    const auto is_bytes = [](const Field& field) {
      return field.role == Role::bytes || field.role == Role::hex_bytes;
    };
    if (fields.empty() || !std::ranges::all_of(fields, is_bytes)) {
      fail(PyExc_TypeError, text("a ", type_name(self), " cannot be pickled or copied"));
    }
    const Ref values = Ref::own(PyDict_New());
    for (const Field& field : fields) {
      check(PyDict_SetItemString(values.get(), field.name, attribute(self, field.name).get()));
    }
    const Ref own = optional_attribute(self, "__dict__");
    return Ref::own(
        Py_BuildValue("O()(OO)", Py_TYPE(self), own ? own.get() : Py_None, values.get()));
  });
}

Ref make_view_root() {
  static constexpr std::array kMethods{
      PyMethodDef{"getPtr", view_address, METH_NOARGS,
                  "getPtr($self, /)\n--\n\nThe address at which this object's C value is stored."},
      PyMethodDef{"__reduce__", reduce_view, METH_NOARGS, "__reduce__($self, /)\n--\n\n"}};
  return make_type(BINDINGS_PACKAGE "._internal.Struct", nullptr, sizeof(Struct),
                   struct_slots({slot(Py_tp_new, new_view), slot(Py_tp_init, init_view),
                                 slot(Py_tp_repr, represent_view)}),
                   kMethods);
}

}  // namespace

Ref make_view_class(Class& info) {
  static Lazy<Ref> root;
  // Python's allocator does not honour large alignments, so there is room to move the storage up.
  constexpr size_t kWord = alignof(Struct);
  const size_t room = (info.size + std::max<size_t>(info.alignment, kWord) - 1) & ~(kWord - 1);
  Ref type = make_struct_class(
      info, std::max(sizeof(Struct), kStructHead + room),
      info.base != nullptr ? require_type(*info.base) : as_type(root.get(make_view_root).get()),
      item_accessors);
  as_type(type.get())->tp_vectorcall = call_view_class;
  return type;
}

}  // namespace bindings
