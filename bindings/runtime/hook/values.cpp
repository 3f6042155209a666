#include "hook/values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "os/memory.hpp"

namespace bindings::hook {
namespace {

using TypeKind = Type::Kind;
using ValueKind = Value::Kind;

constexpr size_t kMostItems = 8;
constexpr size_t kMostCharacters = 120;
constexpr size_t kMostValues = 200;  // For one argument, since lists may nest.
constexpr size_t kSmallestPage = 4096;

uint64_t extend_sign(uint64_t bits, size_t width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  return (bits ^ sign) - sign;
}

bool is_zero(const std::byte* place, size_t size) {
  return std::all_of(place, place + size, [](std::byte each) { return each == std::byte{}; });
}

// A pointer may be wrong, and the library may refuse the call before it finds that out. So what
// one points at is copied with care, and a failure leaves the bare address.
class Reader {
 public:
  explicit Reader(const Library& library) : library_(library) {}

  Value read(const Type& type, const std::byte* place) {
    budget_ -= budget_ != 0 ? 1 : 0;
    switch (type.kind) {
      case TypeKind::Array:
        return read_items(library_.types[type.target], place, type.count, type.count);
      case TypeKind::Struct: return read_struct(type, place);
      case TypeKind::Union: return read_words(place, type.size);
      default: return read_number(type, load_bits(place, type.size), 8 * size_t{type.size});
    }
  }

  // With no `length` it points at one item, or at text.
  Value follow(const Type& target, uint64_t address, std::optional<size_t> length) {
    const auto* source = reinterpret_cast<const char*>(address);
    Value bare{.kind = ValueKind::Handle, .bits = address};
    if (address == 0 || target.size == 0 || budget_ == 0) return bare;
    size_t count = std::min(length.value_or(1), kMostItems);
    if (target.kind == TypeKind::Char) {
      count = std::min(length.value_or(SIZE_MAX), kMostCharacters + 1);
      // Text may end just before a page that is not there.
      const size_t on_page = kSmallestPage - address % kSmallestPage;
      if (char next = 0; on_page < count && !os::try_copy(&next, source + on_page, 1))
        count = on_page;
    }
    std::vector<std::byte> copy(count * target.size);
    if (!os::try_copy(copy.data(), source, copy.size())) return bare;
    if (target.kind == TypeKind::Char) return read_text(copy.data(), count);
    if (!length) return read(target, copy.data());
    Value list = read_items(target, copy.data(), count, *length);
    if (target.kind != TypeKind::Pointer || library_.types[target.target].kind != TypeKind::Char)
      return list;
    for (Value& item : list.items) {
      if (item.kind != ValueKind::More) item = follow(library_.types[target.target], item.bits, {});
    }
    return list;
  }

 private:
  Value read_number(const Type& type, uint64_t bits, size_t width) {
    switch (type.kind) {
      case TypeKind::Bool: return {.kind = ValueKind::Bool, .bits = bits};
      case TypeKind::Char:
      case TypeKind::Signed: return {.kind = ValueKind::Signed, .bits = extend_sign(bits, width)};
      case TypeKind::Unsigned: return {.bits = bits};
      case TypeKind::Float:
        if (type.size == sizeof(float))
          bits = std::bit_cast<uint64_t, double>(std::bit_cast<float>(static_cast<uint32_t>(bits)));
        return {.kind = ValueKind::Float, .bits = bits};
      case TypeKind::Enum:
        for (const Member& each : library_.members_of(type)) {
          const auto value = static_cast<uint64_t>(each.value);
          if (value == bits || value == extend_sign(bits, width))
            return {.kind = ValueKind::Signed, .bits = value, .text = library_.text(each.name)};
        }
        return {.kind = ValueKind::Signed, .bits = extend_sign(bits, width)};
      default: break;
    }
    const bool is_address = type.size == sizeof(void*);
    return {.kind = is_address ? ValueKind::Handle : ValueKind::Signed,
            .type = library_.text(type.name),
            .bits = is_address || width == 0 ? bits : extend_sign(bits, width)};
  }

  static Value read_text(const std::byte* place, size_t room) {
    const auto* start = reinterpret_cast<const char*>(place);
    const std::string_view text(start, std::find(start, start + room, '\0'));
    return text_value("", text.size() <= kMostCharacters
                              ? std::string(text)
                              : std::string(text.substr(0, kMostCharacters)) + "...");
  }

  Value read_items(const Type& item, const std::byte* place, size_t present, size_t length) {
    if (item.kind == TypeKind::Char) return read_text(place, present);
    Value list{.kind = ValueKind::List};
    for (size_t index = 0; index < std::min(present, kMostItems) && budget_ != 0; ++index)
      list.items.push_back(read(item, place + index * item.size));
    if (list.items.size() < length)
      list.items.push_back({.kind = ValueKind::More, .bits = length - list.items.size()});
    return list;
  }

  // Nothing tells which member of a union is in use.
  Value read_words(const std::byte* place, size_t size) {
    constexpr Type kWord{.kind = TypeKind::Unsigned, .size = sizeof(uint32_t)};
    size_t count = size / kWord.size;
    while (count > 1 && is_zero(place + (count - 1) * kWord.size, kWord.size)) --count;
    Value words = read_items(kWord, place, count, count);
    words.kind = ValueKind::Words;
    return words;
  }

