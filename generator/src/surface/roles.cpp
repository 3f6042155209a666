// The steps of each shape, in each of its directions.

#include <algorithm>

#include "surface/part_planner.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {

Part PartPlanner::run() && {
  part_.pass = own_ + ".get()";
  const auto* many = c_.as<shape::Many>();
  if (c_.element && !c_.type.target().is(Type::Kind::Void) && (many == nullptr || !many->is_lent) &&
      element_ != view_.model.spell(without_const(c_.type.target()))) {
    part_.pass = "AnyPointer{" + part_.pass + "}";
  }
  ask_for_size();
  if (wrapper_.is_hidden_count(c_)) {
    hidden_count();
  } else {
    std::visit([&](const auto& shape) { add(shape); }, c_.shape);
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
  const auto* typed = c_.as<shape::Typed>(Direction::In);
  const Code slot = typed != nullptr ? variable_of(typed->key) + ".bits()"
                                     : std::to_string(identity_of(lifetime.slot));
  part_.keep.emplace_back(
      Invoke{"kept_until_" + lifetime.until,
             "keep",
             {variable_of(lifetime.owner) + ".bits()", slot, own_ + ".keepsake()"},
             condition});
}

void PartPlanner::add(const shape::Plain& plain) {
  switch (plain.form) {
    case shape::Plain::kNumber: return convert(of("const Number"), {take(codec_), kChecks});
    case shape::Plain::kBits: return convert(of("const Bits"), {take(codec_)});
    case shape::Plain::kEnum: return enumerator();
    case shape::Plain::kHandle: return handle();
  }
}

void PartPlanner::add(const shape::One& one) {
  if (one.form == shape::One::kFields) return request(one);
  if (one.form == shape::One::kStorage)
    return view_.context.category(*c_.element) == Category::Struct ? struct_pointer() : reference();
  if (c_.direction == Direction::Out) return result(one);
  return c_.direction == Direction::InOut ? in_out() : by_value();
}

void PartPlanner::add(const shape::Many& many) {
  if (c_.direction == Direction::Out) return many.is_lent ? lent_array() : array_result();
  return c_.direction == Direction::InOut || is_record() ? batch() : array(many);
}

void PartPlanner::add(const shape::Typed& typed) {
  const bool is_plural = typed.form == shape::Typed::kSeveral;
  std::vector<Code> arguments{"values_" + typed.table,
                              variable_of(typed.key) + (is_plural ? "" : ".bits()")};
  if (!c_.is_given()) return typed_result(typed, std::move(arguments));
  arguments.insert(arguments.begin(), take({}, is_plural ? "Sequence[Any] | None" : "Any"));
  if (is_plural) {
    arguments.push_back(Code(kChecks) + " != nullptr");
    convert("const OptionValues", arguments);
    return finish();
  }
  // One that is kept may be a tensor.
  if (c_.lifetime) arguments.emplace_back("args");
  view_.plan.uses_driver |= c_.lifetime.has_value();
  convert(c_.lifetime ? "const KeptValue" : "const TypedValue", arguments);
}

void PartPlanner::add(const shape::KernelArguments& /*arguments*/) {
  convert("const KernelArguments", {take({}, "KernelArguments"), "args"});
}

void PartPlanner::add(const shape::UserData& data) {
  convert("const UserData", {take({}, "object"), variable_of(data.callback)});
}

void PartPlanner::add(const shape::Supplied& supplied) {
  const Code number =
      supplied.value ? std::to_string(*supplied.value) : variable_of(supplied.size_of) + ".size()";
  if (c_.element) convert(of("Supplied"), {number});
  part_.pass = c_.element ? own_ + ".place()" : of("static_cast") + "(" + number + ")";
}

// What the caller supplies.

void PartPlanner::enumerator() {
  std::vector<Code> arguments{take(codec_)};
  if (codec_.kind == CodecKind::Enum)
    arguments.insert(arguments.end(), {"enum_" + codec_.name, kChecks});
  convert(of("const Enum"), arguments);
  for (const api::Parameter& each : wrapper_.c.parameters) {
    const auto* typed = each.as<shape::Typed>();
    if (typed == nullptr || typed->form != shape::Typed::kUnion || typed->key != c_.name) continue;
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
    if (view_.checks() && !c_.extent.count.empty()) more.push_back(count());
    if (view_.checks() && c_.place == ParameterRule::Place::Any) accepts += " | Buffer";
  }
  std::vector<Code> arguments{take(codec_, accepts), descriptor(), kChecks};
  arguments.insert(arguments.end(), more.begin(), more.end());
  convert(of("const Handle"), arguments);
}

void PartPlanner::add(const shape::Struct& value) {
  convert(of("StructValue"), {take(codec_), descriptor()});
  inspect();
  if (value.pointer.empty()) return;
  part_.inspect.emplace_back(
      Invoke{own_, "require_target", {own_ + ".get()." + value.pointer, count(), kChecks}});
}

// A handle stands for memory on the device, and a pointer for any, unless a rule says otherwise.
Code PartPlanner::memory_use() const {
  using enum ParameterRule::Place;
  const ParameterRule::Place place =
      c_.place.value_or(codec_.kind == CodecKind::Cell ? Device : Any);
  const auto* many = c_.as<shape::Many>();
  const bool is_sized = many != nullptr ? !many->item_sizes.empty() : !c_.extent.count.empty();
  const shape::Bytes bytes = c_.is<shape::Bytes>() ? *c_.as<shape::Bytes>() : shape::Bytes{};
  return "MemoryUse" + options({{"place", place == Any    ? ""
                                          : place == Host ? "Place::Host"
                                                          : "Place::Device"},
                                {"rows", c_.extent.pitched ? "Rows::Pitched" : ""},
                                {"is_sized", flag(is_sized)},
                                {"is_written", flag(c_.is_written)},
                                {"is_strict", flag(c_.is_written && is_strict())},
                                {"refuses_null",
                                 flag(c_.is_address() && is_sized && is_strict() && !c_.optional)},
                                {"is_copied", flag(bytes.is_copied)},
                                {"is_code", flag(bytes.terminated || c_.lifetime)},
                                {"is_opaque", flag(is_opaque())}});
}

// Only the library knows the size of an incomplete struct, so no buffer is sure to hold one.
bool PartPlanner::is_opaque() const {
  const Type type = view_.context.model.resolve(c_.type);
  if (!is_strict() || !c_.extent.count.empty() || !type.is(Type::Kind::Pointer)) return false;
  const Type target = view_.context.model.resolve(type.target());
  return target.is(Type::Kind::Record) && view_.context.category(target) == Category::Opaque;
}

void PartPlanner::add(const shape::Text& text) {
  if (!c_.is_given()) return text_result(!text.is_binary);
  if (view_.context.is_wide_text(c_.type))
    return convert("const WideText",
                   {take({}, c_.optional ? "str | None" : "str"), c_.optional ? "true" : "false"});
  const std::string accepts = choices().accepts_address ? "Text | int" : codec_.accepts;
  convert("const Text",
          {take(codec_, accepts + (c_.optional ? " | None" : "")),
           "TextOptions" + options({{"accepts_address", flag(choices().accepts_address)},
                                    {"optional", flag(c_.optional)}})});
}

void PartPlanner::add(const shape::Bytes& bytes) {
  if (c_.direction == Direction::InOut) return output_buffer(bytes.is_text);
  const std::string accepts = is_opaque() ? "int | None" : view_.codec(pointer_to({})).accepts;
  std::vector<Code> arguments{take({}, accepts), "args", memory_use()};
  if (!c_.extent.count.empty()) arguments.push_back(count());
  convert(bytes.terminated ? "Address" : "const Address", arguments);
  if (!bytes.terminated) return;
  invoke(own_, "terminate",
         c_.extent.count.empty() ? std::vector<Code>() : std::vector{count() + ".value()"});
}

void PartPlanner::output_buffer(bool is_text) {
  if (wrapper_.is_fetched(c_)) {
    const bool is_str = is_text && view_.choices.text == Choices::Text::Str;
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
  if (!c_.extent.count.empty()) invoke(own_, "require_items", {count()});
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

void PartPlanner::array(const shape::Many& many) {
  require_plain_alignment();
  const bool has_instances = codec_.kind == CodecKind::Struct || codec_.kind == CodecKind::Cell;
  const bool has_memory = codec_.kind == CodecKind::Cell || codec_.kind == CodecKind::Address;
  const bool takes_address = choices().accepts_address && !is_measured();
  const Code items =
      take(codec_, "Sequence[" + codec_.accepts + "]" + (has_instances ? " | " + codec_.name : "") +
                       (takes_address ? " | int" : "") + " | None");
  convert("const Array", {items, "args", codec_.code(), count(),
                          options({{"use", has_memory ? memory_use() : ""},
                                   {"exact", flag(is_measured())},
                                   {"optional", flag(c_.optional)},
                                   {"never_null", flag(many.never_null)},
                                   {"accepts_address", flag(takes_address)}})});
  if (!many.item_sizes.empty()) {
    blame(c_, part_.prepare);
    part_.prepare.emplace_back(Invoke{own_, "require_room", {variable_of(many.item_sizes)}});
  }
  if (codec_.kind == CodecKind::Struct) inspect();
  if (codec_.kind != CodecKind::Struct || c_.type.target().is_const) return;
  part_.prepare.emplace_back(
      Convert{"const WriteBack", c_.name + "_update", {items, descriptor(), own_}});
  part_.write_back.emplace_back(Invoke{c_.name + "_update", "finish"});
}

void PartPlanner::add(const shape::Callback& callback) {
  const api::Lifetime& lifetime = *c_.lifetime;
  const std::string name = wrapper_.c.name + "_" + c_.name;
  const std::string callable =
      plan_callback(view_, callback, {name, lifetime.kind, callback.holds_gil});
  view_.plan.uses_driver |= lifetime.kind == api::Lifetime::Kind::Stream;
  std::vector<Code> arguments{take({}, callable + " | Integer | None")};
  if (lifetime.kind == api::Lifetime::Kind::Stream)
    arguments.push_back(variable_of(lifetime.owner) + ".bits()");
  convert("Callback<" + c_.c_type + ", callback_" + name + ">", arguments);
  if (callback.user_data.empty()) invoke(own_, "prepare", {"Py_None"});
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
  const bool is_last =
      std::all_of(&c_ + 1, all.data() + all.size(), [](const api::Parameter& later) {
        return !later.is_given() && later.taken_fields().empty();
      });
  const bool is_capacity = std::ranges::any_of(all, [&](const api::Parameter& array) {
    return array.is<shape::Many>(Direction::Out) && array.is_counted_by(c_.name);
  });
  if (is_last && is_capacity) wrapper_.plan.arguments.back().default_value = "0";
}

// What the library writes.

void PartPlanner::result(const shape::One& one) {
  if (is_record() || !one.takes.empty() || !c_.extent.count.empty() ||
      (!one.diagnostic && needs_filling())) {
    open_record();
  } else if (one.diagnostic) {
    convert("Diagnostic<" + of("Result") + ">", {'"' + c_.name + '"', codec_.code()});
  } else {
    convert(of("Result"), {codec_.code()});
  }
  const auto is_shortened = [&](const api::Parameter& each) {
    return each.extent.told_by == c_.name && !each.as<shape::Many>()->is_lent;
  };
  if (view_.hides_counts() && std::ranges::any_of(wrapper_.c.parameters, is_shortened)) return;
  give(codec_.returns);
}

void PartPlanner::text_result(bool is_text) {
  const bool is_str = is_text && view_.choices.text == Choices::Text::Str;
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
    convert(c_.extent.told_by.empty() ? "const Output" : "Output",
            {codec_.code(), count() + ".allocatable()", pack, "Blank::Null"});
    if (!c_.extent.told_by.empty())
      part_.finish.emplace_back(
          Invoke{own_, "shorten", {"Extent::of(" + variable_of(c_.extent.told_by) + ".value())"}});
  }
  give(is_record() ? codec_.name : (is_flat ? "memoryview[" : "list[") + codec_.returns + "]");
}

void PartPlanner::lent_array() {
  const std::string length = variable_of(c_.extent.told_by);
  convert("LentArray<" + view_.model.spell(*c_.element) + ", decltype(" + length + ".value())>",
          {codec_.code(), length + ".get()"});
  give("list[" + codec_.returns + "]");
}

void PartPlanner::typed_result(const shape::Typed& typed, std::vector<Code> arguments) {
  blame(other(typed.key), part_.convert);
  if (typed.form == shape::Typed::kUnion) {
    arguments.push_back("sizeof(" + element_ + ")");
    convert("UnionResult", arguments);
    part_.again = own_ + ".wants_more(status)";
    return give("Any");
  }
  const bool is_plural = typed.form == shape::Typed::kSeveral;
  if (!c_.extent.count.empty()) arguments.push_back(count());
  if (!typed.sizes.empty()) arguments.push_back("&" + variable_of(typed.sizes));
  // With one size that it is told and one that it tells, the library can be asked for a list's.
  const auto sizes = [&](bool is_told) {
    return std::ranges::find_if(wrapper_.c.parameters, [&](const api::Parameter& each) {
      const auto* supplied = each.as<shape::Supplied>();
      return supplied != nullptr && !supplied->value && each.element.has_value() != is_told;
    });
  };
  if (const auto none = wrapper_.c.parameters.end();
      !is_plural && c_.extent.count.empty() && sizes(true) != none && sizes(false) != none) {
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

Part plan_part(Wrapper& wrapper, const api::Parameter& parameter) {
  return PartPlanner(wrapper, parameter).run();
}

}  // namespace bindgen::surface
