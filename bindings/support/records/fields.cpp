#include "records/fields.hpp"

#include <algorithm>
#include <vector>

#include "core/memory.hpp"
#include "core/scratch.hpp"
#include "objects/bit_fields.hpp"
#include "objects/codec.hpp"
#include "records/lists.hpp"
#include "records/numpy.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

// The pointer may be wrong, so the text is copied in pieces that never cross a page.
Ref read_foreign_text(const char* text) {
  constexpr size_t kPiece = 256;
  std::string whole;
  while (text != nullptr && whole.size() < kMaxItems) {
    std::array<char, kPiece> piece{};
    const size_t size = kPiece - reinterpret_cast<uintptr_t>(text) % kPiece;
    if (!try_copy(piece.data(), text, size)) fail(PyExc_ValueError, "it does not point at text");
    const size_t length = strnlen(piece.data(), size);
    whole.append(piece.data(), length);
    text = length == size ? text + size : nullptr;
  }
  return make_str(whole);
}

Ref read_items(Record& holder, const Codec& codec, std::byte* first, size_t count) {
  if (codec.cls == nullptr) return numbers_as_array(holder, codec, first, count);
  if (codec.cls->kind == Class::Kind::RecordArray)
    return record_view(*codec.cls, holder, first, count);
  return make_list(count, [&](size_t index) {
    return record_view(*codec.cls, holder, first + index * codec.size);
  });
}

// Copies text or bytes, and leaves the rest of the field zero. It returns their length.
size_t encode_bytes(const Field& field, PyObject* value, std::byte* target) {
  const bool is_text = field.role == Role::text;
  const Ref text = is_text || PyUnicode_Check(value) ? to_text(value) : Ref::share(value);
  if (PyObject_CheckBuffer(text.get()) == 0) fail_type("bytes", value);
  Buffer buffer;
  buffer.acquire(text.get());
  const size_t most = field.length - (is_text ? 1 : 0);
  if (buffer.size() > most) {
    fail(PyExc_ValueError, "expected at most " + std::to_string(most) + " bytes, got " +
                               std::to_string(buffer.size()));
  }
  std::memcpy(target, buffer.data(), buffer.size());
  return buffer.size();
}

size_t encode_array(const Field& field, PyObject* value, std::byte* target, Holdings& holdings) {
  if (field.codec.size == 1 && is_byte_string(value)) return encode_bytes(field, value, target);
  if (value == Py_None) fail_type("a list or a tuple", value);
  const Items items(value);
  if (items.size() > field.length ||
      (field.count_name == nullptr && items.size() != field.length)) {
    fail(PyExc_ValueError,
         std::string("expected ") + (field.count_name != nullptr ? "at most " : "") +
             std::to_string(field.length) + " items, got " + std::to_string(items.size()));
  }
  encode_items(field.codec, items, target, holdings);
  return items.size();
}

// An array of records is shared, so that the caller sees what the library writes to it.
ListItems encode_list(const Field& field, PyObject* value) {
  Record* given = field.codec.cls != nullptr ? find_record(value, *field.codec.cls) : nullptr;
  if (given != nullptr) {
    const bool can_share = given->is_contiguous() && !given->read_only;
    return {can_share ? Ref::share(value) : copy_record(*given), given->size()};
  }
  if (field.codec.size == 1 && (field.role == Role::byte_list || is_byte_string(value)) &&
      value != Py_None) {
    if (PyObject_CheckBuffer(value) == 0) fail_type("bytes", value);
    Buffer buffer;
    buffer.acquire(value);
    Ref list = new_list(field, buffer.size());
    std::memcpy(as_record(list).item(0), buffer.data(), buffer.size());
    return {std::move(list), buffer.size()};
  }
  const Items items(value);
  Ref list = new_list(field, items.size());
  std::byte* first = as_record(list).item(0);
  Holdings holdings;
  encode_items(field.codec, items, first, holdings);
  overwrite(as_record(list).instance, first, first, items.size() * field.codec.size, holdings);
  return {std::move(list), items.size()};
}

