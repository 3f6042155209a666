// The skeleton of every wrapper: take the arguments, call the library, and return the results.
#pragma once

#include <array>
#include <cerrno>
#include <optional>
#include <tuple>
#include <utility>

#include "calls/arguments.hpp"
#include "loader/interface.hpp"
#include "values/codec.hpp"

namespace bindings {

PyObject* dispatch(PyObject* const* values, Py_ssize_t count, PyObject* keyword_names,
                   const Function& function);

// Python hands a C function no data of its own, so each needs an entry point that knows it.
template <const auto& Functions, size_t Index>
PyObject* entry_point(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keyword_names) {
  return dispatch(values, count, keyword_names, Functions[Index]);
}

template <const auto& Functions, size_t... Indices>
constexpr auto entry_points(std::index_sequence<Indices...> /*indices*/) {
  return std::array<FastFunction, sizeof...(Indices)>{entry_point<Functions, Indices>...};
}

template <const auto& Functions>
inline constexpr auto kEntryPoints =
    entry_points<Functions>(std::make_index_sequence<Functions.size()>());

// The loader could not give a function.
struct MissingFunction : PythonError {};

enum class Gil : bool { Release, Keep };

// A function of the library: its place in the module's function table, and its C type. Wrappers
// take zero for success, so a function with other `Successes` has its status changed to suit.
template <auto& Table, typename Signature, int... Successes>
struct Entry {
  size_t index;

  // Null until some function has been resolved, and for one that the library lacks.
  [[nodiscard]] Signature* peek() const { return reinterpret_cast<Signature*>(Table.peek(index)); }

  [[nodiscard]] static OwnCalls own_calls() { return Table.own_calls(); }

  [[nodiscard]] [[gnu::always_inline]] Signature* find() const {
    void* address = Table.find_with_gil(index);
    if (address == nullptr) throw MissingFunction{};
    return reinterpret_cast<Signature*>(address);
  }

  [[nodiscard]] [[gnu::always_inline]] auto resolve() const { return with_zero_success(find()); }

  [[nodiscard]] [[gnu::always_inline]] static auto with_zero_success(Signature* function) {
    if constexpr (sizeof...(Successes) == 0) {
      return function;
    } else {
      return [function](auto... values) {
        const int status = function(values...);
        return ((status == Successes) || ...) ? 0 : kModule.swap_success(status);
      };
    }
  }
};

template <Gil Policy = Gil::Release, typename Function, typename... Values>
[[gnu::always_inline]] inline auto call(Function entry, Values... values) {
  const auto function = entry.resolve();
  if constexpr (Policy == Gil::Keep) {
    return function(values...);
  } else {
    const ReleasedGil released;
    return function(values...);
  }
}

// What a function returns that gives a count, or -1 with errno, or a status with its sign changed.
struct CountOrError {
  int64_t count;
  int error_number;

  // It raises the OSError.
  [[nodiscard]] int status() const;
  [[nodiscard]] Ref python() const { return make_int(count, true); }
};

// Taking the GIL back may change errno.
template <Gil Policy = Gil::Release, typename Function, typename... Values>
CountOrError call_for_count(Function entry, Values... values) {
  const auto function = entry.resolve();
  std::optional<ReleasedGil> released;
  if constexpr (Policy == Gil::Release) released.emplace();
  errno = 0;
  const int64_t count = function(values...);
  return {count, errno};
}

// Asks the library for a size, through a function that takes some arguments and then a pointer.
class SizeQuery {
 public:
  template <auto& Table, typename Status, typename... Parameters, int... Successes,
            typename... Values>
  explicit SizeQuery(Entry<Table, Status(Parameters...), Successes...> entry, Values... values) {
    std::remove_pointer_t<std::tuple_element_t<sizeof...(Values), std::tuple<Parameters...>>>
        size{};
    status_ = call(entry, values..., &size);
    size_ = size > 0 ? static_cast<size_t>(size) : 0;
  }
  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] size_t value() const { return size_; }
  void require_some(Arguments& arguments, const char* otherwise) const {
    arguments.argument = -1;
    if (size_ == 0) fail(PyExc_ValueError, otherwise);
  }

 private:
  int status_;
  size_t size_;
};

// The log that a handle has, through the functions that tell its size and copy it. One that cannot
// be had must not hide the failure that it would explain.
template <typename Size, typename Copy, typename Handle>
Ref fetch_log(Size size_of_log, Copy copy_log, Handle handle) {
  const OwnCalls own = size_of_log.own_calls();
  try {
    const SizeQuery size(size_of_log, handle);
    if (size.status() != 0 || size.value() == 0) return {};
    std::string log(Count({size.value()}, "the log's size").allocatable(), '\0');
    return call(copy_log, handle, log.data()) == 0 ? make_str(log.c_str()) : Ref();
  } catch (const MissingFunction&) {
    PyErr_Clear();
    return {};
  }
}

// For a function whose status is its value.
inline Ref status_as(const Codec& codec, int status) {
  const int64_t own = kModule.swap_success(status);
  return decode_scalar(codec, &own);
}

// Asks the library for a status's text.
template <auto& Table, typename Status>
const char* status_text(Entry<Table, const char*(Status)> entry, int status) {
  const OwnCalls own = entry.own_calls();
  return call<Gil::Keep>(entry, static_cast<Status>(status));
}

template <auto& Table, typename Status, int... Successes>
const char* status_text(Entry<Table, Status(Status, const char**), Successes...> entry,
                        int status) {
  const OwnCalls own = entry.own_calls();
  const char* text = nullptr;
  call<Gil::Keep>(entry, static_cast<Status>(status), &text);
  return text;
}

}  // namespace bindings
