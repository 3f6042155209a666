// The roles of arguments that point at one thing which the caller supplies.
#pragma once

#include "core/memory.hpp"
#include "core/scratch.hpp"
#include "objects/codec.hpp"
#include "objects/inspection.hpp"
#include "objects/kernel_arguments.hpp"
#include "roles/checks.hpp"
#include "roles/keeping.hpp"

namespace bindings {

struct AddressOptions {
  bool takes_tensor = false;
  bool refuses_null = false;  // Unless its size is zero. Some libraries do not check for NULL.
  bool is_copied = false;     // So a NumPy integer may stand for its own storage.
  bool terminated = false;    // Text in it gets a NUL.
  Rows rows = Rows::Dense;
  bool is_written = false;
};

class UntypedAddress {
 public:
  [[gnu::always_inline]] explicit UntypedAddress(PyObject* object, AddressOptions options = {},
                                                 const Count* size = nullptr) {
    int64_t value = 0;
    address_ = read_small_int(object, value) ? reinterpret_cast<void*>(value)
                                             : convert(object, options, size);
  }
  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

 private:
  void terminate(size_t size);
  void* convert(PyObject* object, AddressOptions options, const Count* size);

  Buffer buffer_;
  void* address_;
};

template <typename Pointer>
class Address : public UntypedAddress {
 public:
  [[gnu::always_inline]] Address(PyObject* object, AddressOptions options)
      : UntypedAddress(object, options) {}
  [[gnu::always_inline]] Address(PyObject* object, const Count& size, AddressOptions options)
      : UntypedAddress(object, with_direction(options), &size) {}
  [[nodiscard]] Pointer get() const { return reinterpret_cast<Pointer>(address()); }

 private:
  static constexpr AddressOptions with_direction(AddressOptions options) {
    options.is_written = !std::is_const_v<std::remove_pointer_t<Pointer>>;
    return options;
  }
};

class Text {
 public:
  explicit Text(PyObject* object) : bytes_(to_text(object)) {}
  [[nodiscard]] const char* get() const { return PyBytes_AS_STRING(bytes_.get()); }

 private:
  Ref bytes_;
};

class TextOrAddress {
 public:
  explicit TextOrAddress(PyObject* object);
  [[nodiscard]] const char* get() const { return text_; }

 private:
  Ref bytes_;
  const char* text_;
};

// Takes None for NULL, and leaves all else to `Role`.
template <typename Role>
class OrNull {
 public:
  explicit OrNull(PyObject* object) {
    if (object != Py_None) role_.emplace(object);
  }
  [[nodiscard]] auto* get() const { return role_ ? role_->get() : nullptr; }

 private:
  std::optional<Role> role_;
};

class UntypedStructPointer {
 public:
  UntypedStructPointer(PyObject* object, const Class& info);
  void inspect() {
    if (instance_ != nullptr) kept_ = pin_and_check(*instance_);
  }

 protected:
  void* address_ = nullptr;

 private:
  Instance* instance_ = nullptr;
  Ref kept_;
};

template <typename Value>
class StructPointer : public UntypedStructPointer {
 public:
  using UntypedStructPointer::UntypedStructPointer;
  [[nodiscard]] Value* get() const { return static_cast<Value*>(address_); }
};

// A pointer to one handle: an instance stands for its own storage, and an int for an address.
class UntypedReference {
 public:
  UntypedReference(PyObject* object, size_t size);
  [[nodiscard]] uint64_t bits() const { return bits_; }

 protected:
  void* address_ = nullptr;

 private:
  uint64_t bits_ = 0;  // The handle before the call, where an instance holds it.
};

template <typename Value>
class Reference : public UntypedReference {
 public:
  explicit Reference(PyObject* object) : UntypedReference(object, sizeof(Value)) {}
  [[nodiscard]] Value* get() const { return static_cast<Value*>(address_); }
};

// A pointer to one handle, which Python passes by value.
template <typename Value>
class ByValue {
 public:
  explicit ByValue(PyObject* object) : bits_(to_cell(object, kWidthOf<Value>)) {
    store_integer(&value_, sizeof(Value), bits_);
  }
  [[nodiscard]] Value* get() { return &value_; }
  [[nodiscard]] uint64_t bits() const { return bits_; }

 private:
  uint64_t bits_;
  Value value_{};
};

// A pointer to one handle: an instance stands for its own storage, and anything else for a copy.
template <typename Value>
class HandleInPlace {
 public:
  HandleInPlace(PyObject* object, const Class& info, bool checks)
      : bits_(to_handle(object, info, checks)), place_(&value_) {
    store_integer(&value_, sizeof(Value), bits_);
    if (is_cell_like(object, info)) place_ = reinterpret_cast<Value*>(as_instance(object).data);
  }
  [[nodiscard]] Value* get() const { return place_; }
  [[nodiscard]] uint64_t bits() const { return bits_; }

 private:
  uint64_t bits_;
  Value value_{};
  Value* place_;
};

// A pointer to one number or enum, which `Role` converts.
template <typename Role>
class Pointee {
 public:
  explicit Pointee(PyObject* object) : value_(Role(object).get()) {}
  [[nodiscard]] auto* get() { return &value_; }

 private:
  decltype(std::declval<Role>().get()) value_;
};

class KernelArguments {
 public:
  explicit KernelArguments(PyObject* object);
  ~KernelArguments();
  [[nodiscard]] void** get() const { return pointers_; }

 private:
  static constexpr size_t kInlineArguments = 64;

  Scratch<kInlineArguments * 2 * sizeof(void*)> packed_;
  std::optional<UntypedAddress> address_;
  Ref values_;
  void** pointers_ = nullptr;
};

// The caller's buffer for a result whose size the library has told. The library writes to memory
// of ours, so no miscount of a final NUL can reach beyond the buffer.
class UntypedOutputBuffer {
 public:
  UntypedOutputBuffer(PyObject* object, size_t needed, bool may_fill_bytes);
  ~UntypedOutputBuffer();
  void finish(bool succeeded);

 protected:
  void* address_ = nullptr;

 private:
  [[noreturn]] void refuse() const;

  Buffer buffer_;
  Scratch<1> written_;
  size_t needed_;
  bool is_shared_;
};

template <typename Pointer>
class OutputBuffer : public UntypedOutputBuffer {
 public:
  using UntypedOutputBuffer::UntypedOutputBuffer;
  [[nodiscard]] Pointer get() const { return static_cast<Pointer>(address_); }
};

// The same memory, where the binding supplies it and it is the result.
template <typename Pointer>
class Fetched {
 public:
  Fetched(size_t size, Pack pack) : size_(size), pack_(pack), data_(storage_.allocate(size + 1)) {}
  [[nodiscard]] Pointer get() const { return reinterpret_cast<Pointer>(data_); }
  [[nodiscard]] Ref python() const { return pack_({}, data_, size_); }

 private:
  Scratch<1> storage_;
  size_t size_;
  Pack pack_;
  std::byte* data_;
};

}  // namespace bindings
