#include "plan/shapes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

bool has_phrase(std::string_view doc, std::initializer_list<std::string_view> phrases) {
  const std::string text = " " + join(words(doc), " ") + " ";
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return contains(text, " " + std::string(phrase) + " ");
  });
}

ParameterDoc doc_of(const Function& function, size_t index) {
  const auto found = function.doc.parameters.find(function.parameters[index].name);
  return found != function.doc.parameters.end() ? found->second : ParameterDoc{};
}

bool says_array(std::string_view doc) {
  return has_phrase(doc.substr(0, doc.find(". ")),
                    {"array of", "list of", "array containing", "array to", "arrays of"});
}

bool is_count(const Context& context, const Parameter& parameter) {
  return context.is_integer(parameter.type) && names_a_count(parameter.name);
}

bool points_at_count(const Context& context, const Parameter& parameter) {
  const Type& type = parameter.type;
  return type.is(Kind::Pointer) && !type.target().is_const && context.is_integer(type.target()) &&
         !context.is_char(type.target()) && names_a_count(parameter.name);
}

// Looks at one pointer parameter.
class PointerShape {
 public:
  PointerShape(const Context& context, const Function& function, size_t index)
      : context_(context),
        function_(function),
        index_(index),
        parameter_(function.parameters[index]),
        target_(parameter_.type.target()),
        doc_(doc_of(function, index)) {}

  [[nodiscard]] ParameterRule untyped() const {
    if (ParameterRule buffer = sized_by_sibling(); buffer.role != Role::Undecided) return buffer;
    if (!target_.is_const && (named_as_output() || (doc_says_output() && size_after().empty() &&
                                                    has_verb({"get", "export", "query"})))) {
      return {};
    }
    return {.role = Role::Address, .count = size_after()};
  }

  [[nodiscard]] ParameterRule text() const {
    if (size_after().empty()) return {.role = Role::Text};
    return {.role = Role::Address, .count = size_after()};
  }

  [[nodiscard]] ParameterRule typed() const {
    if (target_.name == "char") return characters();
    if (!context_.is_value(target_)) return {};
    if (parameter_.type.length != 0) return many(std::to_string(parameter_.type.length));
    const std::string count = adjacent_count(context_, function_, index_);
    const bool is_many = suggests_many(parameter_.name, doc_.text);
    if (points_at_count(context_, parameter_) && counts_an_array()) return {.role = Role::InOut};
    if (is_many && !count.empty() && !points_at_count(context_, parameter_)) return many(count);
    const bool may_be_many = says_array(doc_.text) || (is_many && has_other_count()) ||
                             (!count.empty() && target_.is_const);
    if (may_be_many && !points_at_count(context_, parameter_)) return {};
    if (target_.is_const) return {.role = is_struct() ? Role::StructPointer : Role::Undecided};
    const Role role = single_writable();
    return {.role = role, .diagnostic = role == Role::Result && explains_failure()};
  }

 private:
  [[nodiscard]] bool has_verb(std::initializer_list<std::string_view> verbs) const {
    std::string name = function_.name;
    std::ranges::replace_if(
        name, [](char each) { return each >= '0' && each <= '9'; }, '_');
    return has_word(name, verbs);
  }
  [[nodiscard]] bool is_struct() const { return context_.category(target_) == Category::Struct; }
  [[nodiscard]] bool named_as_output() const { return has_word(parameter_.name, {"out", "ret"}); }

  [[nodiscard]] bool doc_says_both_ways() const {
    const std::string text = join(words(doc_.text), " ");
    return doc_.direction.size() > std::string_view("out").size() || contains(text, "in out") ||
           contains(text, "inout") || contains(text, "on input") || contains(text, "input output");
  }

  [[nodiscard]] bool doc_says_output() const {
    return doc_.direction == "out" ||
           has_word(doc_.text, {"return", "returns", "returned", "output", "out"}) ||
           has_phrase(doc_.text, {"placed in here", "stored here", "written here"});
  }

  [[nodiscard]] bool explains_failure() const {
    return has_phrase(doc_.text, {"on failure", "on error", "error message"});
  }

  // A call that starts work in a stream reads its struct: the work has no results yet. Beside a
  // count, the struct may be the first of an array.
  [[nodiscard]] bool describes_work() const {
    return is_struct() && has_verb({"async", "begin"}) && !has_other_count() &&
           !suggests_many(parameter_.name, doc_.text);
  }

  [[nodiscard]] bool is_output() const {
    return !target_.is_const && (named_as_output() || doc_says_output());
  }

  [[nodiscard]] bool has_other_count() const {
    return std::ranges::any_of(function_.parameters, [&](const Parameter& other) {
      return is_count(context_, other) || points_at_count(context_, other);
    });
  }

  // Whether an array that the library fills takes its capacity from this parameter.
  [[nodiscard]] bool counts_an_array() const {
    for (size_t other = 0; other < index_; ++other) {
      const Parameter& array = function_.parameters[other];
      if (context_.category(array.type) != Category::Pointer || points_at_count(context_, array)) {
        continue;
      }
      const ParameterRule rule = PointerShape(context_, function_, other).typed();
      if (rule.role == Role::ArrayResult && rule.count == parameter_.name) return true;
    }
    return false;
  }

