#include "api/fields.hpp"

#include <algorithm>

#include "api/callbacks.hpp"
#include "api/counts.hpp"
#include "api/inference/shapes.hpp"
#include "api/parameters.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

using Kind = Type::Kind;

bool fits(const Context& context, FieldRole role, const Type& declared) {
  const Type type = context.model.resolve(declared);
  switch (role) {
    case FieldRole::Value:
      return context.is_value(declared) && context.category(declared) < Category::Address;
    case FieldRole::Address:
    case FieldRole::KernelArguments: return type.is(Kind::Pointer);
    case FieldRole::Bytes: return type.is(Kind::Array) || type.is(Kind::Record);
    case FieldRole::HexBytes:
    case FieldRole::Text: return type.is(Kind::Array);
    case FieldRole::TextPointer: return type.is(Kind::Pointer) && context.is_char(type.target());
    case FieldRole::Array: return type.is(Kind::Array) && context.is_value(type.target());
    case FieldRole::FilledList:
      if (context.category(declared) == Category::Address) return true;
      [[fallthrough]];
    case FieldRole::List:
    case FieldRole::LentList:
      return type.is(Kind::Pointer) && (context.is_value(type.target()) ||
                                        context.category(type.target()) == Category::Pointer);
    case FieldRole::Hidden: break;
  }
  return true;
}

class FieldPlanner {
 public:
  FieldPlanner(Context& context, const Record& record, const bindgen::Field& field)
      : context_(context), record_(record), field_(field) {
    rule_ = context.last_match(context.rules.fields, [&](const FieldRule& rule) {
      return rule.record.match(record.name) && rule.name.match(field.name) &&
             (!rule.type.is_given() ||
              rule.type.names_exactly(context.compact_spelling(field.type)));
    });
  }

  Field run() {
    Field plan{&field_, decide()};
    if (plan.role == FieldRole::List && (rule_ == nullptr || !rule_->role))
      plan.count = only_count();
    plan.initial = field_.initial;
    if (rule_ == nullptr) return plan;
    if (!rule_->count.empty()) plan.count = integer_field(rule_->count);
    if (!rule_->room.empty()) plan.room = integer_field(rule_->room);
    if (plan.count == nullptr &&
        (plan.role == FieldRole::LentList || plan.role == FieldRole::FilledList)) {
      fail("the role '" + std::string(name_of(plan.role)) + "' needs a 'count'");
    }
    refuse_idle_keys(plan.role);
    plan.setter = rule_->setter;
    plan.sets_count = rule_->sets_count;
    if (!rule_->initial.empty()) plan.initial = integer_value("initial", rule_->initial);
    plan.preset = integer_value("preset", rule_->preset);
    try {
      if (!rule_->when.empty()) plan.when = condition();
      if (!rule_->size.empty()) plan.reach = reach();
      if (!rule_->user_data.empty()) plan.callback = callback();
    } catch (const Misfit& misfit) {
      fail(record_.name + "." + field_.name + ": " + misfit.reason);
    }
    return plan;
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw Error(rule_->location, message);
  }

  // A key that cannot apply would look like a check that is in fact not made.
  void refuse_idle_keys(FieldRole role) const {
    using enum FieldRole;
    const auto require = [&](const char* key, bool is_given, bool applies) {
      if (!is_given || applies) return;
      fail(record_.name + "." + field_.name + " has the role '" + std::string(name_of(role)) +
           "', which takes no '" + key + "'");
    };
    const bool has_items = role != Value && role != Address && role != TextPointer &&
                           role != KernelArguments && role != Hidden;
    require("count", !rule_->count.empty(), has_items);
    require("sets_count", rule_->sets_count, role != LentList);
    require("setter", !rule_->setter.empty(), role == List);
    require("room", !rule_->room.empty(), role == FilledList);
    require("when", !rule_->when.empty(), role != Hidden);
    require("size", !rule_->size.empty(), role != Hidden && role != LentList);
    require("user_data", !rule_->user_data.empty(), role != Hidden);
  }

  // `path` may lead through nested structs, as in "extent.width".
  [[nodiscard]] Place locate(const std::string& path, bool is_pointer) const {
    Type type{.kind = Kind::Record, .name = record_.name};
    size_t offset = 0;
    for (const std::string& name : split(path, '.')) {
      static const std::vector<bindgen::Field> kNone;
      const auto& fields =
          type.is(Kind::Record) ? context_.model.records.at(type.name).fields : kNone;
      const auto found = std::ranges::find(fields, name, &bindgen::Field::name);
      if (found == fields.end() || found->bits != 0)
        throw Misfit{"there is no field '" + path + "'"};
      offset += found->offset;
      type = context_.model.resolve(found->type);
    }
    if (is_pointer ? !type.is(Kind::Pointer) : !type.is(Kind::Integer) && !type.is(Kind::Enum)) {
      throw Misfit{"'" + path + (is_pointer ? "' is no pointer" : "' is no integer")};
    }
    return {offset, type.size};
  }

