#include "api/inference/shapes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen::api {
namespace {

using Kind = Type::Kind;

bool is_among(const std::string& word, const Wording::Words& choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool ends_in(const std::string& name, const Wording::Words& choices) {
  const std::vector<std::string> parts = words(name);
  return !parts.empty() && is_among(parts.back(), choices);
}

ParameterDoc doc_of(const bindgen::Function& function, size_t index) {
  const auto found = function.doc.parameters.find(function.parameters[index].name);
  if (found == function.doc.parameters.end()) return {};
  return {found->second.direction, unmarked(found->second.text)};
}

bool says_array(const Wording& wording, std::string_view doc) {
  return has_phrase(doc.substr(0, doc.find(". ")), wording.array_phrases);
}

bool is_count(const Context& context, const bindgen::Parameter& parameter) {
  return context.is_integer(parameter.type) && names_a_count(context.rules.wording, parameter.name);
}

bool points_at_count(const Context& context, const bindgen::Parameter& parameter) {
  const Type& type = parameter.type;
  return type.is(Kind::Pointer) && !type.target().is_const && context.is_integer(type.target()) &&
         !context.is_char(type.target()) && names_a_count(context.rules.wording, parameter.name);
}

// Such as a logger for the whole process.
bool sets_only_callbacks(const Context& context, const bindgen::Function& function) {
  return has_phrase(function.name, context.rules.wording.installing_verbs) &&
         std::ranges::all_of(function.parameters, [&](const bindgen::Parameter& each) {
           if (!context.is_function_pointer(each.type)) return false;
           const Type signature = context.model.resolve(context.model.resolve(each.type).target());
           return context.category(signature.target()) <= Category::Enum;
         });
}

// Looks at one pointer parameter.
class PointerShape {
 public:
  PointerShape(const Context& context, const bindgen::Function& function, size_t index)
      : context_(context),
        wording_(context.rules.wording),
        function_(function),
        index_(index),
        parameter_(function.parameters[index]),
        target_(parameter_.type.target()),
        doc_(doc_of(function, index)) {}

  [[nodiscard]] ParameterRule untyped() const {
    if (ParameterRule buffer = sized_by_sibling(); buffer.role != Role::Undecided) return buffer;
    if (!target_.is_const && (named_as_output() || (doc_says_output() && size_after().empty() &&
                                                    has_verb(wording_.exporting_verbs)))) {
      return {};
    }
    return {.role = Role::Address, .count = counts_elements() ? "" : size_after()};
  }

  [[nodiscard]] ParameterRule text() const {
    if (size_after().empty()) return {.role = Role::Text};
    return {.role = Role::Address, .count = size_after()};
  }

  [[nodiscard]] ParameterRule typed() const {
    if (target_.name == "char") return characters();
    if (context_.is_wide_text(parameter_.type) && size_after().empty()) return {.role = Role::Text};
    if (!context_.is_value(target_)) return {};
    if (holds_numbers() && has_phrase(doc_.text, wording_.device_phrases) &&
        (!is_a_measure() || is_named_for_the_device()))
      return {};
    if (is_output() && may_be_left_on_the_device()) return {};
    if (parameter_.type.length != 0) return many(std::to_string(parameter_.type.length));
    const std::string count = adjacent_count(context_, function_, index_);
    const bool is_many = suggests_many(wording_, parameter_.name, doc_.text);
    if (points_at_count(context_, parameter_) && counts_an_array()) return {.role = Role::InOut};
    if (is_many && !count.empty() && !points_at_count(context_, parameter_)) return many(count);
    const bool may_be_many = says_array(wording_, doc_.text) || (is_many && has_other_count()) ||
                             (!count.empty() && target_.is_const);
    if (may_be_many && !points_at_count(context_, parameter_)) return {};
    if (parameter_.type.was_array || (holds_numbers() && is_struct() && doc_.text.empty()))
      return {};
    if (target_.is_const) return {.role = is_struct() ? Role::StructPointer : Role::Undecided};
    const Role role = single_writable();
    if (role == Role::Result && (!is_one_value() || may_be_left_on_the_device())) return {};
    return {.role = role, .diagnostic = role == Role::Result && explains_failure()};
  }

  // What speaks for a role that has a count, or in which the library writes to memory of ours.
  [[nodiscard]] std::string evidence_for(const ParameterRule& rule) const {
    if (!rule.size_function.empty()) return rule.size_function + " tells its size";
    if (rule.role == Role::InOut) return "it counts an array that the library fills";
    if (rule.role == Role::Array)
      return rule.count + " items on the host" + (doc_.text.empty() ? "" : ": " + doc_.text);
    if (rule.role == Role::Address && !rule.count.empty())
      return rule.count + " is its size in bytes";
    if (rule.role == Role::Address && !size_after().empty())
      return "its size is not checked, since " + size_after() + " may count elements";
    if (is_given(info_of(rule.role).direction)) return "";
    const std::string extent = rule.count.empty() ? "one value" : "room for " + rule.count;
    if (named_as_output()) return extent + ", named as an output";
    if (doc_says_output()) return extent + ", described as an output: " + doc_.text;
    return extent + ", by the function's verb" + (doc_.text.empty() ? "" : ": " + doc_.text);
  }

 private:
  [[nodiscard]] bool has_verb(const Wording::Words& verbs) const {
    std::string name = function_.name;
    std::ranges::replace_if(
        name, [](char each) { return each >= '0' && each <= '9'; }, '_');
    return has_phrase(name, verbs);
  }
  [[nodiscard]] bool is_struct() const { return context_.category(target_) == Category::Struct; }
  [[nodiscard]] const std::vector<bindgen::Field>& fields() const {
    return context_.model.records.at(context_.model.resolve(target_).name).fields;
  }

  // Numbers, and structs of floats such as a complex number, may well be on the device.
  [[nodiscard]] bool holds_numbers() const {
    if (!is_struct()) return context_.category(target_) == Category::Number;
    return std::ranges::all_of(fields(), [&](const bindgen::Field& field) {
      return context_.model.resolve(field.type).is(Kind::Floating);
    });
  }

  // No handle and no pointer.
  [[nodiscard]] bool holds_data() const {
    return !context_.model.resolve(target_).is(Kind::Pointer);
  }

  // Any parameter of the function. An integer typedef, like CUdeviceptr, may be an address.
  [[nodiscard]] bool is_device_memory(size_t index) const {
    const bindgen::Parameter& other = function_.parameters[index];
    if (!has_phrase(other.name + " " + doc_of(function_, index).text, wording_.device_phrases))
      return false;
    switch (context_.category(other.type)) {
      case Category::Address: return true;
      case Category::Cell: return context_.is_integer(other.type);
      case Category::Pointer: {
        const PointerShape shape(context_, function_, index);
        return shape.holds_data()
                   ? !shape.is_a_measure()
                   : shape.is_table_on_the_device() && shape.is_described_as_memory();
      }
      default: return false;
    }
  }

  // A function that takes device memory leaves its answers there, or writes them after it returns.
  // Only one size, or one answer of a getter, is on the host.
  [[nodiscard]] bool may_be_left_on_the_device() const {
    const bool may_be_several =
        holds_numbers() && (is_named_for_the_device() || is_described_as_memory());
    if (!holds_data() || (!may_be_several && (is_a_measure() || has_verb(wording_.asking_verbs))))
      return false;
    for (size_t index = 0; index < function_.parameters.size(); ++index) {
      if (is_device_memory(index)) return true;
    }
    return false;
  }

  // Its name says that it is a count or a size.
  [[nodiscard]] bool is_a_measure() const {
    return context_.is_integer(target_) && (names_a_count(wording_, parameter_.name) ||
                                            has_phrase(parameter_.name, wording_.size_names));
  }

  [[nodiscard]] bool could_count(const bindgen::Parameter& other) const {
    if (&other == &parameter_) return false;
    if (points_at_count(context_, other)) return true;
    return context_.category(other.type) == Category::Number && context_.is_integer(other.type) &&
           !ends_in(other.name, wording_.uncounting_words);
  }

  [[nodiscard]] bool is_described_as_memory() const {
    constexpr size_t kOpening = 4;
    std::vector<std::string> opening = words(doc_.text);
    opening.resize(std::min(opening.size(), kOpening));
    return std::ranges::any_of(
        opening, [&](const std::string& word) { return is_among(word, wording_.memory_words); });
  }

  // CUDA's own arrays are handles.
  [[nodiscard]] bool is_named_as_memory() const {
    return holds_data() && (ends_in(parameter_.name, wording_.memory_words) ||
                            (has_phrase(parameter_.name, wording_.list_words) && !is_a_measure()));
  }

  // Such a struct may well carry the question too.
  [[nodiscard]] bool holds_pointer() const {
    return is_struct() && std::ranges::any_of(fields(), [](const bindgen::Field& field) {
             return field.type.is(Kind::Pointer);
           });
  }

  // One `fooStats* stats` is plural too.
  [[nodiscard]] bool is_named_after_its_struct() const {
    return is_struct() && ends_in(parameter_.name, words(target_.name));
  }

  [[nodiscard]] bool is_named_as_one_number() const {
    return doc_.text.empty() && holds_numbers() && ends_in(parameter_.name, wording_.scalar_words);
  }

  // The function that sets what this one gets takes one such value.
  [[nodiscard]] bool has_setter() const {
    const bindgen::Function* setter = context_.model.find_function(
        replace_all(replace_all(function_.name, "Get", "Set"), "_get", "_set"));
    return setter != nullptr && setter->parameters.size() == function_.parameters.size() &&
           setter->parameters[index_].type.name == target_.name;
  }

  // Bytes and letters come in runs, and a shape or a colour is several numbers under a name in the
  // singular.
  [[nodiscard]] bool may_be_one_number() const {
    if (parameter_.type.is(Kind::Pointer) && parameter_.type.target().name == "wchar_t")
      return false;
    if (has_setter() || is_a_measure() || target_.is(Kind::Bool)) return true;
    const bool is_byte = context_.is_integer(target_) && target_.size == 1;
    if (is_byte && doc_.text.empty()) return false;
    if (is_byte || has_phrase(parameter_.name, wording_.tuple_words))
      return ends_in(parameter_.name, wording_.scalar_words);
    return !doc_.text.empty() || has_phrase(parameter_.name, wording_.scalar_words) ||
           (named_as_output() && words(parameter_.name).size() > 1);
  }

  [[nodiscard]] bool is_named_for_the_device() const {
    const std::vector<std::string> parts = words(parameter_.name);
    return parts.size() > 1 && is_any_of(parts[0], {"d", "dev", "device"});
  }

  // Among numbers, `device_list` is rather a list of devices.
  [[nodiscard]] bool is_table_on_the_device() const {
    return context_.category(target_) == Category::Address &&
           (has_phrase(doc_.text, wording_.device_phrases) || is_named_for_the_device());
  }

  // Beside a data type, only a name that says so is a number of bytes.
  [[nodiscard]] bool counts_elements() const {
    return !has_phrase(size_after(), {"bytes", "bytesize", "size"}) &&
           std::ranges::any_of(function_.parameters, [&](const bindgen::Parameter& other) {
             return context_.category(other.type) == Category::Enum &&
                    has_phrase(other.name + " " + other.type.name, wording_.type_words);
           });
  }

  // A result has room for one value, so that needs evidence: a description in the singular, or
  // nothing beside it that could be a count.
  [[nodiscard]] bool is_one_value() const {
    const bool is_documented = !doc_.text.empty();
    if (is_documented && is_a_measure()) return true;
    if (is_named_as_memory() || (!is_documented && holds_pointer())) return false;
    if (holds_numbers() && !is_struct() && !may_be_one_number()) return false;
    if (!is_a_measure() && !is_named_after_its_struct() && !is_named_as_one_number() &&
        suggests_many(wording_, parameter_.name, doc_.text))
      return false;
    if (holds_numbers() && is_described_as_memory()) return false;
    if (index_ == 0 && !holds_numbers() && has_verb(wording_.making_verbs)) return true;
    if (is_documented) return !holds_numbers() || !has_other_count();
    return std::ranges::none_of(
        function_.parameters, [&](const bindgen::Parameter& other) { return could_count(other); });
  }

  [[nodiscard]] bool named_as_output() const {
    return has_phrase(parameter_.name, wording_.output_words);
  }

  [[nodiscard]] bool doc_says_both_ways() const {
    return doc_.direction.size() > std::string_view("out").size() ||
           has_phrase(doc_.text, wording_.two_way_phrases);
  }

  [[nodiscard]] bool doc_says_output() const {
    return doc_.direction == "out" || has_phrase(doc_.text, wording_.output_phrases);
  }

  [[nodiscard]] bool explains_failure() const {
    return has_phrase(doc_.text, wording_.failure_phrases);
  }

  // A call that starts work in a stream reads its struct: the work has no results yet. Beside a
  // count, the struct may be the first of an array.
  [[nodiscard]] bool describes_work() const {
    return is_struct() && has_verb(wording_.starting_verbs) && !has_other_count() &&
           !suggests_many(wording_, parameter_.name, doc_.text);
  }

  [[nodiscard]] bool is_output() const {
    return !target_.is_const && (named_as_output() || doc_says_output());
  }

  [[nodiscard]] bool has_other_count() const {
    return std::ranges::any_of(function_.parameters, [&](const bindgen::Parameter& other) {
      return is_count(context_, other) || points_at_count(context_, other);
    });
  }

  // Whether an array that the library fills takes its capacity from this parameter.
  [[nodiscard]] bool counts_an_array() const {
    for (size_t other = 0; other < index_; ++other) {
      const bindgen::Parameter& array = function_.parameters[other];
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
    const bindgen::Parameter& next = function_.parameters[index_ + 1];
    const std::string name = join(words(next.name), "");
    std::string stem = join(words(parameter_.name), "");
    if (!name.starts_with(stem)) stem.clear();
    // As in `data, dataSize`. A name such as `widthInBytes` may measure only a part.
    const bool is_size = is_among(name, wording_.size_names) ||
                         is_among(name.substr(stem.size()), wording_.size_names);
    return is_size && context_.is_integer(next.type) ? next.name : "";
  }

  // A buffer whose size another function tells: fooGetLog(foo, log) and fooGetLogSize(foo, &size).
  [[nodiscard]] ParameterRule sized_by_sibling() const {
    const bindgen::Function* sibling = context_.model.find_function(function_.name + "Size");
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
    const bool asks = has_verb(wording_.listing_verbs);
    if (target_.is(Kind::Pointer) && context_.category(target_) == Category::Pointer) return {};
    if (doc_says_both_ways() || is_table_on_the_device()) return {};
    const bool may_be_on_device =
        holds_numbers() || context_.category(target_) == Category::Address;
    if (may_be_on_device && doc_.text.empty() && parameter_.type.length == 0) return {};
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
    if (is_struct() && has_verb(wording_.setting_verbs)) return Role::StructPointer;
    const bool asks = has_verb(wording_.asking_verbs);
    const bool makes = has_verb(wording_.making_verbs);
    if (makes && index_ == 0) return Role::Result;
    if (!asks && !makes && describes_work()) return Role::StructPointer;
    if (!is_struct()) return asks ? Role::Result : Role::Undecided;
    // A struct that a getter takes beside another writable pointer may be its question.
    const auto writable =
        std::ranges::count_if(function_.parameters, [](const bindgen::Parameter& other) {
          return other.type.is(Kind::Pointer) && !other.type.target().is_const;
        });
    return asks && writable == 1 ? Role::Result : Role::Undecided;
  }

  const Context& context_;
  const Wording& wording_;
  const bindgen::Function& function_;
  size_t index_;
  const bindgen::Parameter& parameter_;
  const Type& target_;
  ParameterDoc doc_;
};

}  // namespace

bool names_a_count(const Wording& wording, const std::string& name) {
  return is_among(join(words(name), " "), wording.count_names) ||
         has_phrase(name, wording.count_words);
}

bool suggests_many(const Wording& wording, std::string_view name, std::string_view doc) {
  std::vector<std::string> parts = words(name);
  std::erase(parts, "out");
  if (says_array(wording, doc)) return true;
  if (parts.empty()) return false;
  const std::string& last = parts.back();
  if (last == "array") return has_phrase(name, wording.listed_things);
  if (is_among(last, wording.list_words)) return true;
  return last.ends_with('s') && !last.ends_with("ss") && !is_among(last, wording.singular_words);
}

std::string adjacent_count(const Context& context, const bindgen::Function& function,
                           size_t index) {
  const std::vector<bindgen::Parameter>& parameters = function.parameters;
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
  // After two counts, it may hold their product.
  if (first > 1 && is_count(context, parameters[first - 2])) return "";
  // A count between two runs belongs to the one before it.
  const bool is_taken = first > 1 && in_run(first - 2) &&
                        (parameters[first - 2].type.target().is_const ||
                         suggests_many(context.rules.wording, parameters[first - 2].name,
                                       doc_of(function, first - 2).text));
  return is_taken ? "" : parameters[first - 1].name;
}

std::string count_pointer_before(const Context& context, const bindgen::Function& function,
                                 size_t index) {
  while (index > 0 && context.category(function.parameters[--index].type) == Category::Pointer) {
    if (points_at_count(context, function.parameters[index]))
      return function.parameters[index].name;
  }
  return "";
}

Guess guess_role(const Context& context, const bindgen::Function& function, size_t index) {
  const auto by_shape = [&](ParameterRule (PointerShape::*decide)() const) {
    const PointerShape shape(context, function, index);
    const ParameterRule rule = (shape.*decide)();
    return Guess{rule, shape.evidence_for(rule)};
  };
  switch (context.category(function.parameters[index].type)) {
    case Category::Number: return {{.role = Role::Number}};
    case Category::Enum: return {{.role = Role::Enum}};
    case Category::Cell:
      if (!sets_only_callbacks(context, function)) return {{.role = Role::Handle}};
      return {{.role = Role::Callback, .lifetime = "replaced"},
              "it lasts until the next such call, since the function takes no handle or user data"};
    case Category::Struct: return {{.role = Role::Struct}};
    case Category::Address: return by_shape(&PointerShape::untyped);
    case Category::Text: return by_shape(&PointerShape::text);
    case Category::Pointer: return by_shape(&PointerShape::typed);
    default: return {};
  }
}

}  // namespace bindgen::api
