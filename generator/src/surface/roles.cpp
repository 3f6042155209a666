// The steps of each role.

#include <algorithm>

#include "surface/part_planner.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {

Part PartPlanner::run() && {
  part_.pass = own_ + ".get()";
  if (c_.element && !c_.type.target().is(Type::Kind::Void) && c_.role != Role::LentArray &&
      element_ != view_.model.spell(without_const(c_.type.target()))) {
    part_.pass = "AnyPointer{" + part_.pass + "}";
  }
  ask_for_size();
  if (wrapper_.is_hidden_count(c_)) {
    hidden_count();
  } else {
    plan_role();
  }
  if (c_.lifetime && !c_.lifetime->until.empty()) keep();
  return std::move(part_);
}

void PartPlanner::keep() {
  const api::Lifetime& lifetime = *c_.lifetime;
  Code condition = "status == 0";
  if (!lifetime.options.empty()) {
    condition += " && " + variable_of(lifetime.options) + ".contains(" +
                 std::to_string(lifetime.option) + ")";
  }
  const Code slot =
      c_.role == Role::TypedValue ? key() + ".bits()" : std::to_string(identity_of(lifetime.slot));
  part_.keep.emplace_back(
      Invoke{"kept_until_" + lifetime.until,
             "keep",
             {variable_of(lifetime.owner) + ".bits()", slot, own_ + ".keepsake()"},
             condition});
}

void PartPlanner::plan_role() {
  switch (c_.role) {
    case Role::Number: return convert(of("const Number"), {take(codec_), kChecks});
    case Role::Bits: return convert(of("const Bits"), {take(codec_)});
    case Role::Enum: return enumerator();
    case Role::Handle: return handle();
    case Role::Struct: return struct_value();
    case Role::Text: return text();
    case Role::Callback: return callback();
    case Role::Address:
    case Role::Undecided: return address();
    case Role::StructPointer: return struct_pointer();
    case Role::Reference: return reference();
    case Role::ByValue: return by_value();
    case Role::Array: return is_record() ? batch() : array();
    case Role::Batch: return batch();
    case Role::KernelArguments:
      return convert("const KernelArguments", {take({}, "KernelArguments"), "args"});
    case Role::UserData:
      return convert("const UserData", {take({}, "object"), variable_of(c_.depends_on)});
    case Role::Tensor:
    case Role::Scalar: return operand();
    case Role::TypedValue: return typed_value();
    case Role::OptionValues:
      convert("const OptionValues", {take({}, "Sequence[Any] | None"), table(), key()});
      return finish();
    case Role::OutputBuffer: return output_buffer();
    case Role::InOut: return in_out();
    case Role::Result: return result();
    case Role::Request: return request();
    case Role::TextResult: return text_result();
    case Role::ArrayResult: return array_result();
    case Role::LentArray: return lent_array();
    case Role::TypedResult:
    case Role::TypedResults: return typed_result();
    case Role::UnionResult: return union_result();
    case Role::ValueSize: return value_size();
    case Role::Constant:
      if (c_.element) return supply(std::to_string(c_.value));
      part_.pass = "static_cast<" + element_ + ">(" + std::to_string(c_.value) + ")";
  }
}

// A pointer to a number that the binding supplies.
void PartPlanner::supply(const Code& number) {
  convert(of("Supplied"), {number});
  part_.pass = own_ + ".place()";
}

void PartPlanner::value_size() {
  const Code size = variable_of(c_.depends_on) + ".size()";
  if (c_.element) return supply(size);
  part_.pass = of("static_cast") + "(" + size + ")";
}

// What the caller supplies.

void PartPlanner::enumerator() {
  std::vector<Code> arguments{take(codec_)};
  if (codec_.kind == CodecKind::Enum)
    arguments.insert(arguments.end(), {"enum_" + codec_.name, kChecks});
  convert(of("const Enum"), arguments);
  for (const api::Parameter& each : wrapper_.c.parameters) {
    if (each.role != Role::UnionResult || each.selector->key != c_.name) continue;
    part_.pass = of("static_cast") + "(" + variable_of(each.name) + ".key())";
  }
}

