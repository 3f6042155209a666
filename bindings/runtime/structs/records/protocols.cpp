// What Python's protocols do with a record: buffers, equality, repr and pickling.

#include "python/text.hpp"
#include "structs/bit_fields.hpp"
#include "structs/records/numpy.hpp"
#include "structs/records/slots.hpp"
#include "structs/runs.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

bool have_equal_items(const Codec& codec, const Run& left, const Run& right);

// The library may leave anything between the fields, after a text, or beyond a count.
bool have_equal_field(const Field& field, Struct& one, std::byte* left, Struct& other,
                      std::byte* right) {
  if (field.bits.width != 0) return load_bit_field(field, left) == load_bit_field(field, right);
  const auto run = [&](Struct& self, std::byte* item) -> Run {
    std::byte* place = item + field.offset;
    const bool has_items =
        field.role >= Role::array ||
        (field.is_list() && list_behind(held_pointer_of(self, place)) != nullptr);
    Run found = has_items ? run_of(self, item, field) : Run{Ref::share(self.object()), place, 1};
    if (field.role == Role::text)
      found.count = strnlen(reinterpret_cast<char*>(place), found.count);
    if (!has_items && field.is_pointer()) found.holder = {};
    return found;
  };
  const Run first = run(one, left);
  const Run second = run(other, right);
  if (first.holder && second.holder) return have_equal_items(field.codec, first, second);
  return load<void*>(left + field.offset) == load<void*>(right + field.offset);
}

bool have_equal_fields(const Class& info, Struct& one, std::byte* left, Struct& other,
                       std::byte* right) {
  if (Py_EnterRecursiveCall(" while comparing structs") != 0) throw PythonError{};
  const auto leave = [](void* /*unused*/) { Py_LeaveRecursiveCall(); };
  const std::unique_ptr<void, decltype(leave)> depth(left);
  return left == right || std::ranges::all_of(info.layout->fields, [&](const Field& field) {
           return have_equal_field(field, one, left, other, right);
         });
}

bool have_equal_items(const Codec& codec, const Run& left, const Run& right) {
  if (left.count != right.count) return false;
  if (codec.cls == nullptr)
    return std::memcmp(left.first, right.first, left.count * codec.size) == 0;
  for (size_t at = 0; at < left.count * codec.size; at += codec.size) {
    if (!have_equal_fields(*codec.cls, as_struct(left.holder), left.first + at,
                           as_struct(right.holder), right.first + at)) {
      return false;
    }
  }
  return true;
}

bool holds_pointer(const Class& info, const std::byte* item) {
  return std::ranges::any_of(info.layout->fields, [&](const Field& field) {
    const std::byte* place = item + field.offset;
    if (field.is_pointer()) return load<void*>(place) != nullptr;
    for (size_t at = 0; field.codec.cls != nullptr && at < field.size(); at += field.codec.size) {
      if (holds_pointer(*field.codec.cls, place + at)) return true;
    }
    return false;
  });
}

std::string describe_item(const Class& info, const std::byte* item);

std::string describe_run(const Codec& codec, const std::byte* first, Py_ssize_t stride,
                         size_t count) {
  constexpr size_t kShown = 16;
  std::string shown;
  for (size_t index = 0; index < std::min(count, kShown); ++index, first += stride) {
    shown += text(index != 0 ? ", " : "", codec.cls != nullptr
                                              ? describe_item(*codec.cls, first)
                                              : repr(decode_scalar(codec, first).get()));
  }
  return shown + (count > kShown ? ", ..." : "");
}

// No pointer is followed, and NumPy is not needed.
std::string describe_field(const Field& field, const std::byte* item) {
  const std::byte* place = item + field.offset;
  if (field.bits.width != 0) return repr(read_bit_field(field, item).get());
  if (field.is_pointer()) return hex(load<uintptr_t>(place));
  if (field.role == Role::value) return describe_run(field.codec, place, 0, 1);
  const size_t count = std::min<size_t>(count_of(item, field, field.length), field.length);
  if (field.role == Role::text) return repr(pack_str(field.codec, place, count).get());
  if (field.role == Role::hex_bytes) {
    const Ref bytes = pack_bytes(field.codec, place, count);
    return utf8(call_object(attribute(bytes.get(), "hex").get(), {}).get());
  }
  return "[" + describe_run(field.codec, place, field.codec.size, count) + "]";
}

