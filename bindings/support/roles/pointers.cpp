#include "roles/pointers.hpp"

#include <algorithm>

namespace bindings {
namespace {

// A NumPy integer means an address, unless it is itself large enough to be what is read.
bool holds_value_to_copy(PyObject* object, const Count& size) {
  if (size.value() > sizeof(uint64_t) || PyObject_CheckBuffer(object) == 0) return false;
  Buffer buffer;
  buffer.acquire(object);
  return size.value() <= buffer.size();
}

}  // namespace

void* UntypedAddress::convert(PyObject* object, AddressOptions options, const Count* size) {
  const auto require = [size](size_t room) {
    if (size != nullptr) size->require_at_most(room, "byte");
  };
  if (!is_byte_string(object)) {
    if (options.takes_tensor && size != nullptr) refuse_handle(object, "memory");
    if (is_generated_cell(object))
      return reinterpret_cast<void*>(to_cell(object, kWidthOf<uintptr_t>));
    if (PyObject_TypeCheck(object, root_classes.record) != 0) {
      Instance& instance = as_instance(object);
      if (!instance.is_foreign()) require(instance.info->size);
      return instance.data;
    }
    if (object == Py_None && options.refuses_null) require(0);
    if (const auto tensor = options.takes_tensor ? tensor_unless_buffer(object) : std::nullopt) {
      if (size != nullptr) require(tensor->room(options.rows));
      return reinterpret_cast<void*>(tensor->address);
    }
    if (size == nullptr || !options.is_copied || options.is_written ||
        !holds_value_to_copy(object, *size)) {
      if (const std::optional<void*> address = address_in(object)) return *address;
    }
  }
  buffer_.acquire(object);
  require(buffer_.size());
  if (options.is_written && size != nullptr && size->value() > 0 && is_shared_bytes(object)) {
    fail(PyExc_ValueError, "Python shares all one-byte bytes objects; pass a bytearray");
  }
  if (options.terminated && size != nullptr) terminate(size->value());
  return buffer_.data();
}

// Binary data has a NUL somewhere, and Python puts one after a byte string.
void UntypedAddress::terminate(size_t size) {
  if (is_byte_string(buffer_.owner()) && size == buffer_.size()) return;
  if (size != 0 && std::memchr(buffer_.data(), 0, size) != nullptr) return;
  const Ref copy = pack_bytes({}, buffer_.data(), size);
  buffer_.release();
  buffer_.acquire(copy.get());
}

std::shared_ptr<Keepsake> UntypedAddress::keepsake() const {
  struct KeptBuffer : Keepsake {
    Buffer buffer;
  };
  if (!buffer_.is_held()) return nullptr;
  auto kept = std::make_shared<KeptBuffer>();
  kept->buffer.acquire(buffer_.owner());
  return kept;
}

TextOrAddress::TextOrAddress(PyObject* object)
    : bytes_(PyIndex_Check(object) != 0 ? Ref() : to_text(object)),
      text_(bytes_ ? PyBytes_AS_STRING(bytes_.get())
                   : reinterpret_cast<const char*>(to_integer(object, kWidthOf<uintptr_t>))) {}

UntypedStructPointer::UntypedStructPointer(PyObject* object, const Class& info) {
  if (object == Py_None) return;
  instance_ = &to_struct(object, info, " or None");
  address_ = instance_->data;
}

UntypedReference::UntypedReference(PyObject* object, size_t size) {
  if (!is_cell(object)) {
    address_ = reinterpret_cast<void*>(to_cell(object, kWidthOf<uintptr_t>));
    return;
  }
  const Instance& cell = as_instance(object);
  if (cell.info->size != size) fail_type("a handle of " + std::to_string(size) + " bytes", object);
  address_ = cell.data;
  bits_ = cell.cell();
}

KernelArguments::KernelArguments(PyObject* object) {
  if (!KernelArgumentList::is_pair(object)) {
    pointers_ = static_cast<void**>(address_.emplace(object).address());
    return;
  }
  const KernelArgumentList list(object);
  if (list.size() == 0) return;
  std::byte* packed = packed_.allocate(list.packed_size());
  list.pack(packed);
  values_ = list.values();
  pointers_ = reinterpret_cast<void**>(packed);
}

KernelArguments::~KernelArguments() = default;

UntypedOutputBuffer::UntypedOutputBuffer(PyObject* object, size_t needed, bool may_fill_bytes)
    : needed_(needed), is_shared_(is_shared_bytes(object)) {
  if (object == Py_None) fail_type("a writable buffer or an address", object);
  if (const std::optional<void*> address = address_in(object)) {
    address_ = *address;
    return;
  }
  buffer_.acquire(object);
  if (buffer_.is_read_only() && !(may_fill_bytes && PyBytes_Check(object))) {
    fail(PyExc_ValueError,
         std::string("expected a writable buffer, got a read-only ") + type_name(object));
  }
  if (buffer_.size() + 1 < needed) refuse();  // There need be no room for a final NUL.
  address_ = written_.allocate(needed + 1);
}

UntypedOutputBuffer::~UntypedOutputBuffer() = default;

void UntypedOutputBuffer::finish(bool succeeded) {
  if (!succeeded || !buffer_.is_held()) return;
  if (buffer_.size() < needed_ && static_cast<const char*>(address_)[needed_ - 1] != '\0') refuse();
  if (!is_shared_) std::memcpy(buffer_.data(), address_, std::min(needed_, buffer_.size()));
}

void UntypedOutputBuffer::refuse() const {
  fail(size_error(), "expected a buffer of at least " + std::to_string(needed_) + " bytes, got " +
                         std::to_string(buffer_.size()));
}

}  // namespace bindings
