// Asks the library for the numbers on which a conversion depends, such as a handle's stream.
#pragma once

#include "calls/call.hpp"

namespace bindings {

// In the places of a getter's outputs.
struct Answer {};
struct Unused {};

// Taking the GIL back can take milliseconds, so it stays released from the first until finish().
class Questions : Pinned {
 public:
  explicit Questions(const Arguments& args) : args_(args) {}

  // A failure is that of the call which needed the answer.
  template <auto& Table, typename Status, typename... Parameters, int... Successes,
            typename... Values>
  [[gnu::noinline]] Extent ask(Entry<Table, Status(Parameters...), Successes...> entry,
                               Values... values) {
    auto* function = entry.peek();
    if (function == nullptr) finish(), function = entry.find();
    if (!released_) released_.emplace();
    Outputs outputs;
    const auto call = [&]() -> int {
      return entry.with_zero_success(function)(argument<Parameters>(values, outputs)...);
    };
    if (const OwnCalls own = entry.own_calls(); call() == 0)
      return Extent::with_sign(outputs.answer);
    // Once more as the program's own, so that a trace shows it and a fake says what it lacks.
    if (const int status = call(); status != 0) refuse(status);
    return Extent::with_sign(outputs.answer);
  }

  void finish() { released_.reset(); }

 private:
  struct Outputs {
    alignas(16) std::array<std::byte, 16> unused{};
    int64_t answer = 0;
  };

  template <typename Parameter, typename Given>
  static Parameter argument(Given given, Outputs& outputs) {
    if constexpr (std::is_same_v<Given, Answer>) {
      return reinterpret_cast<Parameter>(&outputs.answer);
    } else if constexpr (std::is_same_v<Given, Unused>) {
      return reinterpret_cast<Parameter>(&outputs.unused);
    } else if constexpr (!std::is_same_v<Given, Extent>) {
      return Parameter(given);  // One of the call's own, which may differ in `const`.
    } else if constexpr (std::is_pointer_v<Parameter>) {
      return reinterpret_cast<Parameter>(given.bits());
    } else {
      return static_cast<Parameter>(given.bits());
    }
  }

  [[noreturn]] void refuse(int status) {
    finish();
    if (!args_.fail(status, 0)) throw PythonError{};
    fail(PyExc_RuntimeError, "the library cannot describe the arguments: status " +
                                 std::to_string(kModule.swap_success(status)));
  }

  const Arguments& args_;
  std::optional<ReleasedGil> released_;
};

}  // namespace bindings
