// The roles of arguments that point at one thing which the caller supplies.
#pragma once

#include "core/memory.hpp"
#include "core/scratch.hpp"
#include "objects/block.hpp"
#include "objects/cells.hpp"
#include "objects/kernel_arguments.hpp"
#include "roles/count.hpp"

namespace bindings {

// When None may stand for a buffer. Some libraries do not check for NULL.
enum class Null : bool { Always, OnlyIfEmpty };

class UntypedAddress {
 public:
  [[gnu::always_inline]] explicit UntypedAddress(PyObject* object) {
    int64_t value = 0;
    address_ = read_small_int(object, value) ? reinterpret_cast<void*>(value) : convert(object);
  }
  [[nodiscard]] void* address() const { return address_; }

 protected:
  [[gnu::always_inline]] UntypedAddress(PyObject* object, const Count& size, bool is_written,
                                        Null null) {
    int64_t value = 0;
    address_ = read_small_int(object, value) ? reinterpret_cast<void*>(value)
                                             : convert(object, size, is_written, null);
  }

 private:
  void* convert(PyObject* object);
  void* convert(PyObject* object, const Count& size, bool is_written, Null null);

  Buffer buffer_;
  void* address_;
};

template <typename Pointer>
class Address : public UntypedAddress {
 public:
  using UntypedAddress::UntypedAddress;
  Address(PyObject* object, const Count& size, Null null = Null::Always)
      : UntypedAddress(object, size, !std::is_const_v<std::remove_pointer_t<Pointer>>, null) {}
  [[nodiscard]] Pointer get() const { return reinterpret_cast<Pointer>(address()); }
};

class Text {
 public:
  explicit Text(PyObject* object) : bytes_(to_text(object)) {}
  [[nodiscard]] const char* get() const { return PyBytes_AS_STRING(bytes_.get()); }

 private:
  Ref bytes_;
};

class UntypedStructPointer {
 public:
  UntypedStructPointer(PyObject* object, const Class& info);

 protected:
  void* address_ = nullptr;

 private:
  Ref kept_;
};

template <typename Value>
class StructPointer : UntypedStructPointer {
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

// The same for a number or an enum, which `Role` converts.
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

}  // namespace bindings
