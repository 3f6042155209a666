#include "objects/cells.hpp"

#include "core/memory.hpp"

#include <array>

#include "core/signature.hpp"

namespace bindings {
namespace {

constexpr Signature kConstructor{"init_value\0_ptr", 2, 0};

// The class just below the root. Instances of one family compare by value.
PyTypeObject* family(PyObject* cell) {
  PyTypeObject* type = Py_TYPE(cell);
  while (type->tp_base != nullptr && type->tp_base != root_classes.cell) type = type->tp_base;
  return type;
}

struct CellArguments {
  uint64_t value = 0;
  void* address = nullptr;

  CellArguments(const Class& info, const std::array<PyObject*, 2>& given) {
    if (given[0] != nullptr) value = to_integer(given[0], width_of(info));
    if (given[1] != nullptr) address = to_view_address(given[1]);
  }

  // A view of a handle ignores the value; one of an integer takes it unless it is zero.
  void apply(Instance& cell) const {
    if (address == nullptr || (value != 0 && cell.info->kind != Class::Kind::Handle)) {
      store_integer(cell.data, cell.info->size, value);
    }
  }
};

PyObject* stream_protocol(PyObject* self, PyObject* /*unused*/) {
  return Py_BuildValue("iK", 0, static_cast<unsigned long long>(as_instance(self).cell()));
}

}  // namespace

const PyMethodDef kStreamProtocol{
    "__cuda_stream__", stream_protocol, METH_NOARGS,
    "__cuda_stream__($self, /)\n--\n\nThe version of the CUDA stream protocol, and the handle."};

uint64_t convert_cell(PyObject* object, Width width) {
  int64_t value = 0;
  if (read_small_int(object, value) && width.holds(value)) return value;
  if (object == Py_None) return 0;
  constexpr const char* kForms = "a handle, an int or None";
  // A tensor's one item is not its address. An array on the host may well hold a handle.
  if (width.size == sizeof(void*) && has_length(object) && PyObject_CheckBuffer(object) == 0) {
    fail_type(kForms, object);
  }
  return convert_integer(object, width, kForms);
}

PyObject* call_cell_class(PyObject* type, PyObject* const* values, size_t count, PyObject* names) {
  const Class& info = *descriptor_of(reinterpret_cast<PyTypeObject*>(type));
  try {
    std::array<PyObject*, 2> given{};
    const Py_ssize_t positional = PyVectorcall_NARGS(count);
    if (positional == 1 && names == nullptr) [[likely]] {
      given[0] = values[0];
    } else {
      kConstructor.bind(values, positional, names, given.data());
    }
    const CellArguments arguments(info, given);
    Ref cell = make_instance(reinterpret_cast<PyTypeObject*>(type), info, arguments.address);
    arguments.apply(as_instance(cell.get()));
    return cell.release();
  } catch (...) {
    raise_current(std::string(short_name(info.name)) + "()");
    return nullptr;
  }
}

// Existing subclasses count on their arguments arriving here, whatever their __init__ does.
PyObject* new_cell(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    const Class* info = descriptor_of(type);
    if (info == nullptr) fail(PyExc_TypeError, "this class has no instances of its own");
    std::array<PyObject*, 2> given{};
    kConstructor.bind(arguments, keywords, given.data());
    const CellArguments converted(*info, given);
    Ref cell = Ref::own(type->tp_alloc(type, 0));
    initialize(as_instance(cell.get()), *info, converted.address);
    converted.apply(as_instance(cell.get()));
    return cell;
  });
}

int init_cell(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return guarded(-1, [&] {
    std::array<PyObject*, 2> given{};
    kConstructor.bind(arguments, keywords, given.data());
    if (given[0] != nullptr) CellArguments(*as_instance(self).info, given).apply(as_instance(self));
    return 0;
  });
}

PyObject* represent_cell(PyObject* self) {
  return guarded([&] {
    const int base = as_instance(self).info->kind == Class::Kind::Handle ? 16 : 10;
    const Ref digits = Ref::own(PyNumber_ToBase(Ref::own(cell_to_int(self)).get(), base));
    return Ref::own(
        PyUnicode_FromFormat("<%s %U>", short_name(family(self)->tp_name), digits.get()));
  });
}

Py_hash_t hash_cell(PyObject* self) {
  return guarded<Py_hash_t>(-1, [&] { return PyObject_Hash(Ref::own(cell_to_int(self)).get()); });
}

PyObject* compare_cells(PyObject* self, PyObject* other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) || family(self) != family(other)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  Py_RETURN_RICHCOMPARE(as_instance(self).cell(), as_instance(other).cell(), operation);
}

PyObject* cell_to_int(PyObject* self) {
  return guarded([&] { return make_int(as_instance(self).cell(), as_instance(self).is_signed()); });
}

}  // namespace bindings