  Value read_field(const Member& field, std::span<const Member> siblings, const std::byte* owner) {
    const Type& type = library_.types[field.type];
    const std::byte* place = owner + field.value;
    if (field.bits != 0) {
      const uint64_t all = load_bits(place, (field.first_bit + field.bits + 7) / 8);
      return read_number(type, (all >> field.first_bit) & (~uint64_t{0} >> (64 - field.bits)),
                         field.bits);
    }
    std::optional<size_t> length;
    if (field.counter >= 0) length = read_field(siblings[field.counter], siblings, owner).bits;
    const Type& target = library_.types[type.target];
    if (type.kind == TypeKind::Pointer && field.is_read)
      return follow(target, load_bits(place, type.size), length);
    if (type.kind != TypeKind::Array || !length) return read(type, place);
    const size_t present = std::min<size_t>(*length, type.count);
    return read_items(target, place, present, present);
  }

  // Most fields are zero, and are left out.
  Value read_struct(const Type& type, const std::byte* place) {
    Value whole{.kind = ValueKind::Struct};
    const std::span<const Member> fields = library_.members_of(type);
    for (const Member& field : fields) {
      if (field.bits == 0 && is_zero(place + field.value, library_.types[field.type].size))
        continue;
      if (budget_ == 0) {
        whole.items.push_back({.kind = ValueKind::More});
        break;
      }
      whole.items.emplace_back(read_field(field, fields, place)).name = library_.text(field.name);
    }
    return whole;
  }

  const Library& library_;
  size_t budget_ = kMostValues;
};

// The number that a parameter holds, or points at.
uint64_t number_in(const Invocation& call, size_t position) {
  const Type& type = call.library.types[call.parameters()[position].type];
  const uint64_t bits = load_bits(call.arguments[position], type.size);
  if (type.kind != TypeKind::Pointer) return bits;
  uint64_t number = 0;
  const size_t size = std::min<size_t>(call.library.types[type.target].size, sizeof number);
  return os::try_copy(&number, reinterpret_cast<void*>(bits), size) ? number : 0;
}

Value read_parameter(const Invocation& call, size_t position, bool is_after) {
  const Library& library = call.library;
  const Member& parameter = call.parameters()[position];
  const Type& type = library.types[parameter.type];
  const auto* place = static_cast<const std::byte*>(call.arguments[position]);
  Reader reader(library);
  const bool is_followed = is_after ? parameter.is_written : parameter.is_read;
  if (!is_followed || (type.kind != TypeKind::Pointer && type.kind != TypeKind::Choice))
    return reader.read(type, place);

  const uint64_t address = load_bits(place, type.size);
  std::optional<size_t> length;
  if (parameter.value != 0) length = parameter.value;
  if (parameter.counter >= 0) {
    const uint64_t counted = number_in(call, parameter.counter);
    length = std::cmp_greater(-parameter.value, counted) ? 0 : counted + parameter.value;
  }
  const Type* target = &library.types[type.target];
  if (type.kind == TypeKind::Choice) {
    for (const Member& each : library.members_of(type)) {
      if (std::cmp_equal(each.value, length.value_or(0))) target = &library.types[each.type];
    }
    length.reset();
  }
  // The library has just written this one.
  if (is_after && !length && address != 0 && target->size != 0 &&
      target->kind <= TypeKind::Handle && target->kind != TypeKind::Char) {
    return reader.read(*target, reinterpret_cast<const std::byte*>(address));
  }
  if (is_after && !length && address != 0 && target->kind == TypeKind::Pointer &&
      library.types[target->target].kind == TypeKind::Char) {
    return reader.follow(library.types[target->target],
                         load_bits(reinterpret_cast<void*>(address), target->size), {});
  }
  return reader.follow(*target, address, length);
}

Values read_parameters(const Invocation& call, bool is_after) {
  Values values;
  const std::span<const Member> parameters = call.parameters();
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Member& each = parameters[position];
    if (is_after ? !each.is_written : each.is_written && !each.is_read) continue;
    if (values.empty()) values.reserve(parameters.size() - position);
    values.emplace_back(read_parameter(call, position, is_after)).name =
        call.library.text(each.name);
  }
  return values;
}

}  // namespace

Value* Value::find(std::string_view handle_type) {
  if (type == handle_type) return this;
  for (Value& item : items) {
    if (Value* found = item.find(handle_type)) return found;
  }
  return nullptr;
}

Values read_arguments(const Invocation& invocation) { return read_parameters(invocation, false); }
Values read_results(const Invocation& invocation) { return read_parameters(invocation, true); }

Value read_value(const Library& library, uint32_t type, const void* place) {
  const Type& own = library.types[type];
  Reader reader(library);
  if (own.kind == TypeKind::Pointer && library.types[own.target].kind == TypeKind::Char)
    return reader.follow(library.types[own.target], load_bits(place, own.size), {});
  return reader.read(own, static_cast<const std::byte*>(place));
}

Value text_value(const char* name, std::string text) {
  return {.kind = ValueKind::Text, .name = name, .text = std::move(text)};
}

uint64_t load_bits(const void* place, size_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, place, std::min(size, sizeof bits));
  return bits;
}

}  // namespace bindings::hook
