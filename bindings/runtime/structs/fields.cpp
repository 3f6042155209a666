#include "structs/fields.hpp"

#include "os/memory.hpp"
#include "python/buffers.hpp"
#include "python/scratch.hpp"
#include "python/text.hpp"
#include "structs/bit_fields.hpp"
#include "structs/conversion.hpp"
#include "structs/kernel_arguments.hpp"
#include "structs/runs.hpp"

namespace bindings {
namespace {

using Role = Field::Role;
using Kind = Codec::Kind;

// The pointer may be wrong, so the text is copied in pieces that never cross a page.
Ref read_foreign_text(const Field& field, const char* text) {
  constexpr size_t kPiece = 256;
  std::string whole;
  while (text != nullptr && whole.size() < kMaxItems) {
    std::array<char, kPiece> piece{};
    const size_t size = kPiece - reinterpret_cast<uintptr_t>(text) % kPiece;
    if (!os::try_copy(piece.data(), text, size)) refuse("it does not point at text");
    const size_t length = strnlen(piece.data(), size);
    whole.append(piece.data(), length);
    text = length == size ? text + size : nullptr;
  }
  return field.show(field.codec, {{}, reinterpret_cast<std::byte*>(whole.data()), whole.size()});
}

// A list of an iterator's first items.
Ref drain(PyObject* iterator, size_t limit) {
  Ref list = Ref::own(PyList_New(0));
  for (size_t count = 0; count < limit; ++count) {
    PyObject* next = without_unwinding([&] { return PyIter_Next(iterator); });
    if (next == nullptr && PyErr_Occurred() == nullptr) break;
    check(PyList_Append(list.get(), Ref::own(next).get()));
  }
  return list;
}

// Fills the start of an array, and returns how many items that took. The driver's manner wants all
// of an array that has no count, and NVML's only of one that is given item by item.
size_t encode_run(const Field& field, size_t capacity, bool is_record, PyObject* value,
                  std::byte* target, Holdings& holdings) {
  const bool is_text = field.role == Role::text;
  const bool is_bytes = field.role != Role::array || (is_record && field.codec.size == 1);
  const auto require = [&](size_t count, bool wants_all) {
    const size_t most = capacity - (field.show == show_str ? 1 : 0);
    if (count == most || (count < most && (!wants_all || field.is_counted()))) return count;
    fail(field.role == Role::array && !is_record ? PyExc_IndexError : PyExc_ValueError,
         text("expected ", wants_all && !field.is_counted() ? "" : "at most ", most,
              field.role == Role::array ? " items" : " bytes", ", got ", count));
  };
  const bool is_encoded = is_text
                              ? is_record || !PyBytes_Check(value)
                              : is_record && field.role != Role::array && PyUnicode_Check(value);
  Ref given = is_encoded ? to_text(value) : Ref::share(value);
  if (is_bytes && PyObject_CheckBuffer(given.get()) != 0) {
    Buffer buffer;
    buffer.acquire(given.get());
    // An array of wider ints has one for each byte.
    if (is_byte_string(given.get()) || buffer.is_of_bytes() || PySequence_Check(given.get()) == 0 ||
        (buffer.size() == capacity && field.role != Role::array)) {
      std::memcpy(target, buffer.data(), require(buffer.size(), !is_record && !is_text));
      return buffer.size();
    }
  }
  if (value == Py_None || PyUnicode_Check(value)) {
    fail_type(field.role == Role::array ? "a list or a tuple" : "bytes", value);
  }
  if (PyIter_Check(value) != 0) given = drain(value, capacity + 1);
  const Items items(given.get());
  require(items.size(), true);
  if (field.role == Role::array) {
    encode_items(field.codec, items, target, holdings);
  } else {
    items.for_each([&](size_t index, PyObject* item) {
      store_integer(target + index, 1, to_integer(item, {1, Sign::Either}));
    });
  }
  return items.size();
}

void write_kernel_arguments(Struct& self, std::byte* place, PyObject* value) {
  const KernelArgumentList arguments(value);
  static constexpr Field kPacked{.codec = {Kind::Unsigned, 1}};
  const Ref list = new_list(kPacked, arguments.packed_size());
  arguments.pack(as_struct(list).data);
  hold(as_struct(list), {{0, arguments.values()}});
  const void* pointer = arguments.size() != 0 ? as_struct(list).data : nullptr;
  overwrite(self, place, &pointer, sizeof pointer, {{0, list}});
}

}  // namespace

Ref read_field(Struct& self, std::byte* item, const Field& field) {
  if (Ref callable = field.callback != nullptr ? field.callback->read(item, field) : Ref()) {
    return callable;
  }
  if (field.bits.width != 0) return read_bit_field(field, item);
  std::byte* place = item + field.offset;
  const Codec& codec = field.codec;
  if (field.role == Role::text_pointer) return read_foreign_text(field, load<const char*>(place));
  if (field.role >= Role::list) {
    const Run run = run_of(self, item, field);
    const bool is_empty_list = field.is_list() && run.count == 0 && field.show != show_bytes;
    return is_empty_list ? Ref::own(PyList_New(0)) : field.show(codec, run);
  }
  if (codec.kind == Kind::Cell) return self.cell_at(*codec.cls, place);
  if (codec.kind != Kind::Struct) return decode_scalar(codec, place);
  return self.is_array() ? make_view(*codec.cls, self, place)
                         : nested_view(*codec.cls, self, place);
}

Ref to_list(const Field& field, PyObject* value) {
  const Codec& codec = field.codec;
  // An array-like is shared, so that the caller sees what the library writes to it.
  if (Struct* given = codec.kind == Kind::Struct ? find_struct(value, *codec.cls) : nullptr;
      given != nullptr && given->info->is_record()) {
    Ref list = given->is_contiguous() && !given->read_only
                   ? make_view(*codec.cls, *given, given->data, given->size())
                   : copy_of(*given);
    as_struct(list).field = &field;
    return list;
  }
  if (codec.size == 1 && value != Py_None && (field.show == show_bytes || is_byte_string(value))) {
    if (PyObject_CheckBuffer(value) == 0) fail_type("bytes", value);
    Buffer buffer;
    buffer.acquire(value);
    Ref list = new_list(field, buffer.size());
    std::memcpy(as_struct(list).data, buffer.data(), buffer.size());
    return list;
  }
  const Items items(value);
  Ref list = new_list(field, items.size());
  Holdings holdings;
  encode_items(codec, items, as_struct(list).data, holdings);
  hold(as_struct(list), holdings);
  return list;
}

void write_field(Struct& self, std::byte* item, const Field& field, PyObject* value) {
  self.require_writable();
  if (field.callback != nullptr && field.callback->write(self, item, field, value)) return;
  if (field.bits.width != 0) return write_bit_field(field, item, value);
  if (field.is_list() && (field.role == Role::list || !PyLong_Check(value))) {
    return attach_list(self, item, to_list(field, value), field.counter.is_set);
  }
  std::byte* place = item + field.offset;
  if (field.role == Role::kernel_arguments && KernelArgumentList::is_pair(value)) {
    return write_kernel_arguments(self, place, value);
  }
  const bool is_run = field.role >= Role::array;
  const size_t capacity = capacity_of(self, field);
  const size_t size = is_run ? capacity * field.codec.size : field.size();
  Scratch<128> scratch;
  std::byte* converted = scratch.allocate(size);
  Holdings holdings;
  size_t count = 0;
  if (is_run) {
    count = encode_run(field, capacity, self.info->is_record(), value, converted, holdings);
  } else if (field.role == Role::text_pointer) {
    if (value != Py_None) encode({Kind::Text, sizeof(void*)}, value, converted, 0, holdings);
  } else if (field.is_list() || (field.role == Role::value && field.codec.kind == Kind::Address)) {
    store(converted, value == Py_None ? 0 : to_integer(value, kWidthOf<uintptr_t>));
  } else {
    encode(field.codec, value, converted, 0, holdings);
  }
  if (field.role == Role::value && field.codec.kind != Kind::Struct) {
    std::memcpy(place, converted, size);  // In a union, the pointer under it may be restored.
  } else {
    overwrite(self, place, converted, size, holdings);
  }
  if (is_run && field.counter.is_set) set_count(item, field, count);
}

}  // namespace bindings