std::string describe_item(const Class& info, const std::byte* item) {
  std::string shown;
  for (const Field& field : info.layout->fields) {
    shown += text(shown.empty() ? "" : ", ", field.name, "=", describe_field(field, item));
  }
  return text(short_name(info.name), "(", shown, ")");
}

}  // namespace

// One struct is bytes, and an array-like has an item for each struct.
int export_record(PyObject* object, Py_buffer* view, int flags) {
  return guarded(-1, [&] {
    Struct& self = as_struct(object);
    const auto asks = [flags](int flag) { return (flags & flag) == flag; };
    const bool needs_contiguous = !asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS) ||
                                  asks(PyBUF_F_CONTIGUOUS) || asks(PyBUF_ANY_CONTIGUOUS);
    view->obj = nullptr;
    if (needs_contiguous && !self.is_contiguous()) {
      fail(PyExc_BufferError, "its items have gaps between them");
    }
    const char* format = !asks(PyBUF_FORMAT) ? nullptr
                         : self.is_array()   ? buffer_format(*self.info).c_str()
                                             : "b";
    check(PyBuffer_FillInfo(view, object, self.data, self.length * self.item_size,
                            self.read_only ? 1 : 0, flags));
    view->format = const_cast<char*>(format);
    if (self.is_array() && asks(PyBUF_ND)) {
      view->itemsize = self.item_size;
      view->shape = &self.length;
      view->strides = asks(PyBUF_STRIDES) ? &self.stride : nullptr;
    }
    return 0;
  });
}

PyObject* compare_records(PyObject* self, PyObject* other, int operation) {
  Struct& left = as_struct(self);
  Struct* right = find_struct(other, *left.info);
  if (right == nullptr || (operation != Py_EQ && operation != Py_NE)) Py_RETURN_NOTIMPLEMENTED;
  return guarded([&] {
    bool is_equal = left.length == right->length;
    for (size_t index = 0; is_equal && index < left.size(); ++index) {
      is_equal = have_equal_fields(*left.info, left, left.item(index), *right, right->item(index));
    }
    return make_bool(is_equal == (operation == Py_EQ));
  });
}

PyObject* represent_record(PyObject* object) {
  return guarded([&] {
    const Struct& self = as_struct(object);
    const std::string items =
        describe_run(codec_of(*self.info), self.data, self.stride, self.size());
    if (self.length == 1) return make_str(items);
    return make_str(text("<", self.length, " of ", short_name(self.info->name),
                         items.empty() ? "" : ": ", items, ">"));
  });
}

PyObject* reduce_record(PyObject* object, PyObject* /*unused*/) {
  return guarded([&] {
    const Ref copy = copy_of(as_struct(object));
    const Struct& own = as_struct(copy);
    for (size_t index = 0; index < own.size(); ++index) {
      if (!holds_pointer(*own.info, own.item(index))) continue;
      fail(PyExc_TypeError,
           text("a ", type_name(object), " that holds a pointer cannot be pickled or copied"));
    }
    const Ref bytes = Ref::own(PyByteArray_FromStringAndSize(reinterpret_cast<char*>(own.data),
                                                             own.length * own.item_size));
    const Ref rebuild = attribute(as_object(Py_TYPE(object)), "from_buffer");
    const Ref get_state = optional_attribute(object, "__getstate__");  // From Python 3.11 on.
    const Ref state =
        get_state ? call_object(get_state.get(), {}) : optional_attribute(object, "__dict__");
    return Ref::own(
        Py_BuildValue("O(O)O", rebuild.get(), bytes.get(), state ? state.get() : Py_None));
  });
}

}  // namespace bindings
