// What a wrapper does, in order. Each step is one statement on the support library's types.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace bindgen::surface {

using Code = std::string;  // A C++ expression.

// Declares a variable that converts in its constructor, and cleans up in its destructor.
struct Convert {
  std::string type;
  std::string variable;
  std::vector<Code> arguments;

  bool operator==(const Convert&) const = default;
};

// Calls a method of such a variable: before the call to fill it, or afterwards to finish. With no
// variable, it calls a function.
struct Invoke {
  std::string variable;
  std::string method;
  std::vector<Code> arguments;
  Code condition;

  bool operator==(const Invoke&) const = default;
};

// Calls the library, and declares `status`.
struct Call {
  Code expression;
  // Where that is no status: what the call is part of, and the status that follows.
  bool gives_status = true;
  Code status = "0";
  Code condition;  // Without it, the call counts as a success.
  Code again;      // The call is repeated while this holds.

  bool operator==(const Call&) const = default;
};

struct Return {
  std::string function;
  std::vector<Code> arguments;
  Code condition;

  bool operator==(const Return&) const = default;
};

using Step = std::variant<Convert, Invoke, Call, Return>;
using Steps = std::vector<Step>;

}  // namespace bindgen::surface
