// The checks of enum members, which look at the other enums of the module.

#include <algorithm>

#include "calls/module.hpp"
#include "core/text.hpp"
#include "objects/enums.hpp"
#include "roles/checks.hpp"

namespace bindings {
namespace {

// Each name of a C enum has a class of its own.
bool is_member_of(PyObject* object, const Enumeration& info) {
  if (info.type == Py_TYPE(object)) return true;
  return std::ranges::any_of(kModule.attributes, [&](const Attribute& each) {
    const auto* other = static_cast<const Enumeration*>(each.descriptor);
    return each.make == make_enum_attribute && other->identity == info.identity &&
           other->type == Py_TYPE(object);
  });
}

}  // namespace

uint64_t to_member(PyObject* object, Enumeration& info, size_t size, bool checks) {
  if (checks && (is_enum_member(object) ? !is_member_of(object, info) : is_cell(object))) {
    fail_type(text("a ", short_name(info.name), " or an int"), object);
  }
  return to_enum(object, size);
}

ClassCheck::ClassCheck(PyObject* object, const Codec& codec) {
  if (object == nullptr) return;
  if (codec.kind == Codec::Kind::Enum) to_member(object, *codec.enumeration, codec.size, true);
  if (codec.kind == Codec::Kind::Cell) to_handle(object, *codec.cls, true);
}

}  // namespace bindings
