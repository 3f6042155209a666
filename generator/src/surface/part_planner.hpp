// Turns one parameter into steps, arguments and results, as the style has them.
#pragma once

#include "base/text.hpp"
#include "surface/wrapper.hpp"

namespace bindgen::surface {

class PartPlanner {
 public:
  PartPlanner(Wrapper& wrapper, const api::Parameter& parameter)
      : wrapper_(wrapper),
        view_(wrapper.view),
        c_(parameter),
        own_(variable_of(parameter.name)),
        codec_(view_.codec(parameter.element.value_or(parameter.type))),
        element_(view_.model.spell(without_const(parameter.element.value_or(parameter.type)))) {}

  Part run() &&;

 private:
  using CodecKind = Codec::Kind;
  using Term = api::Term;

  // Known only at run time, so that surfaces which differ in this alone share a wrapper.
  static constexpr const char* kChecks = "args.checks()";

  // One for each shape. It chooses among the methods below by the direction: roles.cpp.
  void add(const shape::Plain& plain);
  void add(const shape::Struct& value);
  void add(const shape::One& one);
  void add(const shape::Many& many);
  void add(const shape::Text& text);
  void add(const shape::Bytes& bytes);
  void add(const shape::KernelArguments& arguments);
  void add(const shape::Typed& typed);
  void add(const shape::Callback& callback);
  void add(const shape::UserData& data);
  void add(const shape::Supplied& supplied);

  void keep();
  void require_plain_alignment() const;
  void enumerator();
  void handle();
  [[nodiscard]] Code memory_use() const;
  void output_buffer(bool is_text);
  void struct_pointer();
  void reference();
  void by_value();
  void array(const shape::Many& many);
  void in_out();
  void result(const shape::One& one);
  void text_result(bool is_text);
  void array_result();
  void lent_array();
  void typed_result(const shape::Typed& typed, std::vector<Code> arguments);

  // Tensors and scalars: operands.cpp.
  void add(const shape::Operand& operand);
  [[nodiscard]] Code operand_use(const shape::Operand& operand);

  // How many items an array has: extents.cpp.
  [[nodiscard]] Code extent(const Term& term) const;
  [[nodiscard]] Code count() const;
  [[nodiscard]] std::optional<Code> room() const;
  [[nodiscard]] bool is_measured() const;
  void hidden_count();
  void told_count(const ArgumentRule& rule);
  void stop_unless(const Code& status);
  void ask_for_size();

  // Structs whose fields stand for arguments and results: record_roles.cpp.
  [[nodiscard]] const std::vector<Field>& fields() const;
  [[nodiscard]] const Field& field(const std::string& name) const;
  [[nodiscard]] Code index_of(const std::string& name) const;
  [[nodiscard]] bool needs_filling() const;
  void open_record();
  void fill_lists();
  void request(const shape::One& one);
  void batch();

  // The words that the roles below are written in.

  [[nodiscard]] std::string of(const std::string& type) const {
    return type + "<" + element_ + ">";
  }
  [[nodiscard]] bool is_record() const { return codec_.kind == CodecKind::Record; }
  [[nodiscard]] bool is_opaque() const;
  [[nodiscard]] bool is_strict() const { return view_.choices.buffers == Choices::Buffers::Strict; }
  [[nodiscard]] Code descriptor() const { return "class_" + codec_.name; }
  // The keys of its rule that are about Python, and so no part of the C API.
  [[nodiscard]] const ParameterRule& choices() const {
    static const ParameterRule kNone;
    return c_.source.rule != nullptr ? *c_.source.rule : kNone;
  }
  [[nodiscard]] Code size() const { return c_.name + "_size"; }
  [[nodiscard]] Code too_small() const { return std::to_string(view_.api.too_small.value_or(0)); }
  [[nodiscard]] const api::Parameter& other(const std::string& name) const {
    return wrapper_.c.parameter(name);
  }
  // Designated initializers, of those that are given.
  static Code options(std::initializer_list<std::pair<const char*, Code>> values) {
    Names given;
    for (const auto& [name, value] : values) {
      if (!value.empty()) given.push_back("." + std::string(name) + " = " + value);
    }
    return "{" + join(given, ", ") + "}";
  }
  static Code flag(bool is_set) { return is_set ? "true" : ""; }

  void convert(std::string type, std::vector<Code> arguments) {
    part_.convert.emplace_back(Convert{std::move(type), own_, std::move(arguments)});
  }
  void invoke(const std::string& variable, std::string method, std::vector<Code> arguments) {
    part_.convert.emplace_back(Invoke{variable, std::move(method), std::move(arguments)});
  }
  void blame(const api::Parameter& parameter, Steps& steps) const {
    steps.emplace_back(Invoke{"args", "blame", {std::to_string(wrapper_.position_of(parameter))}});
  }
  void inspect() {
    blame(c_, part_.inspect);
    part_.inspect.emplace_back(Invoke{own_, "inspect", {"args"}});
  }
  void finish() { part_.finish.emplace_back(Invoke{own_, "finish", {"status == 0"}}); }

  Argument& add_argument(const std::string& c_name, const std::string& accepts,
                         const std::string& doc) {
    const Names names = view_.names.parameter(wrapper_.c.name, c_name);
    return wrapper_.plan.arguments.emplace_back(
        Argument{.name = names[0],
                 .aliases = {names.begin() + 1, names.end()},
                 .parameter = c_.name,
                 .accepts = accepts,
                 .doc = doc});
  }

  Code take(const std::optional<Codec>& codec, const std::string& accepts = "") {
    Argument& argument = add_argument(c_.name, accepts.empty() ? codec->accepts : accepts, c_.doc);
    argument.codec = codec;
    argument.accepts_address = choices().accepts_address;
    argument.default_value = wrapper_.default_of(c_);
    return wrapper_.argument_of(c_);
  }

  void give(const std::string& returns) {
    wrapper_.plan.results.push_back({c_.name, c_.name, returns, c_.doc});
    part_.results.push_back(own_);
  }

  void require(bool condition, const std::string& choice) const {
    if (condition) return;
    throw Error(
        c_.source.rule != nullptr ? c_.source.rule->location : wrapper_.c.declaration->location,
        "'" + c_.name + "' of " + wrapper_.c.name + " needs " + choice + ", which the style '" +
            view_.plan.style + "' of " + view_.plan.module + " lacks");
  }

  static std::string variable_of(const std::string& parameter) { return parameter + "_"; }

  Wrapper& wrapper_;
  View& view_;
  const api::Parameter& c_;
  std::string own_;  // Its variable.
  Codec codec_;      // Of what it points at, or else of itself.
  std::string element_;
  Part part_;
};

}  // namespace bindgen::surface
