#include "roles/pointers.hpp"

#include "structs/struct.hpp"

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

void* Address::convert(PyObject* object, Borrower& borrower, MemoryUse use, const Count* size) {
  const auto require = [size](size_t room) {
    if (size != nullptr) size->require_at_most(room, "byte");
  };
  if (use.is_opaque && object != Py_None && !PyLong_Check(object) && !has_cell_class(object))
    fail_type("an address that the library gave, as an int", object);
  const bool is_checked = borrower.checks() != nullptr;
  if (!is_byte_string(object) || use.place == Place::Device) {
    if (is_checked && size != nullptr) refuse_handle(object, "memory");
    if (has_cell_class(object))
      return reinterpret_cast<void*>(to_cell(object, kWidthOf<uintptr_t>));
    if (const Struct* given = find_struct(object); given != nullptr && !given->info->is_record()) {
      if (!given->is_foreign) require(given->info->size);
      if (borrower.outlasts_call()) borrower.add({Ref::share(object)});
      return given->data;
    }
    if (object == Py_None && use.refuses_null) require(0);
    if (const std::optional<Memory> memory = borrower.tensor(object, use)) {
      require(memory->room);
      return memory->address;
    }
    if (size == nullptr || !use.is_copied || use.is_written ||
        !holds_value_to_copy(object, *size)) {
      if (is_checked) refuse_boxed_address(object);
      if (const std::optional<void*> address = address_in(object)) return *address;
    }
  }
  buffer_.acquire(object);
  require(buffer_.size());
  use.is_written &= size == nullptr || size->value() != 0;
  borrower.buffer(object, buffer_.view(), use);
  return buffer_.data();
}

// Binary data has a NUL somewhere, and Python puts one after a byte string.
void Address::terminate(size_t size) {
  if (!buffer_.is_held()) return;
  size = std::min(size, buffer_.size());
  if (is_byte_string(buffer_.owner()) && size == buffer_.size()) return;
  if (size != 0 && std::memchr(buffer_.data(), 0, size) != nullptr) return;
  const Ref copy = pack_bytes({}, buffer_.data(), size);
  buffer_.release();
  buffer_.acquire(copy.get());
  address_ = buffer_.data();
}

std::shared_ptr<Keepsake> Address::keepsake() const {
  struct HeldBuffer : Keepsake {
    Buffer buffer;
  };
  if (!buffer_.is_held()) return nullptr;
  auto kept = std::make_shared<HeldBuffer>();
  kept->buffer.acquire(buffer_.owner());
  return kept;
}

Text::Text(PyObject* object, TextOptions options) {
  if (options.accepts_address && PyIndex_Check(object) != 0) {
    text_ = reinterpret_cast<const char*>(to_integer(object, kWidthOf<uintptr_t>));
  } else if (!options.optional || object != Py_None) {
    bytes_ = to_text(object);
    text_ = PyBytes_AS_STRING(bytes_.get());
  }
}

WideText::WideText(PyObject* object, bool is_optional) {
  if (is_optional && object == Py_None) return;
  if (!PyUnicode_Check(object)) fail_type("a str", object);
  text_.reset(PyUnicode_AsWideCharString(object, nullptr));
  if (!text_) throw PythonError{};
}

Reference::Reference(PyObject* object, const Class& info, Checks checks)
    : bits_(to_handle(object, info, checks)), copy_(bits_) {
  if (is_cell_like(object, info)) address_ = as_cell(object).data;
}

Reference::Reference(PyObject* object, size_t size) {
  if (!is_cell(object)) {
    address_ = reinterpret_cast<void*>(to_cell(object, kWidthOf<uintptr_t>));
    return;
  }
  const Cell& cell = as_cell(object);
  if (cell.info->size != size) fail_type("a handle of " + std::to_string(size) + " bytes", object);
  address_ = cell.data;
  bits_ = cell.bits();
}

KernelArguments::KernelArguments(PyObject* object, Borrower& borrower) {
  if (!KernelArgumentList::is_pair(object)) {
    pointers_ = address_.emplace(object, borrower, MemoryUse{.place = Place::Host}).get();
    return;
  }
  const KernelArgumentList list(object);
  if (list.size() == 0) return;
  std::byte* packed = packed_.allocate(list.packed_size());
  list.pack(packed);
  values_ = list.values();
  pointers_ = reinterpret_cast<void**>(packed);
}

OutputBuffer::OutputBuffer(PyObject* object, size_t needed, bool may_fill_bytes)
    : needed_(needed), is_shared_(is_shared_bytes(object)) {
  if (object == Py_None) fail_type("a writable buffer or an address", object);
  if (const std::optional<void*> address = address_in(object)) {
    address_ = *address;
    return;
  }
  buffer_.acquire(object);
  if (!may_fill_bytes || !PyBytes_Check(object)) require_writable(buffer_.view(), true);
  if (buffer_.size() + 1 < needed) refuse();  // There need be no room for a final NUL.
  address_ = written_.allocate(needed + 1);
}

void OutputBuffer::finish(bool succeeded) {
  if (!succeeded || !buffer_.is_held()) return;
  if (buffer_.size() < needed_ && static_cast<const char*>(address_)[needed_ - 1] != '\0') refuse();
  if (!is_shared_) std::memcpy(buffer_.data(), address_, std::min(needed_, buffer_.size()));
}

void OutputBuffer::refuse() const {
  fail(size_error(), "expected a buffer of at least " + std::to_string(needed_) + " bytes, got " +
                         std::to_string(buffer_.size()));
}

}  // namespace bindings
