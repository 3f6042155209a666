#include "structs/bit_fields.hpp"

#include <bit>
#include <climits>

#include "python/numbers.hpp"
#include "values/codec.hpp"

namespace bindings {
namespace {

static_assert(std::endian::native == std::endian::little);

// In a packed struct, 64 bits may lie in nine bytes.
__extension__ using Window = unsigned __int128;
constexpr unsigned kWordBits = 64;

size_t bytes_in(const Field& field) {
  return (field.bits.first + field.bits.width + CHAR_BIT - 1) / CHAR_BIT;
}

Window load_window(const Field& field, const std::byte* item) {
  Window window = 0;
  std::memcpy(&window, item + field.offset, bytes_in(field));
  return window;
}

// The field's own bits of `value`, extended as its type is.
uint64_t cut(const Field& field, uint64_t value) {
  const unsigned spare = kWordBits - field.bits.width;
  return field.bits.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(value << spare) >> spare)
                              : value << spare >> spare;
}

}  // namespace

uint64_t load_bit_field(const Field& field, const std::byte* item) {
  return cut(field, static_cast<uint64_t>(load_window(field, item) >> field.bits.first));
}

Ref read_bit_field(const Field& field, const std::byte* item) {
  const uint64_t value = load_bit_field(field, item);
  return decode_scalar(field.codec, &value);
}

void write_bit_field(const Field& field, std::byte* item, PyObject* value) {
  const uint64_t number =
      to_integer(value, {sizeof number, field.bits.is_signed ? Sign::Signed : Sign::Unsigned});
  if (cut(field, number) != number) {
    fail(PyExc_OverflowError,
         "the value does not fit in " + std::to_string(field.bits.width) + " bits");
  }
  const Window mask = ((Window{1} << field.bits.width) - 1) << field.bits.first;
  const Window window =
      (load_window(field, item) & ~mask) | ((Window{number} << field.bits.first) & mask);
  std::memcpy(item + field.offset, &window, bytes_in(field));
}

}  // namespace bindings
