#include "arguments.hpp"

#include "python/helpers.hpp"
#include "python/items.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings::tma {

int64_t to_index(PyObject* object) {
  if (PyIndex_Check(object) == 0) fail_type("an int", object);
  return static_cast<int64_t>(to_integer(object, kWidthOf<int64_t>));
}

PerAxis to_per_axis(PyObject* sequence, int count, const char* axis_kind) {
  const Items items(sequence);
  if (items.size() != static_cast<size_t>(count)) {
    refuse("expected one int for each ", axis_kind, " (", count, "), got ", items.size());
  }
  PerAxis values{};
  items.for_each([&](size_t index, PyObject* item) { values[index] = to_index(item); });
  return values;
}

DriverEnum::Members DriverEnum::load() const {
  Members members{original_attribute(text("driver.", name_))};
  const Ref list = Ref::own(PySequence_List(members.type.get()));
  Items(list.get()).for_each([&](size_t /*index*/, PyObject* member) {
    std::string name = utf8(attribute(member, "name").get());
    if (name.starts_with(prefix_)) name.erase(0, prefix_.size());
    members.names.emplace_back(to_index(member), std::move(name));
  });
  return members;
}

Choice DriverEnum::choose(PyObject* object, int fallback) {
  const Members& members = members_.get([&] { return load(); });
  int64_t wanted = fallback;
  if (is_given(object)) {
    // A member of another enum is an int too, and would quietly mean something else.
    const bool is_member = Py_IS_TYPE(object, as_type(members.type.get()));
    if (!is_member && !PyLong_CheckExact(object)) fail_type(text("a driver.", name_), object);
    wanted = to_index(object);
  }
  for (const auto& [value, name] : members.names) {
    if (value == wanted) return {value, name};
  }
  refuse(wanted, " is not the value of any driver.", name_);
}

}  // namespace bindings::tma
