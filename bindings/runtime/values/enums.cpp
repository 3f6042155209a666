#include "values/enums.hpp"

#include "python/helpers.hpp"
#include "python/numbers.hpp"

namespace bindings {
namespace {

constexpr uint64_t kSmallValues = 1024;

Helper any_member("_internal._enums.any_member");
// By class, for the enums of all modules: one library's headers include another's.
PyObject* identities = nullptr;

void make_enum(Enumeration& info) {
  std::vector<Ref> members;
  Ref type = make_enum_class(info, members);
  auto& small = *new std::vector<PyObject*>;  // Like the class, it is never freed.
  for (size_t index = 0; index < members.size(); ++index) {
    const auto value = static_cast<uint64_t>(info.members[index].value);
    if (value >= kSmallValues) continue;
    if (value >= small.size()) small.resize(value + 1);
    small[value] = members[index].release();
  }
  info.by_small_value = small;
  info.type = as_type(type.release());
  if (identities == nullptr) identities = shared_value("enums", Ref::own(PyDict_New()));
  check(PyDict_SetItem(identities, as_object(info.type), make_int(uint64_t{info.identity}).get()));
}

}  // namespace

Ref make_enum_attribute(void* info) {
  Enumeration& enumeration = *static_cast<Enumeration*>(info);
  if (enumeration.type == nullptr) make_enum(enumeration);
  return Ref::share(as_object(enumeration.type));
}

Ref enum_member(const Enumeration& info, int64_t value) {
  const auto index = static_cast<size_t>(value);
  if (index < info.by_small_value.size() && info.by_small_value[index] != nullptr) [[likely]] {
    return Ref::share(info.by_small_value[index]);
  }
  return call_object(any_member.get(), {as_object(info.type), make_int(value, true).get()});
}

bool is_member_of(PyObject* object, const Enumeration& info) {
  if (info.type == Py_TYPE(object)) return true;
  PyObject* identity = PyDict_GetItem(identities, as_object(Py_TYPE(object)));
  return identity != nullptr && to_integer(identity, kWidthOf<uint32_t>) == info.identity;
}

}  // namespace bindings
