// One call of a wrapper: it takes the arguments from here, and answers as its module does.
#pragma once

#include <array>

#include "calls/module.hpp"

namespace bindings {

class Arguments : public Borrower {
 public:
  Arguments(const Function& function, PyObject* const* values)
      : Borrower(function.surface->checks),
        surface_(*function.surface),
        function_(function),
        values_(values) {
    if (surface_.log != nullptr) log_mark_ = surface_.log->mark();
  }

  // The one that was taken last is remembered, so that an error can name it.
  PyObject* operator[](int position) { return values_[argument = position]; }
  // For those that may be left out.
  PyObject* or_none(int position) {
    return (*this)[position] != nullptr ? values_[position] : Py_None;
  }
  PyObject* or_zero(int position) {
    return (*this)[position] != nullptr ? values_[position] : zero();
  }
  // For a step that takes no argument, but fails because of one.
  void blame(int position) { argument = position; }

  // The code of a status that is a struct. Its detail counts only where the code is `when`.
  template <typename Status, typename Code, typename Second>
  int split(const Status& status, Code Status::*code, Second Status::*detail, int when) {
    if (static_cast<int>(status.*code) == when) detail_ = static_cast<int>(status.*detail);
    return static_cast<int>(status.*code);
  }

  // Each role gives one result. On failure, only a diagnostic has a value.
  template <typename... Roles>
  [[nodiscard]] [[gnu::always_inline]] Ref answer(int status, const Roles&... roles) const {
    constexpr size_t kCount = sizeof...(Roles);
    if (status != 0) [[unlikely]] {
      if constexpr ((kIsDiagnostic<Roles> || ...)) {
        std::array<Ref, kCount> results{(kIsDiagnostic<Roles> ? roles.python() : Ref())...};
        return fail(status, results, std::array{name_of(roles)...}.data());
      } else {
        return fail(status, kCount);
      }
    }
    if constexpr (kCount <= 1) {
      return succeed(roles.python()...);
    } else {
      std::array<Ref, kCount> results{roles.python()...};
      return succeed(results);
    }
  }

  // The body of a checker: it returns 0 for success and for `excused`, and raises for the rest.
  [[nodiscard]] Ref check_status(PyObject* status, int excused) const;
  // For a call that would have had so many results.
  [[nodiscard]] Ref fail(int status, size_t results) const;
  [[nodiscard]] Ref fail_with_log(int status, const Ref& log) const;

 private:
  template <typename Role>
  static constexpr bool kIsDiagnostic = requires(const Role& role) {
    role.diagnostic_name;
  };

  template <typename Role>
  static const char* name_of(const Role& role) {
    if constexpr (kIsDiagnostic<Role>) return role.diagnostic_name;
    return nullptr;
  }

  static PyObject* zero();
  [[nodiscard]] Ref raise(int status, Ref log, Ref results) const;
  [[nodiscard]] Ref succeed() const;
  [[nodiscard]] [[gnu::always_inline]] Ref succeed(Ref result) const {
    return surface_.errors != nullptr ? std::move(result) : pair_with(std::move(result));
  }
  static Ref pair_with(Ref result);
  [[nodiscard]] Ref succeed(std::span<Ref> results) const;
  [[nodiscard]] Ref fail(int status, std::span<Ref> results, const char* const* names) const;

  const Surface& surface_;
  const Function& function_;
  PyObject* const* values_;
  std::optional<int> detail_;
  uint64_t log_mark_;  // Set only where there is a log.
};

// The results of a function that has no status.
template <typename First, typename... Others>
Ref bare_answer(const First& first, const Others&... others) {
  if constexpr (sizeof...(Others) == 0) return first.python();
  return Ref::own(
      PyTuple_Pack(1 + sizeof...(Others), first.python().get(), others.python().get()...));
}

}  // namespace bindings
