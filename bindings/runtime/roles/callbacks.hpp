// The role of a callback, given as a Python callable or as a C function's address.
//
// CUDA gets a trampoline, and as its user data a ticket rather than a pointer. A call that comes
// after the ticket was withdrawn therefore does nothing, where a pointer would dangle.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "python/foreign_thread.hpp"
#include "roles/keeping.hpp"
#include "structs/struct.hpp"

namespace bindings {

struct CallbackArgument {
  enum class Form : uint8_t { Value, Pointee, SizedText, UserData };
  Form form;
  Codec codec;
};

struct CallbackType {
  enum class Lifetime : uint8_t {
    call,     // Until the function that takes it returns.
    once,     // Until it has run.
    stream,   // Likewise, unless a graph captures it, which may run it many times.
    until,    // Until its owner is destroyed.
    replaced  // Until the same function gets another. It has no user data.
  };

  Lifetime lifetime;
  bool holds_gil;  // A C function runs with the GIL too.
  // Whether a graph is capturing the stream, and now keeps the object.
  bool (*graph_keeps)(uintptr_t stream, const Ref& object);
  std::span<const CallbackArgument> arguments;
  std::optional<Codec> result;
};

class Ticket;
struct CallbackTarget;

// The ticket of the callback that a function was given last.
using Installed = std::atomic<uintptr_t>;

// One arrival at a trampoline. `arguments` holds the address of each C argument.
class Arrival : Pinned {
 public:
  Arrival(const CallbackType& type, void** arguments, const Installed& installed);
  ~Arrival();

  // The C function to run, if it is one. Its own user data is then back among the arguments.
  [[nodiscard]] void* address() const;
  void run_callable(void* result) const;

 private:
  const CallbackType& type_;
  void** arguments_;
  InterpreterVisit visit_;
  std::shared_ptr<const CallbackTarget> target_;
};

class UntypedCallback : Pinned {
 public:
  UntypedCallback(const CallbackType& type, void* trampoline, Installed& installed,
                  PyObject* callback, uint64_t stream);
  ~UntypedCallback();

  // Called once, before get(). It returns what C is to have as the user data.
  void* prepare(PyObject* user_data);
  void finish(bool succeeded);
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

 protected:
  void* function_ = nullptr;

 private:
  const CallbackType& type_;
  void* trampoline_;
  Installed& installed_;
  std::optional<uintptr_t> replaced_;  // The ticket to put back, unless the call succeeds.
  uint64_t stream_;
  PyObject* callable_ = nullptr;
  Ref buffer_;
  std::shared_ptr<Ticket> ticket_;
  uintptr_t outer_ticket_;
};

template <typename Pointer, const CallbackType& Type>
class Callback;

template <typename Value, typename... Parameters, const CallbackType& Type>
class Callback<Value (*)(Parameters...), Type> : public UntypedCallback {
  using Pointer = Value (*)(Parameters...);

 public:
  explicit Callback(PyObject* callback, uint64_t stream = 0)
      : UntypedCallback(Type, trampoline_address(), installed, callback, stream) {}
  [[nodiscard]] Pointer get() const { return reinterpret_cast<Pointer>(function_); }
  static void* trampoline_address() { return reinterpret_cast<void*>(trampoline); }

 private:
  static inline constinit Installed installed;

  static Value trampoline(Parameters... arguments) {
    std::array<void*, sizeof...(Parameters)> addresses{&arguments...};
    const Arrival arrival(Type, addresses.data(), installed);
    if (void* address = arrival.address()) return reinterpret_cast<Pointer>(address)(arguments...);
    std::conditional_t<std::is_void_v<Value>, int, Value> result{};
    arrival.run_callable(&result);
    return static_cast<Value>(result);
  }
};

// The two functions of a FieldCallback.
Ref read_callback_field(const std::byte* item, const Field& field);
bool write_callback_field(Struct& self, std::byte* item, const Field& field, PyObject* value);

class UserData {
 public:
  UserData(PyObject* object, UntypedCallback& callback) : value_(callback.prepare(object)) {}
  [[nodiscard]] void* get() const { return value_; }

 private:
  void* value_;
};

}  // namespace bindings