void PartPlanner::handle() {
  if (codec_.kind != CodecKind::Cell) return convert(of("const Handle"), {take(codec_)});
  const ArgumentRule& rule = wrapper_.rule_of(c_);
  std::string accepts = codec_.accepts;
  std::vector<Code> more;
  if (view_.checks() && !rule.also_takes.empty()) {
    const std::optional<Type> type = view_.context.find_type(rule.also_takes);
    if (!type || view_.context.category(*type) != Category::Cell) {
      throw Error(rule.location, "there is no handle '" + rule.also_takes + "'");
    }
    accepts = view_.class_name(*type) + " | " + accepts;
    more = {"class_" + view_.class_name(*type)};
  } else if (const ClassRule* own = view_.class_rule(c_.type);
             own != nullptr && own->holds == ClassRule::Holds::DeviceMemory) {
    more = {"args", memory_use()};
    if (view_.checks() && !c_.count.empty()) more.push_back(count());
    if (view_.checks() && c_.place == ParameterRule::Place::Any) accepts += " | Buffer";
  }
  std::vector<Code> arguments{take(codec_, accepts), descriptor(), kChecks};
  arguments.insert(arguments.end(), more.begin(), more.end());
  convert(of("const Handle"), arguments);
}

void PartPlanner::struct_value() {
  convert(of("StructValue"), {take(codec_), descriptor()});
  inspect();
  if (c_.pointer.empty()) return;
  part_.inspect.emplace_back(
      Invoke{own_, "require_target", {own_ + ".get()." + c_.pointer, count(), kChecks}});
}

// A handle stands for memory on the device, and a pointer for any, unless a rule says otherwise.
Code PartPlanner::memory_use() const {
  using enum ParameterRule::Place;
  const ParameterRule::Place place =
      c_.place.value_or(codec_.kind == CodecKind::Cell ? Device : Any);
  const bool is_sized = c_.role == Role::Array ? !c_.item_sizes.empty() : !c_.count.empty();
  const bool is_address = c_.role == Role::Address;
  return "MemoryUse" +
         options({{"place", place == Any    ? ""
                            : place == Host ? "Place::Host"
                                            : "Place::Device"},
                  {"rows", c_.pitched ? "Rows::Pitched" : ""},
                  {"is_sized", flag(is_sized)},
                  {"is_written", flag(c_.is_written)},
                  {"is_strict", flag(c_.is_written && is_strict())},
                  {"refuses_null", flag(is_address && is_sized && is_strict() && !c_.optional)},
                  {"is_copied", flag(c_.is_copied)},
                  {"is_code", flag(c_.terminated || c_.lifetime)}});
}

void PartPlanner::text() {
  if (view_.context.is_wide_text(c_.type))
    return convert("const WideText",
                   {take({}, c_.optional ? "str | None" : "str"), c_.optional ? "true" : "false"});
  const std::string accepts = c_.accepts_address ? "Text | int" : codec_.accepts;
  convert("const Text", {take(codec_, accepts + (c_.optional ? " | None" : "")),
                         "TextOptions" + options({{"accepts_address", flag(c_.accepts_address)},
                                                  {"optional", flag(c_.optional)}})});
}

void PartPlanner::address() {
  std::vector<Code> arguments{take({}, view_.codec(pointer_to({})).accepts), "args", memory_use()};
  if (!c_.count.empty()) arguments.push_back(count());
  convert(c_.terminated ? "Address" : "const Address", arguments);
  if (!c_.terminated) return;
  invoke(own_, "terminate",
         c_.count.empty() ? std::vector<Code>() : std::vector{count() + ".value()"});
}

void PartPlanner::output_buffer() {
  if (wrapper_.is_fetched(c_)) {
    const bool is_str = c_.is_text && view_.choices.text == Choices::Text::Str;
    if (const std::string& advice = wrapper_.rule_of(c_).if_empty; !advice.empty())
      invoke(size(), "require_some", {"args", c_literal(advice)});
    convert("const Output", {Codec{CodecKind::Unsigned, 1}.code(), size() + ".value()",
                             is_str ? "pack_str" : "pack_bytes", "Blank::Zeros"});
    return give(is_str ? "str" : "bytes");
  }
  convert("OutputBuffer", {take({}, "Buffer | int"), size() + ".value()",
                           is_strict() ? "/*may_fill_bytes=*/false" : "/*may_fill_bytes=*/true"});
  finish();
}

void PartPlanner::struct_pointer() {
  const Code given = take(codec_, codec_.accepts + (is_record() ? " | int" : "") + " | None");
  convert("StructPointer", {given, descriptor(), c_.type.target().is_const ? "true" : "false"});
  if (!c_.count.empty()) invoke(own_, "require_items", {count()});
  inspect();
}

