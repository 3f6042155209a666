// Makes a function of any C type that hands its arguments to `intercept`.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "hook/description.hpp"

namespace bindings::hook {

void intercept(const Invocation& invocation);

template <typename Result, typename... Parameters>
struct Caller {
  template <size_t... Indices>
  static Result apply(void* function, [[maybe_unused]] void* const* arguments,
                      std::index_sequence<Indices...> /*indices*/) {
    return reinterpret_cast<Result (*)(Parameters...)>(function)(
        *static_cast<Parameters*>(arguments[Indices])...);
  }

  static void invoke(void* function, void* const* arguments, [[maybe_unused]] void* result) {
    constexpr std::index_sequence_for<Parameters...> kIndices;
    if constexpr (std::is_void_v<Result>) {
      apply(function, arguments, kIndices);
    } else {
      *static_cast<Result*>(result) = apply(function, arguments, kIndices);
    }
  }

  [[gnu::noinline]] static Result call(Library& library, size_t index, Parameters... values) {
    const std::array<void*, sizeof...(Parameters)> arguments{&values...};
    std::conditional_t<std::is_void_v<Result>, int, Result> result{};
    intercept({library, index, arguments.data(), &result, invoke});
    return static_cast<Result>(result);
  }
};

// C passes all pointers alike, and an enum as its integer. So most functions share their Caller.
template <typename Value>
struct AsPassed : std::type_identity<Value> {};
template <typename Target>
struct AsPassed<Target*> : std::type_identity<void*> {};
template <typename Value>
requires std::is_enum_v<Value>
struct AsPassed<Value> : std::underlying_type<Value> {
};

template <Library& Owner, size_t Index, typename Signature>
struct Thunk;

template <Library& Owner, size_t Index, typename Result, typename... Parameters>
struct Thunk<Owner, Index, Result(Parameters...)> {
  using Returned = typename AsPassed<Result>::type;

  static Returned call(typename AsPassed<Parameters>::type... values) {
    return Caller<Returned, typename AsPassed<Parameters>::type...>::call(Owner, Index, values...);
  }
};

}  // namespace bindings::hook