  [[nodiscard]] std::string size_after() const {
    if (index_ + 1 == function_.parameters.size()) return "";
    const Parameter& next = function_.parameters[index_ + 1];
    const bool is_size = is_any_of(join(words(next.name), ""),
                                   {"size", "len", "length", "count", "bytesize", "numbytes"});
    return is_size && context_.is_integer(next.type) ? next.name : "";
  }

  // A buffer whose size another function tells: fooGetLog(foo, log) and fooGetLogSize(foo, &size).
  [[nodiscard]] ParameterRule sized_by_sibling() const {
    const Function* sibling = context_.model.find_function(function_.name + "Size");
    if (sibling == nullptr || target_.is_const || index_ + 1 != function_.parameters.size() ||
        sibling->parameters.size() != function_.parameters.size()) {
      return {};
    }
    return {.role = Role::OutputBuffer, .size_function = sibling->name};
  }

  [[nodiscard]] ParameterRule characters() const {
    if (size_after().empty() || !is_output()) return sized_by_sibling();
    return {.role = Role::TextResult, .count = size_after()};
  }

  [[nodiscard]] ParameterRule many(const std::string& count) const {
    const bool count_is_pointer = std::ranges::any_of(function_.parameters, [&](const auto& other) {
      return other.name == count && other.type.is(Kind::Pointer);
    });
    const bool asks = has_verb({"get", "enumerate", "query"});
    if (target_.is(Kind::Pointer) && context_.category(target_) == Category::Pointer) return {};
    if (doc_says_both_ways()) return {};
    if (is_output() || (!target_.is_const && asks && count_is_pointer)) {
      return {.role = Role::ArrayResult, .count = count};
    }
    // An array of const pointers is an input even where the array itself lacks the const.
    const bool is_input = target_.is_const || context_.category(target_) == Category::Text || !asks;
    if (!is_input || count_is_pointer) return {};
    return {.role = Role::Array, .count = count};
  }

  [[nodiscard]] Role single_writable() const {
    if (doc_says_both_ways()) return is_struct() ? Role::StructPointer : Role::Undecided;
    if (is_output()) return Role::Result;
    if (doc_.direction == "in") return is_struct() ? Role::StructPointer : Role::Undecided;
    if (is_struct() && has_verb({"set"})) return Role::StructPointer;
    const bool asks = has_verb({"get", "query", "is", "can"});
    const bool makes = has_verb(
        {"create", "alloc", "malloc", "add", "import", "export", "open", "register", "load"});
    if (makes && index_ == 0) return Role::Result;
    if (!asks && !makes && describes_work()) return Role::StructPointer;
    if (!is_struct()) return asks ? Role::Result : Role::Undecided;
    // A struct that a getter takes beside another writable pointer may be its question.
    const auto writable = std::ranges::count_if(function_.parameters, [](const Parameter& other) {
      return other.type.is(Kind::Pointer) && !other.type.target().is_const;
    });
    return asks && writable == 1 ? Role::Result : Role::Undecided;
  }

  const Context& context_;
  const Function& function_;
  size_t index_;
  const Parameter& parameter_;
  const Type& target_;
  ParameterDoc doc_;
};

}  // namespace

bool names_a_count(std::string_view name) {
  return name == "len" || has_word(name, {"num", "nb", "count"});
}

bool suggests_many(std::string_view name, std::string_view doc) {
  std::vector<std::string> parts = words(name);
  std::erase(parts, "out");
  if (parts.empty() || says_array(doc)) return says_array(doc);
  const std::string& last = parts.back();
  // CUDA has arrays of its own: "pArray" and "levelArray" are one handle each.
  if (last == "array") return has_word(name, {"param", "params", "sem", "sems"});
  if (is_any_of(last, {"list", "arr"})) return true;
  return last.ends_with('s') && !last.ends_with("ss") &&
         !is_any_of(last, {"params", "flags", "status", "props", "args", "bytes", "ms"});
}

std::string adjacent_count(const Context& context, const Function& function, size_t index) {
  const std::vector<Parameter>& parameters = function.parameters;
  const auto in_run = [&](size_t other) {
    return context.category(parameters[other].type) == Category::Pointer &&
           !points_at_count(context, parameters[other]);
  };
  size_t after = index + 1;
  while (after < parameters.size() && in_run(after)) ++after;
  if (after < parameters.size() &&
      (is_count(context, parameters[after]) || points_at_count(context, parameters[after]))) {
    return parameters[after].name;
  }
  size_t first = index;
  while (first > 0 && in_run(first - 1)) --first;
  if (first == 0 || !is_count(context, parameters[first - 1])) return "";
  // A count between two runs belongs to the one before it.
  const bool is_taken =
      first > 1 && in_run(first - 2) &&
      (parameters[first - 2].type.target().is_const ||
       suggests_many(parameters[first - 2].name, doc_of(function, first - 2).text));
  return is_taken ? "" : parameters[first - 1].name;
}

ParameterRule rule_by_shape(const Context& context, const Function& function, size_t index) {
  const Type& type = function.parameters[index].type;
  switch (context.category(type)) {
    case Category::Number: return {.role = Role::Number};
    case Category::Enum: return {.role = Role::Enum};
    case Category::Cell: return {.role = Role::Handle};
    case Category::Struct: return {.role = Role::Struct};
    case Category::Address: return PointerShape(context, function, index).untyped();
    case Category::Text: return PointerShape(context, function, index).text();
    case Category::Pointer: return PointerShape(context, function, index).typed();
    default: return {};
  }
}

}  // namespace bindgen
