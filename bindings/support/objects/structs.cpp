#include "objects/structs.hpp"

#include <algorithm>

#include "core/memory.hpp"

namespace bindings {
namespace {

constexpr const char* kAddressKeyword = "_ptr";

// The address to make a view of, if any. `keyword` is the value given under that name.
void* address_argument(PyObject* const* values, Py_ssize_t positional, PyObject* keyword) {
  if (positional > (keyword != nullptr ? 0 : 1)) {
    fail(PyExc_TypeError, "the only positional argument is _ptr; give fields as keywords");
  }
  PyObject* address = positional == 1 ? values[0] : keyword;
  return address != nullptr ? to_view_address(address) : nullptr;
}

void set_keyword(PyObject* self, PyObject* keyword, PyObject* value) {
  if (is_named(keyword, kAddressKeyword)) return;
  const auto is_it = [&](const Field& field) { return is_named(keyword, field.name); };
  if (std::ranges::none_of(as_instance(self).info->definition().fields, is_it)) {
    fail(PyExc_TypeError, "there is no field " + utf8(Ref::own(PyObject_Repr(keyword)).get()));
  }
  check(PyObject_GenericSetAttr(self, keyword, value));
}

Ref construct(PyTypeObject* type, const Class& info, PyObject* const* values, Py_ssize_t positional,
              PyObject* names) {
  const Py_ssize_t keywords = names != nullptr ? PyTuple_GET_SIZE(names) : 0;
  PyObject* address = nullptr;
  for (Py_ssize_t index = 0; index < keywords; ++index) {
    if (is_named(PyTuple_GET_ITEM(names, index), kAddressKeyword))
      address = values[positional + index];
  }
  Ref self = make_instance(type, info, address_argument(values, positional, address));
  for (Py_ssize_t index = 0; index < keywords; ++index) {
    set_keyword(self.get(), PyTuple_GET_ITEM(names, index), values[positional + index]);
  }
  return self;
}

// What follows the field's name. A union may hold anything, so no foreign pointer is followed.
std::string describe(PyObject* self, const Field& field) {
  if (field.role == Field::Role::address || field.role == Field::Role::lent_list) {
    const Ref address = make_int(load<void*>(as_instance(self).data + field.offset));
    return " " + utf8(Ref::own(PyNumber_ToBase(address.get(), 16)).get());
  }
  Ref value = attribute(self, field.name);
  if (field.role == Field::Role::hex_bytes) {
    value = Ref::own(PyObject_CallMethod(value.get(), "hex", nullptr));
  }
  const std::string text = utf8(Ref::own(PyObject_Str(value.get())).get());
  if (field.codec.kind != Codec::Kind::Struct || text == "[]") return " " + text;
  std::string indented = "\n    ";
  for (const char character : text)
    indented += character == '\n' ? "\n    " : std::string(1, character);
  return indented;
}

}  // namespace

PyObject* call_struct_class(PyObject* type, PyObject* const* values, size_t count,
                            PyObject* names) {
  auto* cls = reinterpret_cast<PyTypeObject*>(type);
  const Class& info = *descriptor_of(cls);
  try {
    if (PyVectorcall_NARGS(count) == 0 && names == nullptr)
      return make_instance(cls, info).release();
    return construct(cls, info, values, PyVectorcall_NARGS(count), names).release();
  } catch (...) {
    raise_current(std::string(short_name(info.name)) + "()");
    return nullptr;
  }
}

PyObject* new_struct(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    const Class* info = descriptor_of(type);
    if (info == nullptr) fail(PyExc_TypeError, "this class has no instances of its own");
    void* address = address_argument(
        PySequence_Fast_ITEMS(arguments), PyTuple_GET_SIZE(arguments),
        keywords != nullptr ? PyDict_GetItemString(keywords, kAddressKeyword) : nullptr);
    Ref self = Ref::own(type->tp_alloc(type, 0));
    initialize(as_instance(self.get()), *info, address);
    return self;
  });
}

int init_struct(PyObject* self, PyObject* /*arguments*/, PyObject* keywords) {
  return guarded(-1, [&] {
    Py_ssize_t position = 0;
    PyObject* keyword = nullptr;
    PyObject* value = nullptr;
    while (keywords != nullptr && PyDict_Next(keywords, &position, &keyword, &value) != 0) {
      set_keyword(self, keyword, value);
    }
    return 0;
  });
}

PyObject* represent_struct(PyObject* self) {
  return guarded([&] {
    std::string lines;
    for (const Field& field : as_instance(self).info->definition().fields) {
      lines.append(lines.empty() ? "" : "\n")
          .append(field.name)
          .append(" :")
          .append(describe(self, field));
    }
    return make_str(lines);
  });
}

}  // namespace bindings
