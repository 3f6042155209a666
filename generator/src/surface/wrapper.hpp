// A wrapper in the making. Each parameter's role adds its part, and functions.cpp joins the parts.
#pragma once

#include "surface/view.hpp"

namespace bindgen::surface {

namespace shape = api::shape;

inline bool keeps_gil(const api::Function& c) { return c.rule != nullptr && c.rule->keep_gil; }

// What one C parameter adds to its wrapper.
struct Part {
  Steps convert;  // In the order in which parameters depend on each other.
  Steps prepare;  // Once all are converted.
  Steps inspect;  // Last, since converting runs Python code that may change a struct.
  Code pass;      // What C gets.
  Steps write_back;
  Steps keep;
  Steps finish;
  std::vector<Code> results;
  Code condition;  // For the call.
  Code again;
};

// Decides which of a function's parameters are arguments in Python: arguments.cpp.
class Wrapper {
 public:
  Wrapper(View& view, const api::Function& c);

  View& view;
  const api::Function& c;
  Function plan;

  [[nodiscard]] const ArgumentRule& rule_of(const api::Parameter& parameter) const;
  // The list argument whose length the parameter is, if the binding supplies it.
  [[nodiscard]] const api::Parameter* measured_list(const api::Parameter& parameter) const;
  // Whether the parameter is a count that the binding supplies: a list's length, the room for one
  // that the library fills, or a number that a rule gives.
  [[nodiscard]] bool is_hidden_count(const api::Parameter& parameter) const;
  // Whether a buffer that the caller would give is a result.
  [[nodiscard]] bool is_fetched(const api::Parameter& parameter) const;
  // The place among the Python arguments of the first that goes to the parameter.
  [[nodiscard]] size_t position_of(const api::Parameter& parameter) const;
  // In Python, or empty where the argument is required.
  [[nodiscard]] std::string default_of(const api::Parameter& parameter) const;
  [[nodiscard]] Code argument_of(const api::Parameter& parameter) const;
  // The call of a function of the library. Where that returns a status, this is an int.
  [[nodiscard]] Code call_of(const api::Function& callee, std::vector<Code> arguments) const;
  // A formula as an Extent.
  [[nodiscard]] Code expression(const api::Count& formula) const;
  // The same, but one that asks the library becomes a variable in `questions`.
  [[nodiscard]] Code evaluate(const api::Count& formula);

  Steps questions;  // They come after the plain parameters, and before all others.

 private:
  [[nodiscard]] bool is_argument(const api::Parameter& parameter) const;

  std::vector<const ArgumentRule*> rules_;  // By parameter.
};

// What a function's `[[memory]]` rule adds to its wrapper.
struct MemorySteps {
  std::string stream;  // The parameter that is converted first,
  Steps before;        // and then these steps, before the other parameters.
  Steps after;         // The call.
  Steps last;          // Just before the call.
  Steps told;          // In place of `before`, where the library tells the stream.
};
MemorySteps plan_memory(Wrapper& wrapper);

// Adds the parameter's arguments and results to the plan. Call it in the order of C's parameters.
Part plan_part(Wrapper& wrapper, const api::Parameter& parameter);

}  // namespace bindgen::surface
