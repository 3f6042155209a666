// The roles of arguments that point at one thing which the caller supplies.
#pragma once

#include "os/memory.hpp"
#include "python/buffers.hpp"
#include "python/scratch.hpp"
#include "roles/checks.hpp"
#include "roles/keeping.hpp"
#include "structs/kernel_arguments.hpp"
#include "values/codec.hpp"

namespace bindings {

class Address {
 public:
  [[gnu::always_inline]] Address(PyObject* object, Borrower& borrower, MemoryUse use = {},
                                 const Count* size = nullptr) {
    int64_t value = 0;
    address_ = read_small_int(object, value) ? reinterpret_cast<void*>(value)
                                             : convert(object, borrower, use, size);
  }
  [[gnu::always_inline]] Address(PyObject* object, Borrower& borrower, MemoryUse use,
                                 const Count& size)
      : Address(object, borrower, use, &size) {}
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  // For one that points at a count. A wrong address is left to the library.
  template <typename Integer>
  [[nodiscard]] Integer pointee() const {
    Integer value = 0;
    if (buffer_.is_held() && buffer_.size() >= sizeof value) return load<Integer>(address_);
    return os::try_copy(&value, address_, sizeof value) ? std::max<Integer>(value, 0) : 0;
  }
  // Gives text a NUL, where it has none within its size.
  void terminate(size_t size = SIZE_MAX);
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

 private:
  void* convert(PyObject* object, Borrower& borrower, MemoryUse use, const Count* size);

  Buffer buffer_;
  void* address_;
};

struct TextOptions {
  bool accepts_address = false;
  bool optional = false;
};

class Text {
 public:
  Text(PyObject* object, TextOptions options);
  [[nodiscard]] const char* get() const { return text_; }

 private:
  Ref bytes_;
  const char* text_ = nullptr;
};

class WideText {
 public:
  WideText(PyObject* object, bool is_optional);
  [[nodiscard]] const wchar_t* get() const { return text_.get(); }

 private:
  std::unique_ptr<wchar_t, void (*)(void*)> text_{nullptr, PyMem_Free};
};

// A pointer to one handle, for which an instance gives its own storage.
class Reference : Pinned {
 public:
  // An int is an address,
  Reference(PyObject* object, size_t size);
  // or else the handle, of which the library gets a copy.
  Reference(PyObject* object, const Class& info, Checks checks);
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  [[nodiscard]] uint64_t bits() const { return bits_; }

 private:
  uint64_t bits_ = 0;  // The handle before the call, unless it is behind an address.
  uint64_t copy_ = 0;
  void* address_ = &copy_;
};

// A pointer to a copy of the number, enum or handle that `Role` converts.
template <typename Role>
class Pointee : public Role {
 public:
  explicit Pointee(PyObject* object) : Role(object), value_(Role::get()) {}
  [[nodiscard]] auto* get() { return &value_; }

 private:
  decltype(std::declval<Role>().get()) value_;
};

class KernelArguments {
 public:
  KernelArguments(PyObject* object, Borrower& borrower);
  [[nodiscard]] void** get() const { return pointers_; }

 private:
  static constexpr size_t kInlineArguments = 64;

  Scratch<kInlineArguments * 2 * sizeof(void*)> packed_;
  std::optional<Address> address_;
  Ref values_;
  void** pointers_ = nullptr;
};

// The caller's buffer for a result whose size the library has told. The library writes to memory
// of ours, so no miscount of a final NUL can reach beyond the buffer.
class OutputBuffer {
 public:
  OutputBuffer(PyObject* object, size_t needed, bool may_fill_bytes);
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  void finish(bool succeeded);

 private:
  [[noreturn]] void refuse() const;

  Buffer buffer_;
  Scratch<1> written_;
  void* address_ = nullptr;
  size_t needed_;
  bool is_shared_;
};

}  // namespace bindings
