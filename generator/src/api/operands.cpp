#include "api/operands.hpp"

#include <algorithm>
#include <climits>

#include "api/counts.hpp"
#include "api/parameters.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

using enum Element::Code;

// The names are those of NumPy and torch.
Element element_named(const std::string& name) {
  static const std::map<std::string, Element> kElements{
      {"int8", {kInt, 8}},           {"int16", {kInt, 16}},         {"int32", {kInt, 32}},
      {"int64", {kInt, 64}},         {"uint8", {kUnsigned, 8}},     {"uint16", {kUnsigned, 16}},
      {"uint32", {kUnsigned, 32}},   {"uint64", {kUnsigned, 64}},   {"float16", {kFloat, 16}},
      {"float32", {kFloat, 32}},     {"float64", {kFloat, 64}},     {"bfloat16", {kBFloat, 16}},
      {"complex32", {kComplex, 32}}, {"complex64", {kComplex, 64}}, {"complex128", {kComplex, 128}},
      {"bool", {kBool, 8}},          {"float8_e4m3fn", {10, 8}},    {"float8_e5m2", {12, 8}},
      {"float8_e8m0fnu", {14, 8}}};
  if (const auto found = kElements.find(name); found != kElements.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(kElements.size());
  for (const auto& [each, element] : kElements) known.push_back(each);
  throw Misfit{"there is no element type '" + name + "'" + suggestion(name, known)};
}

// A struct of two like floats is a complex number.
Element element_of(const Model& model, const Type& declared) {
  const Type type = model.resolve(declared);
  const size_t bits = type.size * CHAR_BIT;
  if (type.is(Type::Kind::Floating)) return {kFloat, bits};
  if (type.is(Type::Kind::Bool)) return {kBool, bits};
  if (type.is(Type::Kind::Integer) || type.is(Type::Kind::Pointer))
    return {type.is_signed ? kInt : kUnsigned, bits};
  if (type.is(Type::Kind::Record)) {
    const std::vector<bindgen::Field>& fields = model.records.at(type.name).fields;
    const auto is_half = [&](const bindgen::Field& field) {
      return model.resolve(field.type).is(Type::Kind::Floating) && 2 * field.type.size == type.size;
    };
    if (fields.size() == 2 && std::ranges::all_of(fields, is_half)) return {kComplex, bits};
  }
  throw Misfit{"it points at no numbers; name their type as its 'element'"};
}

class OperandPlanner {
 public:
  OperandPlanner(const Context& context, const Api& api, const bindgen::Function& function,
                 const ParameterRule& rule, Parameter& plan)
      : context_(context), api_(api), function_(function), rule_(rule), plan_(plan) {}

  shape::Operand run() && {
    const Type pointer = context_.model.resolve(plan_.type);
    if (!pointer.is(Type::Kind::Pointer)) throw Misfit{"it is no pointer"};
    const Type target = context_.model.resolve(pointer.target());
    shape::Operand operand{.is_scalar = rule_.role == Role::Scalar,
                           .is_table = target.is(Type::Kind::Pointer)};
    if (!rule_.element.empty()) {
      operand.element = element_named(rule_.element);
    } else if (!target.is(Type::Kind::Void)) {
      operand.element = element_of(context_.model, target);
    } else {
      operand.typed_by = choice(rule_.typed_by);
      operand.complex_with = choice(rule_.complex_with);
      if (operand.is_scalar && !operand.typed_by)
        throw Misfit{"nothing tells its type; give it a 'typed_by' or an 'element'"};
    }
    if (operand.is_scalar && operand.is_table) throw Misfit{"it points at pointers"};
    const Formula count = formula(rule_.extent);
    plan_.extent.count = count.terms;
    operand.count_text = count.text;
    if (!operand.is_table) {
      operand.stride = if_it_fits(rule_.stride).terms;
      operand.batch_stride = if_it_fits(rule_.batch_stride).terms;
    }
    operand.on_device = formula(rule_.on_device).terms;
    plan_.is_written =
        rule_.access.empty() ? !target.is_const && !operand.is_table : rule_.access == "write";
    if (operand.is_scalar && plan_.is_written) plan_.direction = Direction::InOut;
    return operand;
  }

 private:
  [[nodiscard]] Formula formula(const Patterns& choices) const {
    return parse_formula(context_, function_, choices, plan_.name);
  }

  // A rule for many functions names what only some of them have.
  [[nodiscard]] Formula if_it_fits(const Patterns& choices) const {
    try {
      return formula(choices);
    } catch (const Misfit&) {
      if (rule_.must_match && rule_.function.names_exactly(function_.name)) throw;
      return {};
    }
  }

  [[nodiscard]] std::optional<ElementChoice> choice(const Patterns& choices) const {
    const Formula found = if_it_fits(choices);
    if (found.terms.empty()) return std::nullopt;
    const Type type = context_.category(found.type) == Category::Enum
                          ? found.type
                          : context_.find_type(rule_.type_enum).value_or(Type{});
    const std::string table = context_.model.resolve(type).name;
    if (std::ranges::count(api_.element_tables, table, &ElementTable::name) == 0)
      throw Misfit{"no [[element]] rule says which types '" + found.text + "' stands for"};
    return ElementChoice{found.terms, table};
  }

  const Context& context_;
  const Api& api_;
  const bindgen::Function& function_;
  const ParameterRule& rule_;
  Parameter& plan_;
};

void add_elements(const ElementRule& rule, const Enum& enumeration, ElementTable& table) {
  for (const auto& [members, name] : rule.types) {
    const Patterns patterns{expand_braces(members)};
    const size_t known = table.elements.size();
    for (const Enumerator& member : enumeration.enumerators) {
      // The first entry for a key counts, and so does the last rule.
      if (patterns.match(member.name))
        table.elements.emplace(table.elements.begin(), member.value, element_named(name));
    }
    if (rule.must_match && table.elements.size() == known)
      throw Misfit{rule.enumeration + " has no member '" + members + "'"};
  }
}

}  // namespace

std::vector<ElementTable> plan_element_tables(Context& context) {
  std::vector<ElementTable> tables;
  for (const ElementRule& rule : context.rules.elements) {
    const std::optional<Type> type = context.find_type(rule.enumeration);
    if (!type || context.category(*type) != Category::Enum) continue;
    context.note(rule);
    const std::string name = context.model.resolve(*type).name;
    const auto known = std::ranges::find(tables, name, &ElementTable::name);
    try {
      add_elements(rule, context.model.enums.at(name),
                   known != tables.end() ? *known : tables.emplace_back(ElementTable{name}));
    } catch (const Misfit& misfit) {
      throw Error(rule.location, misfit.reason);
    }
  }
  return tables;
}

shape::Operand plan_operand(const Context& context, const Api& api,
                            const bindgen::Function& function, const ParameterRule& rule,
                            Parameter& plan) {
  return OperandPlanner(context, api, function, rule, plan).run();
}

}  // namespace bindgen::api