// The rule was written for the library's main module. In any other, an int is the handle, and not
// its address.
void PartPlanner::reference() {
  if (view_.is_main()) {
    return convert("const Reference", {take(codec_), "sizeof(" + element_ + ")"});
  }
  if (codec_.kind != CodecKind::Cell) return by_value();
  convert("Reference", {take(codec_), descriptor(), kChecks});
}

void PartPlanner::by_value() {
  const Category category = view_.context.category(*c_.element);
  const char* role = category == Category::Cell   ? "Handle"
                     : category == Category::Enum ? "Enum"
                                                  : "Number";
  convert("Pointee<" + of(role) + ">", {take(codec_)});
}

void PartPlanner::require_plain_alignment() const {
  const Type item = view_.model.resolve(*c_.element);
  if (!item.is(Type::Kind::Record) ||
      view_.model.records.at(item.name).alignment <= alignof(std::max_align_t))
    return;
  throw Error(wrapper_.c.declaration->location,
              "the items of '" + c_.name + "' of " + wrapper_.c.name +
                  " need more alignment than an array has; give it the role 'address'");
}

void PartPlanner::array() {
  require_plain_alignment();
  const bool has_instances = codec_.kind == CodecKind::Struct || codec_.kind == CodecKind::Cell;
  const bool has_memory = codec_.kind == CodecKind::Cell || codec_.kind == CodecKind::Address;
  const bool takes_address = c_.accepts_address && !is_measured();
  const Code items =
      take(codec_, "Sequence[" + codec_.accepts + "]" + (has_instances ? " | " + codec_.name : "") +
                       (takes_address ? " | int" : "") + " | None");
  convert("const Array", {items, "args", codec_.code(), count(),
                          options({{"use", has_memory ? memory_use() : ""},
                                   {"exact", flag(is_measured())},
                                   {"optional", flag(c_.optional)},
                                   {"never_null", flag(c_.never_null)},
                                   {"accepts_address", flag(takes_address)}})});
  if (!c_.item_sizes.empty()) {
    blame(c_, part_.prepare);
    part_.prepare.emplace_back(Invoke{own_, "require_room", {variable_of(c_.item_sizes)}});
  }
  if (codec_.kind == CodecKind::Struct) inspect();
  if (codec_.kind != CodecKind::Struct || c_.type.target().is_const) return;
  part_.prepare.emplace_back(
      Convert{"const WriteBack", c_.name + "_update", {items, descriptor(), own_}});
  part_.write_back.emplace_back(Invoke{c_.name + "_update", "finish"});
}

// One that is kept may be a tensor.
void PartPlanner::typed_value() {
  std::vector<Code> arguments{take({}, "Any"), table(), key() + ".bits()"};
  if (c_.lifetime) arguments.emplace_back("args");
  view_.plan.uses_driver |= c_.lifetime.has_value();
  convert(c_.lifetime ? "const KeptValue" : "const TypedValue", arguments);
}

void PartPlanner::callback() {
  const api::Lifetime& lifetime = *c_.lifetime;
  const std::string name = wrapper_.c.name + "_" + c_.name;
  const std::string callable =
      plan_callback(view_, *c_.callback, {name, lifetime.kind, c_.callback->holds_gil});
  view_.plan.uses_driver |= lifetime.kind == api::Lifetime::Kind::Stream;
  std::vector<Code> arguments{take({}, callable + " | Integer | None")};
  if (lifetime.kind == api::Lifetime::Kind::Stream)
    arguments.push_back(variable_of(lifetime.owner) + ".bits()");
  convert("Callback<" + c_.c_type + ", callback_" + name + ">", arguments);
  if (c_.callback->user_data.empty()) invoke(own_, "prepare", {"Py_None"});
  finish();
}

// A capacity that comes last may be left out, which asks the library for the count alone.
void PartPlanner::in_out() {
  const Code given = take(codec_);
  if (view_.checks() && !codec_.name.empty()) {
    part_.convert.emplace_back(
        Convert{"const ClassCheck", own_ + "check", {given, codec_.code(), kChecks}});
  }
  convert(of("InOut"), {given, codec_.code()});
  give(codec_.returns);
  const std::vector<api::Parameter>& all = wrapper_.c.parameters;
  const bool is_last = std::all_of(
      &c_ + 1, all.data() + all.size(),
      [](const api::Parameter& later) { return !later.is_given() && later.takes.empty(); });
  const bool is_capacity = std::ranges::any_of(all, [&](const api::Parameter& array) {
    return array.role == Role::ArrayResult && array.is_counted_by(c_.name);
  });
  if (is_last && is_capacity) wrapper_.plan.arguments.back().default_value = "0";
}

