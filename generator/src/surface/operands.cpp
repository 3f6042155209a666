// The steps of tensors and scalars, and the formulas that they stand on.

#include <algorithm>

#include "surface/part_planner.hpp"

namespace bindgen::surface {

namespace {

bool has(const api::Count& formula, api::Term::Kind kind) {
  return std::ranges::count(formula, kind, &api::Term::kind) != 0;
}

Code passed_on(const api::Parameter& parameter) {
  const auto* supplied = parameter.as<shape::Supplied>();
  if (supplied == nullptr) return parameter.name + "_.get()";
  if (parameter.element) return parameter.name + "_.place()";
  return supplied->value ? std::to_string(*supplied->value) : supplied->size_of + "_.size()";
}

}  // namespace

Code Wrapper::expression(const api::Count& formula) const {
  using enum api::Term::Kind;
  Code code;
  for (const auto& [kind, text] : formula) {
    switch (kind) {
      case Parameter: code += "Extent::with_sign(" + text + "_.get())"; break;
      case Integer: code += "Extent{" + text + "}"; break;
      case Operator:
        code += text.ends_with('(') || contains("),", text) ? text : " " + text + " ";
        break;
      case Call: code += "questions.ask(fn_" + text; break;
      case Answer: code += "Answer{}"; break;
      case Unused: code += "Unused{}"; break;
      case Argument: code += passed_on(c.parameter(text)); break;
      case Note:
        code += "kept_until_" +
                std::ranges::find(view.context.rules.notes, text, &NoteRule::name)->until +
                ".noted(" + std::to_string(identity_of(text)) + ", ";
    }
    if (text == ",") code += " ";
  }
  return code;
}

Code Wrapper::evaluate(const api::Count& formula) {
  using enum api::Term::Kind;
  if (has(formula, Argument))
    throw Error(c.declaration->location, "only the 'count' of a tensor can pass on '...'");
  Code code = expression(formula);
  if (!has(formula, Call) && !has(formula, Note)) return code;
  for (const Step& step : questions) {
    if (const auto& known = std::get<Convert>(step); known.arguments[0] == code)
      return known.variable;
  }
  std::string variable = "asked" + std::to_string(questions.size() + 1);
  questions.emplace_back(Convert{"const Extent", variable, {code}});
  return variable;
}

Code PartPlanner::operand_use(const shape::Operand& operand) {
  const auto chosen = [&](const api::ElementChoice& choice) {
    return "element_for(elements_" + choice.table + ", " + wrapper_.evaluate(choice.formula) + ")";
  };
  Code element = operand.typed_by ? chosen(*operand.typed_by)
                                  : "{TypeCode{" + std::to_string(operand.element.code) + "}, " +
                                        std::to_string(operand.element.bits) + "}";
  if (operand.complex_with)
    element = "complex_like(" + element + ", " + chosen(*operand.complex_with) + ")";
  const Code on_device = operand.on_device.empty()
                             ? flag(!operand.is_scalar)
                             : "bool(" + wrapper_.evaluate(operand.on_device) + ")";
  return options({{"element", element},
                  {"stride", wrapper_.evaluate(operand.stride)},
                  {"batch_stride", wrapper_.evaluate(operand.batch_stride)},
                  {"on_device", on_device},
                  {"is_written", flag(c_.is_written)},
                  {"is_optional", flag(c_.optional)},
                  {"is_table", flag(operand.is_table)}});
}

void PartPlanner::add(const shape::Operand& operand) {
  view_.plan.uses_driver = true;
  const bool is_scalar = operand.is_scalar;
  const int code = operand.element.code;
  const std::string number = operand.typed_by || code == api::Element::kComplex ? "complex"
                             : code <= api::Element::kUnsigned                  ? "Integer"
                                                                                : "float";
  std::string accepts = !is_scalar                ? "Tensor | Address"
                        : c_.extent.count.empty() ? number
                                                  : "Sequence[" + number + "]";
  if (is_scalar && !operand.on_device.empty()) accepts += " | Tensor";
  if (is_scalar && c_.optional) accepts += " | None";
  std::vector<Code> arguments{take({}, accepts), "args", operand_use(operand)};
  const api::Count& count = c_.extent.count;
  const Code text = "\"" + join(split(operand.count_text, '\n'), " ") + "\"";
  if (!is_scalar && has(count, Term::Kind::Argument)) {
    const Code ask =
        "[&] { Questions questions(args); return " + wrapper_.expression(count) + "; }";
    blame(c_, part_.inspect);
    part_.inspect.emplace_back(Invoke{own_, "require_answer_of", {ask, text}});
  } else if (!count.empty()) {
    arguments.push_back("Count(" + wrapper_.evaluate(count) + ", " + text + ")");
  }
  convert(is_scalar ? "const ScalarOperand" : "const TensorOperand", arguments);
  if (c_.direction == Direction::InOut) give("Any");
}

}  // namespace bindgen::surface