// An array-like shows a field of all its items at once. A length of one shows a number plainly.
Ref read_column(Record& record, const Field& field) {
  const bool is_number =
      field.role == Role::address || (field.role == Role::value && field.codec.cls == nullptr);
  const bool is_ragged = field.bits != 0 || (field.is_pointer() && field.role != Role::address) ||
                         (field.count_name != nullptr && field.role != Role::text);
  if (record.length == 1 && (is_number || is_ragged))
    return read_field(record, record.item(0), field);
  if (!is_ragged) return field_as_array(record, field);
  const Ref items = make_list(
      record.size(), [&](size_t index) { return read_field(record, record.item(index), field); });
  return Ref::own(PyList_AsTuple(items.get()));
}

// Whether the value is for each item, rather than an array with one for each.
bool is_for_each(const Field& field, PyObject* value) {
  if (field.role == Role::text || field.role == Role::bytes)
    return PyUnicode_Check(value) || is_byte_string(value);
  if (find_record(value) != nullptr) return field.codec.cls != nullptr;
  if (field.role != Role::array) return PySequence_Check(value) == 0;
  if (field.codec.cls == nullptr || !(PyList_Check(value) || PyTuple_Check(value))) return false;
  const Items items(value);
  return items.size() != 0 && find_record(items.item(0).get()) != nullptr;
}

// NumPy would cut a text that is too long, and spell a number.
void write_texts(Record& record, const Field& field, PyObject* value) {
  const Items texts(value);
  if (texts.size() != record.size()) {
    fail(PyExc_ValueError, "expected " + std::to_string(record.size()) + " texts, got " +
                               std::to_string(texts.size()));
  }
  record.require_writable();
  std::vector<std::byte> converted(texts.size() * field.length);
  texts.for_each([&](size_t index, PyObject* text) {
    encode_bytes(field, text, &converted[index * field.length]);
  });
  for (size_t index = 0; index < record.size(); ++index) {
    std::memcpy(record.item(index) + field.offset, &converted[index * field.length], field.length);
  }
}

void write_column(Record& record, const Field& field, PyObject* value) {
  if (field.is_pointer() || field.count_name != nullptr || field.bits != 0) {
    const bool is_addresses =
        field.role == Role::address && PySequence_Check(value) != 0 && record.length != 1;
    if (record.length == 1) return write_field(record, record.item(0), field, value);
    if (!is_addresses) fail(PyExc_ValueError, "set this field on one item at a time");
  } else if (is_for_each(field, value)) {
    for (size_t index = 0; index < record.size(); ++index)
      write_field(record, record.item(index), field, value);
    return;
  }
  if (field.role == Role::text || field.role == Role::bytes)
    return write_texts(record, field, value);
  if (PyUnicode_Check(value) || value == Py_None) fail_type("a number or an array", value);
  Ref given = Ref::share(value);
  if (PySequence_Check(value) != 0 && PyObject_CheckBuffer(value) == 0) {
    // A copy, since NumPy would make room for any length that a sequence claims.
    const Items items(value);
    given = make_list(items.size(), [&](size_t index) { return items.item(index); });
  }
  record.require_writable();
  // NumPy may stop halfway, and a failure must leave the field as it was.
  const Ref column = field_as_array(record, field);
  const Ref converted = Ref::own(PyObject_CallMethod(column.get(), "copy", nullptr));
  check(without_unwinding(
      [&] { return PyObject_SetItem(converted.get(), Py_Ellipsis, given.get()); }));
  check(PyObject_SetItem(column.get(), Py_Ellipsis, converted.get()));
}

// A subclass may derive from two record classes, since all have the same layout.
const Field& own_field(const Record& record, void* descriptor) {
  const auto* field = static_cast<const Field*>(descriptor);
  const std::span<const Field> fields = record.info().fields;
  if (std::less<>()(field, fields.data()) || !std::less<>()(field, fields.data() + fields.size())) {
    fail(PyExc_AttributeError, "it is a field of another struct");
  }
  return *field;
}