// What the library writes.

void PartPlanner::result() {
  if (is_record() || !c_.takes.empty() || !c_.count.empty() || needs_filling()) {
    open_record();
  } else if (c_.diagnostic) {
    convert("Diagnostic<" + of("Result") + ">", {'"' + c_.name + '"', codec_.code()});
  } else {
    convert(of("Result"), {codec_.code()});
  }
  if (view_.hides_counts() &&
      std::ranges::count(wrapper_.c.parameters, c_.name, &api::Parameter::filled) != 0)
    return;
  give(codec_.returns);
}

void PartPlanner::text_result() {
  const bool is_str = c_.is_text && view_.choices.text == Choices::Text::Str;
  if (room()) {
    convert("GrowingArray", {codec_.code(), *room(), is_str ? "pack_str" : "pack_bytes"});
  } else {
    convert("const Output",
            {Codec{CodecKind::Unsigned, 1}.code(), count() + ".allocatable()",
             is_str ? "pack_str" : "pack_bytes", is_str ? "Blank::Zeros" : "Blank::Spaces"});
  }
  give(is_str ? "str" : "bytes");
}

void PartPlanner::array_result() {
  const bool is_flat = view_.choices.arrays == Choices::Arrays::Memoryview && codec_.name.empty() &&
                       codec_.kind != CodecKind::Text && codec_.kind != CodecKind::Str;
  const Code pack = is_record() ? "pack_structs" : is_flat ? "pack_memoryview" : "decode_list";
  require_plain_alignment();
  if (room()) {
    convert("GrowingArray", {codec_.code(), *room(), pack});
  } else {
    convert(c_.filled.empty() ? "const Output" : "Output",
            {codec_.code(), count() + ".allocatable()", pack, "Blank::Null"});
    if (!c_.filled.empty())
      part_.finish.emplace_back(
          Invoke{own_, "shorten", {"Extent::of(" + variable_of(c_.filled) + ".value())"}});
  }
  give(is_record() ? codec_.name : (is_flat ? "memoryview[" : "list[") + codec_.returns + "]");
}

void PartPlanner::lent_array() {
  const std::string length = variable_of(c_.depends_on);
  convert("LentArray<" + view_.model.spell(*c_.element) + ", decltype(" + length + ".value())>",
          {codec_.code(), length + ".get()"});
  give("list[" + codec_.returns + "]");
}

void PartPlanner::typed_result() {
  blame(other(c_.selector->key), part_.convert);
  const bool is_plural = c_.role == Role::TypedResults;
  std::vector<Code> arguments{table(), is_plural ? key() : key() + ".bits()"};
  if (!c_.count.empty()) arguments.push_back(count());
  if (!c_.depends_on.empty()) arguments.push_back("&" + variable_of(c_.depends_on));
  // With one size that it is told and one that it tells, the library can be asked for a list's.
  const auto sizes = [&](bool is_told) {
    return std::ranges::find_if(wrapper_.c.parameters, [&](const api::Parameter& each) {
      return each.role == Role::ValueSize && each.element.has_value() != is_told;
    });
  };
  if (const auto none = wrapper_.c.parameters.end();
      !is_plural && c_.count.empty() && sizes(true) != none && sizes(false) != none) {
    arguments.emplace_back("TypedResult::AsksForSize{}");
    part_.again =
        own_ + ".wants_more(status, Extent::of(" + variable_of(sizes(false)->name) + ".get()))";
  }
  convert(is_plural             ? "TypedResults"
          : part_.again.empty() ? "const TypedResult"
                                : "TypedResult",
          arguments);
  give(is_plural ? "list[Any]" : "Any");
}

void PartPlanner::union_result() {
  blame(other(c_.selector->key), part_.convert);
  convert("UnionResult", {table(), key() + ".bits()", "sizeof(" + element_ + ")"});
  part_.again = own_ + ".wants_more(status)";
  give("Any");
}

Part plan_part(Wrapper& wrapper, const api::Parameter& parameter) {
  return PartPlanner(wrapper, parameter).run();
}

}  // namespace bindgen::surface
