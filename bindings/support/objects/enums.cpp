#include "objects/enums.hpp"

#include <array>

#include "core/items.hpp"
#include "core/numbers.hpp"

namespace bindings {
namespace {

constexpr int64_t kSmallValues = 1024;

struct Metaclass {
  Ref type;
  Ref standard_call;
  Ref table_name;
};

const Metaclass& metaclass();

// Calling an enum class runs several Python frames. A listed int needs only one look-up.
PyObject* call_enum_class(PyObject* cls, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    if (keywords == nullptr && PyTuple_GET_SIZE(arguments) == 1 &&
        PyLong_CheckExact(PyTuple_GET_ITEM(arguments, 0))) {
      PyObject* table = PyDict_GetItemWithError(reinterpret_cast<PyTypeObject*>(cls)->tp_dict,
                                                metaclass().table_name.get());
      PyObject* member = table != nullptr && PyDict_CheckExact(table)
                             ? PyDict_GetItemWithError(table, PyTuple_GET_ITEM(arguments, 0))
                             : nullptr;
      if (member != nullptr) return Ref::share(member);
    }
    const Ref bound = Ref::own(PyMethod_New(metaclass().standard_call.get(), cls));
    return Ref::own(PyObject_Call(bound.get(), arguments, keywords));
  });
}

const Metaclass& metaclass() {
  static Lazy<Metaclass> lazy;
  return lazy.get([] {
    const Ref standard = package_attribute("_internal._fast_enum.FastEnumMetaclass");
    // Up to Python 3.11 the standard metaclass has a __getattr__, which slows every look-up.
    std::array slots{PyType_Slot{Py_tp_call, reinterpret_cast<void*>(call_enum_class)},
                     PyType_Slot{Py_tp_getattro, reinterpret_cast<void*>(PyType_Type.tp_getattro)},
                     PyType_Slot{}};
    PyType_Spec spec{BINDINGS_PACKAGE "._internal.EnumType", 0, 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
    return Metaclass{Ref::own(PyType_FromSpecWithBases(&spec, standard.get())),
                     attribute(standard.get(), "__call__"),
                     Ref::own(PyUnicode_InternFromString("_value2member_map_"))};
  });
}

}  // namespace

EnumClass make_enum_class(const Enumeration& info) {
  const Ref members = make_list(info.members.size(), [&](size_t index) {
    const Member& member = info.members[index];
    const Ref value = make_int(member.value, info.is_signed);
    return Ref::own(Py_BuildValue("sOs", member.name, value.get(), member.doc));
  });
  EnumClass made{
      call_object(package_attribute("_internal._enums.make_enum").get(),
                  {metaclass().type.get(), make_str(info.name).get(), make_str(info.doc).get(),
                   members.get(), info.shows_name ? Py_True : Py_False})};
  for (const Member& member : info.members) {
    if (member.value < 0 || member.value >= kSmallValues) continue;
    const auto index = static_cast<size_t>(member.value);
    if (index >= made.by_small_value.size()) made.by_small_value.resize(index + 1);
    made.by_small_value[index] = call_object(made.type.get(), {make_int(index).get()});
  }
  return made;
}

Ref enum_member(Enumeration& info, int64_t value) {
  const EnumClass& made = enum_class(info);
  const auto index = static_cast<size_t>(value);
  if (index < made.by_small_value.size() && made.by_small_value[index]) [[likely]] {
    return made.by_small_value[index];
  }
  static Lazy<Ref> any_member;
  const Ref& find = any_member.get([] { return package_attribute("_internal._enums.any_member"); });
  return call_object(find.get(), {made.type.get(), make_int(value, true).get()});
}

}  // namespace bindings
