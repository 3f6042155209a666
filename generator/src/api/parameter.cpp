#include "api/parameter.hpp"

#include <algorithm>

namespace bindgen::api {

bool Parameter::is_a(shape::Plain::Form form) const {
  const auto* plain = as<shape::Plain>();
  return plain != nullptr && plain->form == form;
}

bool Parameter::is_result() const {
  const auto* one = as<shape::One>(Direction::Out);
  return one != nullptr && one->form == shape::One::kCopy;
}

bool Parameter::is_address() const { return is<shape::Bytes>(Direction::In) && !is_undecided(); }

bool Parameter::is_undecided() const {
  const auto* bytes = as<shape::Bytes>();
  return bytes != nullptr && bytes->is_undecided;
}

bool Parameter::is_counted_by(const std::string& other) const {
  const Count& count = extent.count;
  return count.size() == 1 && count[0].kind == Term::Kind::Parameter && count[0].text == other;
}

std::vector<std::string> Parameter::taken_fields() const {
  if (const auto* one = as<shape::One>()) return one->takes;
  if (const auto* many = as<shape::Many>()) return many->takes;
  return {};
}

std::vector<std::string> Parameter::named_in_formulas() const {
  std::vector<Count> formulas{extent.count};
  if (const auto* operand = as<shape::Operand>()) {
    formulas.insert(formulas.end(), {operand->stride, operand->batch_stride, operand->on_device,
                                     operand->typed_by.value_or(ElementChoice{}).formula,
                                     operand->complex_with.value_or(ElementChoice{}).formula});
  }
  std::vector<std::string> names;
  for (const Count& formula : formulas) {
    for (const Term& term : formula) {
      if (term.kind == Term::Kind::Parameter) names.push_back(term.text);
    }
  }
  return names;
}

std::vector<std::string> Parameter::needs() const {
  std::vector<std::string> names = extent.size_query.value_or(SizeQuery{}).arguments;
  // A struct's count is checked when all is converted.
  if (!is<shape::Struct>()) std::ranges::copy(named_in_formulas(), std::back_inserter(names));
  if (const auto* typed = as<shape::Typed>()) names.insert(names.end(), {typed->key, typed->sizes});
  if (const auto* data = as<shape::UserData>()) names.push_back(data->callback);
  if (const auto* supplied = as<shape::Supplied>()) names.push_back(supplied->size_of);
  names.push_back(extent.told_by);
  if (lifetime && lifetime->until.empty()) names.push_back(lifetime->owner);
  std::erase(names, "");
  return names;
}

}  // namespace bindgen::api
