#include "python/enum_classes.hpp"

#include <array>
#include <cstring>

#include "python/helpers.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"

namespace bindings {
namespace {

// The attributes that Python's enum module keeps.
struct Keys {
  PyObject* names = intern("_member_names_");
  PyObject* by_name = intern("_member_map_");
  PyObject* by_value = intern("_value2member_map_");
  PyObject* values = intern("_hashable_values_");
  PyObject* name = intern("_name_");
  PyObject* value = intern("_value_");
  PyObject* owner = intern("__objclass__");
  PyObject* order = intern("_sort_order_");
  PyObject* doc = intern("__doc__");
  PyObject* module = intern("__module__");
};

const Keys& keys() {
  static Lazy<Keys> lazy;
  return lazy.get([] { return Keys(); });
}

// Calling an enum class runs several Python frames. A listed int needs only one look-up.
PyObject* call_enum_class(PyObject* cls, PyObject* arguments, PyObject* keywords);

// The first module to be imported gives the metaclass. _enums.prototypes describes the result.
Ref load_prototypes(PyObject* make) {
  const Ref standard = package_attribute("_internal._fast_enum.FastEnumMetaclass");
  // Up to Python 3.11 the standard metaclass has a __getattr__, which slows every look-up.
  std::array slots{slot(Py_tp_call, call_enum_class), slot(Py_tp_getattro, PyType_Type.tp_getattro),
                   PyType_Slot{}};
  PyType_Spec spec{BINDINGS_PACKAGE "._internal.EnumType", 0, 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  return call_object(make, {Ref::own(PyType_FromSpecWithBases(&spec, standard.get())).get()});
}

Helper prototypes("_internal._enums.prototypes", load_prototypes);
Helper standard_call("_internal._enums.standard_call");

PyTypeObject* metaclass() { return as_type(PyTuple_GET_ITEM(prototypes.get(), 0)); }

PyObject* call_enum_class(PyObject* cls, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    if (keywords == nullptr && PyTuple_GET_SIZE(arguments) == 1 &&
        PyLong_CheckExact(PyTuple_GET_ITEM(arguments, 0))) {
      PyObject* table = PyDict_GetItemWithError(as_type(cls)->tp_dict, keys().by_value);
      PyObject* member = table != nullptr && PyDict_CheckExact(table)
                             ? PyDict_GetItemWithError(table, PyTuple_GET_ITEM(arguments, 0))
                             : nullptr;
      if (member != nullptr) return Ref::share(member);
    }
    const Ref bound = Ref::own(PyMethod_New(standard_call.get(), cls));
    return Ref::own(PyObject_Call(bound.get(), arguments, keywords));
  });
}

void set(PyObject* dict, PyObject* key, const Ref& value) {
  check(PyDict_SetItem(dict, key, value.get()));
}

// A copy of a class that the standard metaclass made.
Ref make_empty_class(const EnumDefinition& info) {
  PyObject* prototype = PyTuple_GET_ITEM(prototypes.get(), info.shows_name ? 2 : 1);
  PyObject* attributes = PyTuple_GET_ITEM(prototype, 1);
  const Ref own = Ref::own(PyDict_Copy(attributes));
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(attributes, &position, &key, &value) != 0;) {
    if (PyList_Check(value)) set(own.get(), key, Ref::own(PyList_New(0)));
    if (PyDict_Check(value)) set(own.get(), key, Ref::own(PyDict_New()));
  }
  const char* name = short_name(info.name);
  set(own.get(), keys().module, make_str({info.name, name - 1}));
  set(own.get(), keys().doc, make_str(info.doc));
  PyObject* bases = PyTuple_GET_ITEM(prototype, 0);
#if PY_VERSION_HEX < 0x030C0000
  // Its slots are those of its base. type.__new__ would look each up, which slows the import.
  // Later versions refuse this way for a metaclass such as enum's.
  PyType_Slot none{};
  PyType_Spec spec{info.name, 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, &none};
  Ref type = Ref::own(PyType_FromSpecWithBases(&spec, bases));
  Py_SET_TYPE(type.get(), as_type(Py_NewRef(metaclass())));
  as_type(type.get())->tp_name = name;
  check(PyDict_Update(as_type(type.get())->tp_dict, own.get()));
  return type;
#else
  const Ref arguments = Ref::own(Py_BuildValue("sOO", name, bases, own.get()));
  return Ref::own(PyType_Type.tp_new(metaclass(), arguments.get(), nullptr));
#endif
}

class MemberAdder {
 public:
  explicit MemberAdder(const Ref& type) : type_(as_type(type.get())) {}

  // The first name of a value wins, and later ones are its aliases.
  Ref add(const Member& info, bool is_signed) {
    const Ref name = Ref::own(PyUnicode_InternFromString(info.name));
    const Ref value = make_int(info.value, is_signed);
    Ref member = Ref::share(PyDict_GetItemWithError(by_value_, value.get()));
    if (!member) member = make(name, value, info.doc);
    set(by_name_, name.get(), member);
    // Each member has these two itself, and Python's descriptors serve both meanings.
    if (std::strcmp(info.name, "name") != 0 && std::strcmp(info.name, "value") != 0) {
      set(type_->tp_dict, name.get(), member);
    }
    return member;
  }

 private:
  Ref make(const Ref& name, const Ref& value, const char* doc) {
    const Ref arguments = Ref::own(PyTuple_Pack(1, value.get()));
    Ref member = Ref::own(PyLong_Type.tp_new(type_, arguments.get(), nullptr));
    const Ref own = Ref::own(PyObject_GenericGetDict(member.get(), nullptr));
    set(own.get(), keys_.value, value);
    set(own.get(), keys_.name, name);
    set(own.get(), keys_.owner, Ref::share(as_object(type_)));
    set(own.get(), keys_.order, make_int(PyList_GET_SIZE(names_)));
    set(own.get(), keys_.doc, make_str(doc));
    make_immortal(member.get());
    set(by_value_, value.get(), member);
    check(PyList_Append(names_, name.get()));
    if (values_ != nullptr) check(PyList_Append(values_, value.get()));
    return member;
  }

  const Keys& keys_ = keys();
  PyTypeObject* type_;
  PyObject* names_ = PyDict_GetItem(type_->tp_dict, keys_.names);
  PyObject* by_name_ = PyDict_GetItem(type_->tp_dict, keys_.by_name);
  PyObject* by_value_ = PyDict_GetItem(type_->tp_dict, keys_.by_value);
  PyObject* values_ = PyDict_GetItem(type_->tp_dict, keys_.values);  // From Python 3.13 on.
};

}  // namespace

Ref make_enum_class(const EnumDefinition& definition, std::vector<Ref>& members) {
  Ref type = make_empty_class(definition);
  MemberAdder adder(type);
  for (const Member& each : definition.members) {
    members.push_back(adder.add(each, definition.is_signed));
  }
  PyType_Modified(as_type(type.get()));
  return type;
}

bool is_enum_member(PyObject* object) {
  return Py_IS_TYPE(as_object(Py_TYPE(object)), metaclass());
}

}  // namespace bindings
