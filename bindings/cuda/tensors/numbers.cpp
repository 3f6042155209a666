#include "cuda/tensors/numbers.hpp"

#include <bit>
#include <cmath>

#include "python/text.hpp"
#include "values/cells.hpp"

namespace bindings {
namespace {

using dlpack::TypeCode;

[[noreturn]] void refuse_magnitude(const NumberType& type) {
  fail(PyExc_OverflowError,
       "the number is too large for " +
           (type.name.empty() ? describe(type.element) : std::string(type.name)));
}

// Rounds to the nearest float of 16 bits that has so many bits of fraction.
uint16_t to_narrow(double value, int fraction_bits, const NumberType& type) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int64_t infinity = (2 * int64_t{bias} + 1) << fraction_bits;
  int64_t bits = std::isnan(value) ? infinity | 1 << (fraction_bits - 1) : infinity;
  if (std::isfinite(value)) {
    // The leading bit of a normal number carries into the exponent.
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    bits = (int64_t{exponent + bias - 1} << fraction_bits) +
           std::lrint(std::ldexp(std::abs(value), fraction_bits - exponent));
    if (bits >= infinity) refuse_magnitude(type);
  }
  return static_cast<uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

void pack_real(double value, int64_t bits, const NumberType& type, std::byte* target) {
  if (bits == 64) return store(target, value);
  if (bits == 16) {
    const bool is_half = type.element.code != TypeCode::BFloat;
    return store(target, to_narrow(value, is_half ? 10 : 7, type));
  }
  const auto single = static_cast<float>(value);
  if (std::isinf(single) && std::isfinite(value)) refuse_magnitude(type);
  store(target, single);
}

double unpack_real(const std::byte* source, int64_t bits, bool is_half) {
  if (bits == 64) return load<double>(source);
  if (bits == 32) return load<float>(source);
  const uint32_t narrow = load<uint16_t>(source);
  if (!is_half) return std::bit_cast<float>(narrow << 16);
  // The same bits in a float, whose exponent is then off by the difference of the biases.
  const uint32_t rest = (narrow & 0x7fff) << 13;
  const float size = rest >= 0x7c00 << 13 ? std::bit_cast<float>(rest | 0x7f800000)
                                          : std::ldexp(std::bit_cast<float>(rest), 127 - 15);
  return (narrow & 0x8000) != 0 ? -size : size;
}

bool is_real(PyObject* value) {
  const PyNumberMethods* methods = Py_TYPE(value)->tp_as_number;
  return PyFloat_Check(value) || PyLong_Check(value) ||
         (methods != nullptr && (methods->nb_float != nullptr || methods->nb_index != nullptr) &&
          !has_length(value) && !is_cell(value) && !is_complex(value));
}

// A handle that is an integer in C, such as a texture object, is one here too.
bool is_integer(PyObject* value) {
  if (PyLong_Check(value)) return true;
  if (is_cell(value)) return as_instance(value).info->kind != Class::Kind::Handle;
  return PyIndex_Check(value) != 0 && !has_length(value);
}

bool is_numpy_bool(PyObject* value) {
  return std::string_view(Py_TYPE(value)->tp_name).starts_with("numpy.bool");
}

}  // namespace

// NumPy's complex numbers would drop their imaginary part for float().
bool is_complex(PyObject* value) {
  return PyComplex_Check(value) ||
         (PyObject_CheckBuffer(value) != 0 && optional_attribute(value, "__complex__"));
}

void pack_number(PyObject* value, const NumberType& type, std::byte* target) {
  const Element element = type.element;
  const auto size = static_cast<size_t>(element.lane_bits / 8);
  if (!PyLong_CheckExact(value) && !PyFloat_CheckExact(value)) {
    if (derives_from(Py_TYPE(value), kCtypesScalar) || is_numpy_bool(value)) {
      const Ref plain =
          is_numpy_bool(value) ? make_bool(to_bool(value)) : attribute(value, "value");
      if (!PyLong_Check(plain.get()) && !PyFloat_Check(plain.get())) fail_type("a number", value);
      return pack_number(plain.get(), type, target);
    }
  }
  switch (element.code) {
    case TypeCode::Complex: {
      if (!is_real(value) && (!is_complex(value) || has_length(value)))
        fail_type("a number", value);
      const Py_complex number = PyComplex_AsCComplex(value);
      if (PyErr_Occurred() != nullptr) throw PythonError{};
      pack_real(number.real, element.lane_bits / 2, type, target);
      return pack_real(number.imag, element.lane_bits / 2, type, target + size / 2);
    }
    case TypeCode::Float:
    case TypeCode::BFloat:
      if (!is_real(value)) fail_type("a real number", value);
      return pack_real(to_double(value), element.lane_bits, type, target);
    case TypeCode::Bool: {
      if (!is_integer(value)) fail_type("a bool", value);
      const uint64_t bit = to_integer(value, kWidthOf<int64_t>);
      if (bit > 1) fail(PyExc_OverflowError, "expected a bool, 0 or 1, got " + repr(value));
      return store_integer(target, size, bit);
    }
    default:
      if (!is_integer(value)) fail_type("an integer", value);
      const Sign sign = !type.has_sign                  ? Sign::Either
                        : element.code == TypeCode::Int ? Sign::Signed
                                                        : Sign::Unsigned;
      return store_integer(target, size, to_integer(value, {size, sign}));
  }
}

Ref unpack_number(const Element& element, const std::byte* source) {
  const int64_t bits = element.lane_bits;
  switch (element.code) {
    case TypeCode::Complex:
      return Ref::own(PyComplex_FromDoubles(unpack_real(source, bits / 2, true),
                                            unpack_real(source + bits / 16, bits / 2, true)));
    case TypeCode::Float:
    case TypeCode::BFloat:
      return Ref::own(
          PyFloat_FromDouble(unpack_real(source, bits, element.code == TypeCode::Float)));
    case TypeCode::Bool: return make_bool(*source != std::byte{});
    default:
      const bool is_signed = element.code == TypeCode::Int;
      return make_int(load_integer(source, bits / 8, is_signed), is_signed);
  }
}

}  // namespace bindings