[[gnu::noinline]] void raise_for(const Record& record, void* descriptor) {
  raise_current(std::string(short_name(record.info().name)) + "." +
                static_cast<const Field*>(descriptor)->name);
}

PyObject* get_field(PyObject* self, void* descriptor) {
  Record& record = as_record(self);
  try {
    const Field& field = own_field(record, descriptor);
    return (record.is_array() ? read_column(record, field)
                              : read_field(record, record.item(0), field))
        .release();
  } catch (...) {
    raise_for(record, descriptor);
    return nullptr;
  }
}

int set_field(PyObject* self, PyObject* value, void* descriptor) {
  Record& record = as_record(self);
  try {
    const Field& field = own_field(record, descriptor);
    if (value == nullptr) fail(PyExc_AttributeError, "a field cannot be deleted");
    if (record.is_array()) {
      write_column(record, field, value);
    } else {
      write_field(record, record.item(0), field, value);
    }
    return 0;
  } catch (...) {
    raise_for(record, descriptor);
    return -1;
  }
}

}  // namespace

Ref read_field(Record& record, std::byte* item, const Field& field) {
  if (field.bits != 0) return read_bit_field(field, item);
  std::byte* place = item + field.offset;
  if (field.role == Role::value || field.role == Role::address) [[likely]] {
    return field.codec.cls != nullptr ? record_view(*field.codec.cls, record, place)
                                      : decode(field.codec, place);
  }
  if (field.role == Role::text) return pack_str(field.codec, place, field.length);
  if (field.role == Role::text_pointer) return read_foreign_text(load<const char*>(place));
  if (field.length != 0) {
    const size_t count = std::min<size_t>(count_of(item, field, field.length), field.length);
    return field.role == Role::bytes ? pack_bytes(field.codec, place, count)
                                     : read_items(record, field.codec, place, count);
  }
  const ListItems list = items_of(record, item, field);
  Record& holder = as_record(list.holder);
  if (field.role == Role::byte_list) return pack_bytes(field.codec, holder.item(0), list.count);
  if (list.count == 0) return Ref::own(PyList_New(0));
  return read_items(holder, field.codec, holder.item(0), list.count);
}

// The value is converted in full before the record changes, so a failure leaves it as it was.
void write_field(Record& record, std::byte* item, const Field& field, PyObject* value) {
  record.require_writable();
  if (field.bits != 0) return write_bit_field(field, item, value);
  const bool is_list = field.role == Role::list || field.role == Role::byte_list;
  if (is_list && !PyLong_Check(value)) {
    const ListItems list = encode_list(field, value);
    return attach_list(record, item, field, list.holder, list.count);
  }
  Scratch<64> scratch;
  std::byte* converted = scratch.allocate(field.size());
  Holdings holdings;
  std::optional<size_t> count;
  if (field.role == Role::text) {
    encode_bytes(field, value, converted);
  } else if (field.role == Role::bytes) {
    count = encode_bytes(field, value, converted);
  } else if (field.role == Role::array) {
    count = encode_array(field, value, converted, holdings);
  } else if (field.role == Role::text_pointer) {
    if (value != Py_None) encode({Codec::Kind::Text, sizeof(void*)}, value, converted, 0, holdings);
  } else if (is_list || (field.role == Role::value && field.codec.kind == Codec::Kind::Address)) {
    store(converted, value == Py_None ? 0 : to_integer(value, kWidthOf<uintptr_t>));
  } else {
    encode(field.codec, value, converted, 0, holdings);
  }
  overwrite(record.instance, item + field.offset, converted, field.size(), holdings);
  if (count) set_count(item, field, *count);
}

PyGetSetDef* make_record_accessors(std::span<const Field> fields) {
  auto* accessors = new PyGetSetDef[fields.size() + 1]{};
  for (size_t index = 0; index < fields.size(); ++index) {
    const Field& field = fields[index];
    accessors[index] = {field.name, get_field, set_field, field.doc, const_cast<Field*>(&field)};
  }
  return accessors;
}

}  // namespace bindings
