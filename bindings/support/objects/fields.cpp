#include "objects/fields.hpp"

#include "core/memory.hpp"
#include "core/scratch.hpp"
#include "objects/bit_fields.hpp"
#include "objects/block.hpp"
#include "objects/classes.hpp"
#include "objects/codec.hpp"
#include "objects/inspection.hpp"
#include "objects/kernel_arguments.hpp"

namespace bindings {
namespace {

using Role = Field::Role;
using Kind = Codec::Kind;
using FieldScratch = Scratch<128>;

// Handles and structs come as views, so that they follow and pass on later writes.
Ref read_item(const Codec& codec, Instance& parent, std::byte* place) {
  return codec.cls != nullptr ? make_view(*codec.cls, parent, place) : decode(codec, place);
}

Ref read_items(const Codec& codec, Instance& parent, std::byte* first, size_t count) {
  return make_list(
      count, [&](size_t index) { return read_item(codec, parent, first + index * codec.size); });
}

// Programs change one item, and then assign several of it.
Ref copy_items(const Codec& codec, Instance& parent, std::byte* first, size_t count) {
  return make_list(count, [&](size_t index) {
    const Ref view = make_view(*codec.cls, parent, first + index * codec.size);
    Ref copy = make_instance(*codec.cls);
    Instance& own = as_instance(copy.get());
    Holdings holdings;
    copy_out(as_instance(view.get()), own.data, 0, holdings);
    overwrite(own, own.data, own.data, codec.size, holdings);
    return copy;
  });
}

// A copy of the library's own array, or zeros before it has set one. Empty where the pointer and
// the count cannot be right.
Ref copy_lent_list(const std::byte* item, const Field& field) {
  const void* items = load<void*>(item + field.offset);
  const size_t count = load_integer(item + field.count_offset, field.count_size, false);
  if (count > kMaxItems) return {};
  Ref block = make_block(field, count, count * field.codec.size);
  const bool copied = count == 0 || items == nullptr ||
                      try_copy(as_instance(block.get()).data, items, count * field.codec.size);
  return copied ? block : Ref();
}

Ref read_block(const Field& field, const Ref& block) {
  Instance& items = as_instance(block.get());
  return read_items(field.codec, items, items.data, as_block(block.get()).length);
}

Ref read(Instance& instance, const Field& field) {
  std::byte* place = instance.data + field.offset;
  const char* characters = reinterpret_cast<const char*>(place);
  switch (field.role) {
    case Role::value:
      if (field.bits != 0) return read_bit_field(field, instance.data);
      if (field.codec.kind == Kind::Struct) return nested_view(*field.codec.cls, instance, place);
      return read_item(field.codec, instance, place);
    case Role::address:
    case Role::kernel_arguments: return make_int(load<void*>(place));
    case Role::bytes:
    case Role::hex_bytes: return Ref::own(PyBytes_FromStringAndSize(characters, field.length));
    case Role::text:
      return Ref::own(PyBytes_FromStringAndSize(
          characters, static_cast<Py_ssize_t>(strnlen(characters, field.length))));
    case Role::array:
      return (field.codec.cls != nullptr ? copy_items : read_items)(field.codec, instance, place,
                                                                    field.length);
    case Role::list: {
      const Ref block = block_at(instance, place);
      return block ? read_block(field, block) : Ref::own(PyList_New(0));
    }
    default: break;
  }
  const Ref block = copy_lent_list(instance.data, field);
  if (!block)
    fail(PyExc_ValueError, "it does not point at " + std::string(field.count_name) + " items");
  return read_block(field, block);
}

void require_length(PyObject* type, size_t actual, const Field& field, const char* unit) {
  if (actual == field.length) return;
  fail(type, "expected " + std::to_string(field.length) + unit + ", got " + std::to_string(actual));
}

void encode_bytes(const Field& field, PyObject* value, std::byte* target) {
  if (PyObject_CheckBuffer(value) != 0) {
    Buffer buffer;
    buffer.acquire(value);
    if (buffer.size() == field.length) {
      std::memcpy(target, buffer.data(), field.length);
      return;
    }
    // An array of wider ints has one for each byte.
    if (is_byte_string(value) || PySequence_Check(value) == 0) {
      require_length(PyExc_ValueError, buffer.size(), field, " bytes");
    }
  }
  if (value == Py_None || PyUnicode_Check(value)) fail_type("bytes", value);
  const Items items(value);
  require_length(PyExc_ValueError, items.size(), field, " bytes");
  items.for_each([&](size_t index, PyObject* item) {
    store_integer(target + index, 1, to_integer(item, {1, Sign::Either}));
  });
}

void encode_text(const Field& field, PyObject* value, std::byte* target) {
  const Ref text = PyBytes_Check(value) ? Ref::share(value) : to_text(value);
  const auto size = static_cast<size_t>(PyBytes_GET_SIZE(text.get()));
  if (size > field.length) require_length(PyExc_ValueError, size, field, " bytes at most");
  std::memcpy(target, PyBytes_AS_STRING(text.get()), size);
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

// Points the field at `block`, and makes the struct hold it.
void attach(Instance& instance, std::byte* item, const Field& field, const Ref& block) {
  const Block& items = as_block(block.get());
  const void* pointer = items.length != 0 ? items.instance.data : nullptr;
  overwrite(instance, item + field.offset, &pointer, sizeof pointer, {{0, block}});
}

Ref encode_list(const Field& field, PyObject* value) {
  const Items items(value);
  const size_t size = items.size() * field.codec.size;
  Ref block = make_block(field, items.size(), size);
  Instance& owner = as_instance(block.get());
  Holdings holdings;
  encode_items(field.codec, items, owner.data, holdings);
  overwrite(owner, owner.data, owner.data, size, holdings);
  return block;
}

void write_list(Instance& instance, const Field& field, PyObject* value) {
  const Ref block = encode_list(field, value);
  attach(instance, instance.data, field, block);
  if (!field.sets_count) return;
  store_integer(instance.data + field.count_offset, field.count_size, as_block(block.get()).length);
}

Ref encode_kernel_arguments(const Field& field, PyObject* value) {
  const KernelArgumentList list(value);
  Ref block = make_block(field, list.size(), list.packed_size());
  Instance& owner = as_instance(block.get());
  list.pack(owner.data);
  overwrite(owner, owner.data, owner.data, list.packed_size(), {{0, list.values()}});
  return block;
}

// The value is converted in full before the struct changes, so a failure leaves it as it was.
void write(Instance& instance, const Field& field, PyObject* value) {
  if (field.bits != 0) return write_bit_field(field, instance.data, value);
  Holdings holdings;
  if (field.role == Role::value && field.codec.kind != Kind::Struct) [[likely]] {
    return encode(field.codec, value, instance.data, field.offset, holdings);
  }
  if (field.role == Role::list) return write_list(instance, field, value);
  if (field.role == Role::kernel_arguments && KernelArgumentList::is_pair(value)) {
    return attach(instance, instance.data, field, encode_kernel_arguments(field, value));
  }
  const size_t size = field.size();
  FieldScratch scratch;
  std::byte* converted = scratch.allocate(size);
  if (field.role == Role::bytes || field.role == Role::hex_bytes) {
    encode_bytes(field, value, converted);
  } else if (field.role == Role::text) {
    encode_text(field, value, converted);
  } else if (field.role == Role::array) {
    if (value == Py_None) fail_type("a list or a tuple", value);
    const Ref sequence =
        PyIter_Check(value) != 0 ? drain(value, field.length + 1) : Ref::share(value);
    const Items items(sequence.get());
    require_length(PyExc_IndexError, items.size(), field, " items");
    encode_items(field.codec, items, converted, holdings);
  } else {
    encode(field.codec, value, converted, 0, holdings);
  }
  overwrite(instance, instance.data + field.offset, converted, size, holdings);
}

[[gnu::noinline]] void raise_for(PyObject* self, const Field& field) {
  raise_current(std::string(short_name(as_instance(self).info->name)) + "." + field.name);
}

PyObject* get_field(PyObject* self, void* descriptor) {
  const Field& field = *static_cast<const Field*>(descriptor);
  try {
    return read(as_instance(self), field).release();
  } catch (...) {
    raise_for(self, field);
    return nullptr;
  }
}

[[gnu::noinline]] int set_field(PyObject* self, PyObject* value, void* descriptor) {
  const Field& field = *static_cast<const Field*>(descriptor);
  try {
    if (value == nullptr) fail(PyExc_AttributeError, "a field cannot be deleted");
    write(as_instance(self), field, value);
    return 0;
  } catch (...) {
    raise_for(self, field);
    return -1;
  }
}

PyObject* get_callback_field(PyObject* self, void* descriptor) {
  Instance& instance = as_instance(self);
  Ref found =
      instance.info->definition().callback->read(instance, *static_cast<const Field*>(descriptor));
  return found ? found.release() : get_field(self, descriptor);
}

int set_callback_field(PyObject* self, PyObject* value, void* descriptor) {
  const Field& field = *static_cast<const Field*>(descriptor);
  Instance& instance = as_instance(self);
  try {
    if (value != nullptr && instance.info->definition().callback->write(instance, field, value))
      return 0;
  } catch (...) {
    raise_for(self, field);
    return -1;
  }
  return set_field(self, value, descriptor);
}

class Adoption final : public Inspector {
 public:
  explicit Adoption(Instance& instance) : instance_(instance) {}

  void list(std::byte* item, const Field& field) override {
    if (load<void*>(item + field.offset) == nullptr) return;
    const Ref block = copy_lent_list(item, field);
    if (block && as_block(block.get()).length != 0) attach(instance_, item, field, block);
  }

 private:
  Instance& instance_;
};

// Most assignments put a small int into an integer field.
template <typename Integer>
int set_integer_field(PyObject* self, PyObject* value, void* descriptor) {
  int64_t number = 0;
  if (value == nullptr || !read_small_int(value, number) || !kWidthOf<Integer>.holds(number)) {
    return set_field(self, value, descriptor);
  }
  store(as_instance(self).data + static_cast<const Field*>(descriptor)->offset,
        static_cast<Integer>(number));
  return 0;
}

setter setter_for(const Field& field) {
  if (field.role == Role::lent_list) return nullptr;
  const Kind kind = field.codec.kind;
  const bool is_integer = kind == Kind::Signed || kind == Kind::Unsigned || kind == Kind::Enum;
  if (field.role != Role::value || !is_integer || field.bits != 0) return set_field;
  // What the signed type holds of small ints, the unsigned one holds too.
  if (field.codec.size == sizeof(int32_t)) return set_integer_field<int32_t>;
  return field.codec.size == sizeof(int64_t) ? set_integer_field<int64_t> : set_field;
}

}  // namespace

PyGetSetDef* make_accessors(const Class& info) {
  const std::span<const Field> fields = info.fields;
  auto* accessors = new PyGetSetDef[fields.size() + 1]{};
  for (size_t index = 0; index < fields.size(); ++index) {
    const Field& field = fields[index];
    accessors[index] = {field.name, get_field, setter_for(field), field.doc,
                        const_cast<Field*>(&field)};
    if (info.callback == nullptr) continue;
    if (field.offset == info.callback->function_offset ||
        field.offset == info.callback->data_offset) {
      accessors[index].get = get_callback_field;
      accessors[index].set = set_callback_field;
    }
  }
  return accessors;
}

PyObject* set_lists(const Setter& setter, PyObject* self, PyObject* const* values, Py_ssize_t count,
                    PyObject* names) {
  Instance& instance = as_instance(self);
  try {
    std::vector<PyObject*> given(setter.fields.size());
    setter.signature.bind(values, count, names, given.data());
    std::vector<Ref> blocks;
    const auto length = [&](size_t index) { return as_block(blocks[index].get()).length; };
    for (size_t index = 0; index < given.size(); ++index) {
      blocks.push_back(encode_list(setter.fields[index], given[index]));
      if (length(index) == length(0)) continue;
      fail(size_error(), std::string(setter.fields[0].name) + " and " + setter.fields[index].name +
                             " differ in length");
    }
    for (size_t index = 0; index < given.size(); ++index) {
      const Field& field = setter.fields[index];
      attach(instance, instance.data, field, blocks[index]);
      store_integer(instance.data + field.count_offset, field.count_size, length(0));
    }
    Py_RETURN_NONE;
  } catch (...) {
    raise_current(std::string(short_name(instance.info->name)) + "." + setter.name + "()");
    return nullptr;
  }
}

void adopt_lists(Instance& instance) {
  Adoption(instance).nested(instance.info->definition(), instance.data);
}

}  // namespace bindings
