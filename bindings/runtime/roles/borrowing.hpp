// The memory that one call borrows from its arguments: what it may be, and who must keep it alive.
#pragma once

#include <optional>
#include <vector>

#include "python/buffers.hpp"
#include "python/numbers.hpp"
#include "values/codec.hpp"
#include "values/count.hpp"

namespace bindings {

enum class Place : uint8_t { Any, Host, Device };

// Whether the bytes that a call touches have gaps, for which a tensor may have gaps too.
enum class Rows : bool { Dense, Pitched };

// What a library does with the memory behind one parameter.
struct MemoryUse {
  Place place = Place::Any;
  Rows rows = Rows::Dense;
  bool is_sized = false;
  bool is_written = false;
  bool is_strict = false;     // So nothing read-only is written, even with no checks.
  bool refuses_null = false;  // Unless its size is zero. Some libraries do not check for NULL.
  bool is_copied = false;     // So a NumPy integer may stand for its own storage.
  bool is_code = false;       // The library reads it on to a NUL, or keeps it. No tensor will do.
  bool is_opaque = false;     // It is the library's own, so only an address will do.
};

struct Memory {
  void* address;
  size_t room;
};

struct Loan {
  Ref object;
  Memory memory{};
  // The stream on which its library works, and by which it frees. Zero where it shows none.
  uintptr_t stream = 0;
  size_t slot = 0;  // Which argument or field. A node's later loan for it replaces this one.
  bool ends_with_call = false;
};

// Most calls have none, so this is one word, and its memory serves one call after another.
class Loans {
 public:
  Loans() = default;
  Loans(Loans&& other) noexcept : all_(std::exchange(other.all_, nullptr)) {}
  Loans& operator=(Loans&&) = delete;
  // It needs the GIL, unless it is empty.
  ~Loans() {
    if (all_ != nullptr) [[unlikely]]
      release();
  }

  [[nodiscard]] bool empty() const { return all_ == nullptr; }
  [[nodiscard]] Loan* begin() const { return empty() ? nullptr : all_->data(); }
  [[nodiscard]] Loan* end() const { return empty() ? nullptr : all_->data() + all_->size(); }
  void push_back(Loan&& loan);

 private:
  void release();

  std::vector<Loan>* all_ = nullptr;
};

// The stream of a loan that only a graph needs to hold.
inline constexpr uintptr_t kAnyStream = UINTPTR_MAX;

class Borrower;

// Reads other libraries' objects, and gives nothing for the rest. Only a module that checks its
// arguments has one.
struct Frameworks {
  std::optional<uintptr_t> (*find_stream)(PyObject* object);
  std::optional<Memory> (*borrow_tensor)(PyObject* object, MemoryUse use, Borrower& borrower);
};
using Checks = const Frameworks*;

// When the library uses what it borrows.
enum class Work : uint8_t {
  InCall,
  Lasting,         // Until some later call.
  DefaultStream,   // In that stream's order. Host memory is free again after the call.
  GivenStream,     // In the order of `stream`,
  InferredStream,  // which the tensors choose,
  OwnStream,       // or which the library was given earlier, with no word on these tensors.
};

class Borrower : Pinned {
 public:
  explicit Borrower(Checks checks) : checks_(checks) {}

  [[nodiscard]] Checks checks() const { return checks_; }
  // Call it before any memory is converted.
  void expect(Work kind, uintptr_t on_stream = 0) { work = kind, stream = on_stream; }
  [[nodiscard]] bool outlasts_call() const {
    return work != Work::InCall && work != Work::DefaultStream;
  }

  // Nothing where the object is no tensor, or this module takes none.
  std::optional<Memory> tensor(PyObject* object, MemoryUse use) {
    return checks_ != nullptr ? checks_->borrow_tensor(object, use, *this) : std::nullopt;
  }
  // Refuses a buffer that does not suit the use. The caller holds it for the call.
  void buffer(PyObject* object, const Py_buffer& view, MemoryUse use);
  // An address, or a buffer that this borrower holds for the call.
  Memory address_or_buffer(PyObject* object, MemoryUse use);
  Memory tensor_or_buffer(PyObject* object, MemoryUse use);
  // What the pointers in a struct hold.
  void holdings(const Holdings& holdings);

  void add(Loan&& loan);
  // Whether anything must outlast the call.
  [[nodiscard]] bool has_lasting_loans() const;

  Loans loans;
  uintptr_t stream = 0;
  uintptr_t first_tensor = 0;  // The address of one on a device.
  int argument = -1;           // The one that is being converted.
  Work work = Work::InCall;
  bool follows_tensors = false;  // The call runs on their device, whichever is current.

 private:
  Checks checks_;
};

// A NumPy integer, which has both a value and storage.
inline bool is_boxed_integer(PyObject* object) {
  return PyIndex_Check(object) != 0 && PyObject_CheckBuffer(object) != 0 && !has_length(object);
}
// Where arguments are checked, such an integer is too easily data that was meant to be copied.
void refuse_boxed_address(PyObject* object);

// Lets the pointers in a struct that a call filled hold what the call borrowed.
Ref holding_loans(Ref result, const Borrower& borrower);

// A held capsule of this name is for the library to use after the call.
inline constexpr const char* kOutlivesCall = "cuda.bindings.outlives_call";

}  // namespace bindings
