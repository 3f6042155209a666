// The steps of structs whose fields stand for arguments and results.

#include <algorithm>

#include "surface/part_planner.hpp"

namespace bindgen::surface {

const std::vector<Field>& PartPlanner::fields() const {
  return view_.class_of(view_.model.resolve(*c_.element)).fields;
}
const Field& PartPlanner::field(const std::string& name) const {
  return *std::ranges::find(fields(), name, &Field::name);
}
Code PartPlanner::index_of(const std::string& name) const {
  return std::to_string(&field(name) - fields().data());
}

// Whether a struct that the library writes must first be given room for its lists.
bool PartPlanner::needs_filling() const {
  if (codec_.kind != CodecKind::Struct) return false;
  return std::ranges::count(fields(), name_of(FieldRole::FilledList), &Field::role) != 0;
}

void PartPlanner::open_record() {
  const Names takes = c_.taken_fields();
  require(c_.extent.count.empty() || room(), "counts = \"hidden\"");
  std::vector<Code> arguments{descriptor()};
  if (room()) arguments.push_back(*room());
  convert(room() ? "GrowingStruct" : "Request", arguments);
  size_t position = wrapper_.position_of(c_);
  for (const std::string& name : takes) {
    const Field& taken = field(name);
    Argument& argument = add_argument(name, taken.accepts, taken.doc);
    argument.field = name;
    argument.owner = codec_.name;
    if (c_.optional) {
      const bool is_number = taken.role == name_of(FieldRole::Value) && taken.codec.name.empty();
      argument.default_value = is_number ? "0" : "None";
      if (!is_number && !taken.accepts.ends_with("None")) argument.accepts += " | None";
    }
    invoke(own_, argument.default_value == "None" ? "set_unless_none" : "set",
           {index_of(name), "args[" + std::to_string(position++) + "]"});
  }
  if (!takes.empty()) invoke(own_, "check", {"args"});
  fill_lists();
}

void PartPlanner::fill_lists() {
  Names agains;
  for (const api::Field& list : view_.api.fields.at(view_.model.resolve(*c_.element).name)) {
    const std::string& name = list.declaration->name;
    if (list.role != FieldRole::FilledList || std::ranges::count(c_.taken_fields(), name) != 0)
      continue;
    if (list.room != nullptr) {
      const std::string argument = view_.names.parameter(wrapper_.c.name, list.room->name)[0];
      invoke(own_, "make_room", {index_of(name), index_of(list.room->name), '"' + argument + '"'});
    } else {
      part_.convert.emplace_back(Convert{"UntypedRoom", own_ + name, {too_small()}});
      agains.push_back(own_ + ".wants_more(status, " + index_of(name) + ", " + own_ + name + ")");
    }
  }
  part_.again = join(agains, " | ");
}

void PartPlanner::request(const shape::One& one) {
  open_record();
  for (const std::string& name : one.gives) {
    const Field& given = field(name);
    const bool is_records = given.show == "show_array_like" && given.length == 0;
    wrapper_.plan.results.push_back(
        {name, c_.name, is_records ? given.codec.name : given.returns, given.doc});
    part_.results.push_back(own_ + ".field(" + index_of(name) + ")");
  }
}

void PartPlanner::batch() {
  require(is_record(), "structs = \"records\"");
  Names taken;
  for (const std::string& name : c_.taken_fields()) taken.push_back(index_of(name));
  const std::string item = codec_.name + (taken.empty() ? "" : " | Integer | Sequence[Integer]");
  const bool takes_address = choices().accepts_address && !is_measured();
  const std::string accepts =
      codec_.name + " | Sequence[" + item + (takes_address ? "] | int | None" : "] | None");
  convert("Batch", {take(codec_, accepts), descriptor(), count(), "{" + join(taken, ", ") + "}",
                    takes_address ? "true" : "false"});
  inspect();
  if (c_.direction == Direction::InOut) part_.condition = own_ + ".size() != 0";
  if (choices().returned) give(codec_.name);
}

}  // namespace bindgen::surface