  [[nodiscard]] Condition condition() const {
    const std::vector<std::string> parts = split(rule_->when, ' ');
    const auto value =
        parts.size() == 3 && parts[1] == "==" ? context_.find_integer(parts[2]) : std::nullopt;
    if (!value) throw Misfit{"'when' must be a field, ' == ' and an enumerator"};
    return {locate(parts[0], false), *value};
  }

  [[nodiscard]] Reach reach() const {
    const std::string name = field_.name + (rule_->pointer.empty() ? "" : "." + rule_->pointer);
    Reach reach{.name = name, .pointer = locate(name, true), .is_written = rule_->is_written};
    if (!rule_->element_of.empty()) reach.array = locate(rule_->element_of, true);
    reach.count = parse_arithmetic(context_, rule_->size, [&](const std::string& word) {
      if (word != "element" || !reach.array) reach.operands[word] = locate(word, false);
    });
    return reach;
  }

  [[nodiscard]] Callback callback() const {
    Callback callback = describe_callback(context_, field_.type);
    if (!callback.takes_user_data() || !field_.type.is(Kind::Typedef)) {
      throw Misfit{"it is no named callback that takes user data"};
    }
    std::ignore = locate(rule_->user_data, true);
    callback.user_data = rule_->user_data;
    return callback;
  }

  [[nodiscard]] const bindgen::Field* integer_field(const std::string& name) const {
    for (const bindgen::Field& field : record_.fields) {
      if (field.name == name && context_.is_integer(field.type) && field.bits == 0) return &field;
    }
    fail(record_.name + " has no integer field '" + name + "'");
  }

  [[nodiscard]] const bindgen::Field* only_count() const {
    std::vector<const bindgen::Field*> found;
    for (const bindgen::Field& field : record_.fields) {
      if (context_.is_integer(field.type) && field.bits == 0 &&
          names_a_count(context_.rules.wording, field.name)) {
        found.push_back(&field);
      }
    }
    return found.size() == 1 ? found.front() : nullptr;
  }

  std::optional<int64_t> integer_value(const std::string& key, const std::string& text) {
    if (text.empty() || (text == "0" && key == "initial")) return std::nullopt;
    if (field_.shares_storage)
      fail("'" + key + "' cannot apply to " + record_.name + "." + field_.name +
           ", which is in a union");
    if (field_.bits != 0 ||
        (!context_.is_integer(field_.type) && context_.category(field_.type) != Category::Enum)) {
      fail("'" + key + "' needs an integer field of whole bytes");
    }
    std::string stem = context_.typedef_name(record_.name);
    if (stem.ends_with("_t")) stem.resize(stem.size() - 2);
    const std::string name = replace_all(text, "{struct}", stem);
    if (const std::optional<int64_t> value = context_.find_integer(name)) return value;
    if (rule_->must_match || name == text) fail("there is no macro or enumerator '" + name + "'");
    report("there is no macro " + name + " to give its value, so it is zero",
           key + " = \"MACRO\"  # or leave this line out\n");
    return std::nullopt;
  }

  [[nodiscard]] std::optional<FieldRole> role_by_shape() const {
    const Type type = context_.model.resolve(field_.type);
    switch (context_.category(field_.type)) {
      case Category::Address:
      case Category::Text: return FieldRole::Address;
      case Category::Array:
        if (context_.is_char(type.target())) return FieldRole::Bytes;
        return context_.is_value(type.target()) ? FieldRole::Array : FieldRole::Bytes;
      case Category::Pointer:
        if (!context_.is_value(type.target()) || only_count() == nullptr ||
            !suggests_many(context_.rules.wording, field_.name, unmarked(whole_text(field_.doc)))) {
          return std::nullopt;
        }
        return FieldRole::List;
      default: return FieldRole::Value;
    }
  }

  FieldRole decide() {
    if (rule_ != nullptr && rule_->role) {
      if (fits(context_, *rule_->role, field_.type)) return *rule_->role;
      fail("the role '" + std::string(name_of(*rule_->role)) + "' does not fit " + record_.name +
           "'s field " + context_.model.spell(field_.type, field_.name));
    }
    if (const std::optional<FieldRole> role = role_by_shape()) return *role;
    report("nothing tells how many items this field points at, so it is a raw address",
           "role = \"address\"  # or \"list\", with the field that is its count\n");
    return FieldRole::Address;
  }

  void report(const std::string& problem, const std::string& last_line) {
    context_.undecided.push_back({field_.location, record_.name + "." + field_.name, problem,
                                  "[[field]]\nstruct = \"" + record_.name + "\"\nname = \"" +
                                      field_.name + "\"\n" + last_line});
  }

  Context& context_;
  const Record& record_;
  const bindgen::Field& field_;
  const FieldRule* rule_;
};

}  // namespace

std::vector<Field> plan_fields(Context& context, const Record& record) {
  std::vector<Field> plans;
  plans.reserve(record.fields.size());
  for (const bindgen::Field& field : record.fields) {
    plans.push_back(FieldPlanner(context, record, field).run());
  }
  return plans;
}

}  // namespace bindgen::api
