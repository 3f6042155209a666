// The skeleton of every wrapper: take the arguments, call the library, and return the results.
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "calls/exceptions.hpp"
#include "calls/module.hpp"

namespace bindings {

// Remembers the argument that was taken last, so that an error can name it.
class Arguments {
 public:
  explicit Arguments(PyObject* const* values) : values_(values) {}

  PyObject* operator[](int position) { return values_[current_ = position]; }
  // For a role that takes no argument, but fails because of one.
  void blame(int position) { current_ = position; }
  [[nodiscard]] int current() const { return current_; }

 private:
  PyObject* const* values_;
  int current_ = -1;
};

PyObject* dispatch(PyObject* const* values, Py_ssize_t count, PyObject* keyword_names,
                   const Function& function);

// Python hands a C function no data of its own, so each needs an entry point that knows it.
template <const auto& Functions, size_t Index>
PyObject* entry_point(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keyword_names) {
  return dispatch(values, count, keyword_names, Functions[Index]);
}

template <const auto& Functions, size_t... Indices>
PyObject* create_module(std::index_sequence<Indices...> /*indices*/) {
  static constexpr std::array<FastFunction, sizeof...(Indices)> kEntries{
      entry_point<Functions, Indices>...};
  return create_module(Functions, kEntries);
}

enum class Gil : bool { Release, Keep };

// A function of the library: its place in the module's function table, and its C type.
template <auto& Table, typename Signature>
struct Entry {
  size_t index;

  [[nodiscard]] [[gnu::always_inline]] Signature* resolve() const {
    void* address = Table.find(index);
    if (address == nullptr) throw PythonError{};
    return reinterpret_cast<Signature*>(address);
  }
};

template <Gil Policy = Gil::Release, typename Function, typename... Values>
[[gnu::always_inline]] inline auto call(Function entry, Values... values) {
  auto* function = entry.resolve();
  if constexpr (Policy == Gil::Keep) {
    return function(values...);
  } else {
    const ReleasedGil released;
    return function(values...);
  }
}

// Asks the library for a size, through a function that takes some arguments and then a pointer.
class SizeQuery {
 public:
  template <auto& Table, typename Status, typename... Parameters, typename... Values>
  explicit SizeQuery(Entry<Table, Status(Parameters...)> entry, Values... values) {
    std::remove_pointer_t<std::tuple_element_t<sizeof...(Values), std::tuple<Parameters...>>>
        size{};
    status_ = call(entry, values..., &size);
    size_ = size > 0 ? static_cast<size_t>(size) : 0;
  }
  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] size_t value() const { return size_; }

 private:
  int status_;
  size_t size_;
};

// What a call with so many results gives when it fails, where functions return their status.
Ref failure(int status, size_t results);

// (status, results...). It takes the results over, and a null one becomes None.
Ref status_tuple(int status, std::span<Ref> results);

// The two commonest answers.
extern Lazy<Ref> bare_success;
inline Ref success() {
  return bare_success.get([] { return status_tuple(0, {}); });
}
Ref success(Ref result);

// On failure, only a diagnostic has a value.
template <typename... Roles>
[[gnu::always_inline]] inline Ref status_and(int status, const Roles&... roles) {
  if constexpr (sizeof...(Roles) <= 1) {
    if (status == 0) [[likely]]
      return success(roles.python()...);
  }
  [[maybe_unused]] const auto result = [status](const auto& role) {
    return status == 0 || requires { role.kIsDiagnostic; }
    ? role.python() : Ref();
  };
  std::array<Ref, sizeof...(Roles)> results{result(roles)...};
  return status_tuple(status, results);
}

// None, or a tuple of several.
Ref plain_results(std::span<Ref> results);

template <typename... Roles>
[[gnu::always_inline]] inline Ref raise_or(int status, const Roles&... roles) {
  if (status != 0) [[unlikely]]
    return raise_status(status);
  if constexpr (sizeof...(Roles) == 1) {
    return (roles.python(), ...);
  } else {
    std::array<Ref, sizeof...(Roles)> results{roles.python()...};
    return plain_results(results);
  }
}

// Asks the library for a status's text.
template <auto& Table, typename Status>
const char* status_text(Entry<Table, const char*(Status)> entry, int status) {
  return call<Gil::Keep>(entry, static_cast<Status>(status));
}

}  // namespace bindings
