// The roles of arguments that point at one thing which the caller supplies.
#pragma once

#include "python/buffers.hpp"
#include "python/scratch.hpp"
#include "roles/checks.hpp"
#include "roles/keeping.hpp"
#include "structs/kernel_arguments.hpp"
#include "values/codec.hpp"

namespace bindings {

struct AddressOptions {
  Checks checks = nullptr;
  bool refuses_null = false;  // Unless its size is zero. Some libraries do not check for NULL.
  bool is_copied = false;     // So a NumPy integer may stand for its own storage.
  bool terminated = false;    // Text in it gets a NUL.
  Rows rows = Rows::Dense;
  bool is_written = false;
};

class Address {
 public:
  [[gnu::always_inline]] explicit Address(PyObject* object, AddressOptions options = {},
                                          const Count* size = nullptr) {
    int64_t value = 0;
    address_ = read_small_int(object, value) ? reinterpret_cast<void*>(value)
                                             : convert(object, options, size);
  }
  [[gnu::always_inline]] Address(PyObject* object, const Count& size, AddressOptions options)
      : Address(object, options, &size) {}
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

 private:
  void terminate(size_t size);
  void* convert(PyObject* object, AddressOptions options, const Count* size);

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
  explicit KernelArguments(PyObject* object);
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
