#include "python/numbers.hpp"

namespace bindings {
namespace {

[[noreturn]] void fail_range(PyObject* number, Width width) {
  const size_t bits = width.size * 8;
  const uint64_t half = uint64_t{1} << (bits - 1);
  const std::string lowest = width.sign == Sign::Unsigned ? "0" : "-" + std::to_string(half);
  const uint64_t highest = width.sign == Sign::Signed ? half - 1 : half - 1 + half;
  // Python refuses to print an int of thousands of digits.
  constexpr int64_t kPrintableBits = 256;
  const Ref length = Ref::own(PyObject_CallMethod(number, "bit_length", nullptr));
  const std::string shown = PyLong_AsLongLong(length.get()) > kPrintableBits
                                ? "a huge number"
                                : utf8(Ref::own(PyLong_Type.tp_repr(number)).get());
  fail(PyExc_OverflowError,
       "expected an int from " + lowest + " to " + std::to_string(highest) + ", got " + shown);
}

}  // namespace

bool is_int_like(PyObject* object) {
  const PyNumberMethods* methods = Py_TYPE(object)->tp_as_number;
  return methods != nullptr && (methods->nb_int != nullptr || methods->nb_index != nullptr);
}

uint64_t convert_integer(PyObject* object, Width width, const char* wanted) {
  if (!is_int_like(object)) fail_type(wanted, object);
  const Ref number = Ref::own(without_unwinding([object] { return PyNumber_Long(object); }));
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(number.get(), &overflow);
  if (overflow == 0 && width.holds(value)) return value;
  if (overflow > 0 && width.size == sizeof value && width.sign != Sign::Signed) {
    const uint64_t large = PyLong_AsUnsignedLongLong(number.get());
    if (PyErr_Occurred() == nullptr) return large;
    PyErr_Clear();
  }
  fail_range(number.get(), width);
}

uint64_t convert_enum(PyObject* object, size_t size) {
  const Ref value =
      PyIndex_Check(object) != 0 ? Ref::share(object) : optional_attribute(object, "value");
  if (!value || PyIndex_Check(value.get()) == 0) fail_type("an enum member or an int", object);
  return convert_integer(value.get(), {size, Sign::Either});
}

double to_double(PyObject* object) {
  if (PyFloat_CheckExact(object)) return PyFloat_AS_DOUBLE(object);
  const PyNumberMethods* methods = Py_TYPE(object)->tp_as_number;
  if (methods == nullptr || (methods->nb_float == nullptr && methods->nb_index == nullptr)) {
    fail_type("a float", object);
  }
  const double value = PyFloat_AsDouble(object);
  if (value == -1.0 && PyErr_Occurred() != nullptr) throw PythonError{};
  return value;
}

bool to_bool(PyObject* object) {
  return convert_integer(object, {sizeof(int64_t), Sign::Either}, "a bool") != 0;
}

}  // namespace bindings
