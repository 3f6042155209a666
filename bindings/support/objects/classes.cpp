#include "objects/classes.hpp"

#include <algorithm>
#include <array>

#include "objects/cells.hpp"
#include "objects/fields.hpp"
#include "objects/structs.hpp"

namespace bindings {

RootClasses root_classes;

namespace {

Ref make_type(const char* name, size_t size, std::vector<PyType_Slot> slots, PyObject* base) {
  slots.push_back(slot(Py_tp_dealloc, root_classes.deallocate));
  slots.push_back(slot(Py_tp_traverse, traverse_instance));
  slots.push_back(slot(Py_tp_clear, clear_instance));
  return make_final_type(name, size, std::move(slots), base);
}

PyObject* get_pointer(PyObject* self, PyObject* /*unused*/) {
  return PyLong_FromVoidPtr(as_instance(self).data);
}

// A struct of nothing but bytes, such as an IPC handle, means the same in any process.
PyObject* reduce(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] {
    const std::span<const Field> fields = as_instance(self).info->definition().fields;
    const auto is_bytes = [](const Field& field) {
      return field.role == Field::Role::bytes || field.role == Field::Role::hex_bytes;
    };
    if (fields.empty() || !std::ranges::all_of(fields, is_bytes)) {
      fail(PyExc_TypeError, std::string("a ") + type_name(self) + " cannot be pickled or copied");
    }
    const Ref values = Ref::own(PyDict_New());
    for (const Field& field : fields) {
      check(PyDict_SetItemString(values.get(), field.name, attribute(self, field.name).get()));
    }
    const Ref own = optional_attribute(self, "__dict__");
    return Ref::own(
        Py_BuildValue("O()(OO)", Py_TYPE(self), own ? own.get() : Py_None, values.get()));
  });
}

std::array root_methods{
    PyMethodDef{"getPtr", get_pointer, METH_NOARGS,
                "getPtr($self, /)\n--\n\nThe address at which this object's C value is stored."},
    PyMethodDef{"__reduce__", reduce, METH_NOARGS, "__reduce__($self, /)\n--\n\n"}, PyMethodDef{}};

Ref make_root_classes() {
  root_classes.deallocate = deallocate_instance;
  const PyType_Slot methods = slot(Py_tp_methods, root_methods.data());
  const Ref cell = make_type(BINDINGS_PACKAGE "._internal.Cell", sizeof(Instance),
                             {methods, slot(Py_tp_new, new_cell), slot(Py_tp_init, init_cell),
                              slot(Py_tp_repr, represent_cell), slot(Py_tp_hash, hash_cell),
                              slot(Py_tp_richcompare, compare_cells), slot(Py_nb_int, cell_to_int)},
                             nullptr);
  const Ref record = make_type(BINDINGS_PACKAGE "._internal.Struct", sizeof(Instance),
                               {methods, slot(Py_tp_new, new_struct), slot(Py_tp_init, init_struct),
                                slot(Py_tp_repr, represent_struct)},
                               nullptr);
  static SpareInstances spares;
  const Ref capsule = Ref::own(PyCapsule_New(&spares, nullptr, nullptr));
  return Ref::own(
      PyTuple_Pack(4, cell.get(), record.get(), capsule.get(), Ref::own(PyDict_New()).get()));
}

Ref foreign_class(const std::string& path) {
  Ref found = original_attribute(path);
  const Class* info = PyType_Check(found.get())
                          ? descriptor_of(reinterpret_cast<PyTypeObject*>(found.get()))
                          : nullptr;
  if (info == nullptr || info->kind >= Class::Kind::Struct) {
    fail(PyExc_TypeError, path + " is no handle class");
  }
  return found;
}

Ref base_class(const Class& info) {
  if (info.foreign_base != nullptr) return foreign_class(info.foreign_base);
  PyTypeObject* root = info.kind == Class::Kind::Struct ? root_classes.record : root_classes.cell;
  return Ref::share(
      reinterpret_cast<PyObject*>(info.base != nullptr ? python_class(*info.base) : root));
}

}  // namespace

const char* short_name(const char* name) {
  const char* dot = std::strrchr(name, '.');
  return dot != nullptr ? dot + 1 : name;
}

void load_root_classes() {
  if (root_classes.cell != nullptr) return;
  const Ref package = Ref::own(PyImport_ImportModule(BINDINGS_PACKAGE "._internal"));
  PyObject* shared = PyDict_SetDefault(PyModule_GetDict(package.get()),
                                       make_str("_root_classes").get(), make_root_classes().get());
  if (shared == nullptr) throw PythonError{};
  Py_INCREF(shared);
  root_classes.cell = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(shared, 0));
  root_classes.record = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(shared, 1));
  root_classes.spares =
      static_cast<SpareInstances*>(PyCapsule_GetPointer(PyTuple_GET_ITEM(shared, 2), nullptr));
  root_classes.finders = PyTuple_GET_ITEM(shared, 3);
  root_classes.deallocate = root_classes.cell->tp_dealloc;
}

Ref original_attribute(const std::string& path) {
  const size_t dot = path.rfind('.');
  const std::string module = BINDINGS_PACKAGE "." + path.substr(0, dot);
  PyObject* capsule = PyDict_GetItemString(root_classes.finders, module.c_str());
  if (capsule == nullptr) fail(PyExc_TypeError, module + " is no module of classes and functions");
  const auto find = reinterpret_cast<Finder>(PyCapsule_GetPointer(capsule, nullptr));
  return Ref::own(find(path.c_str() + dot + 1));
}

void offer_attributes(const char* module, Finder finder) {
  const Ref capsule = Ref::own(PyCapsule_New(reinterpret_cast<void*>(finder), nullptr, nullptr));
  if (PyDict_SetDefault(root_classes.finders, make_str(module).get(), capsule.get()) == nullptr)
    throw PythonError{};
}

Ref make_final_type(const char* name, size_t size, std::vector<PyType_Slot> slots, PyObject* base) {
  slots.push_back({0, nullptr});
  PyType_Spec spec{
      name, static_cast<int>(size), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
      slots.data()};
  Ref type = Ref::own(PyType_FromSpecWithBases(&spec, base));
  make_immortal(type.get());
  return type;
}

PyMethodDef* method_table(const Class& info, std::span<const PyMethodDef> methods) {
  auto* table = new PyMethodDef[methods.size() + 2]{};
  table->ml_doc = reinterpret_cast<const char*>(&info);
  std::ranges::copy(methods, table + 1);
  return table + 1;
}

const Class& descriptor_in(const PyMethodDef* table) {
  return *reinterpret_cast<const Class*>(table[-1].ml_doc);
}

Ref make_class(Class& info) {
  if (info.family != nullptr) return info.family->make_class(info);
  Ref base = base_class(info);
  if (info.borrowed) return base;
  const bool is_struct = info.kind == Class::Kind::Struct;
  std::vector<PyMethodDef> methods;
  if (info.stream_protocol) methods.push_back(kStreamProtocol);
  for (const Setter* setter : info.setters)
    methods.push_back(fast_method(setter->name, setter->entry, setter->doc));
  std::vector slots{slot(Py_tp_doc, info.doc), slot(Py_tp_methods, method_table(info, methods))};
  // A typedef repeats its fields, because Python checks an inherited one more slowly.
  if (is_struct) slots.push_back(slot(Py_tp_getset, make_accessors(info.definition())));
  if (info.kind == Class::Kind::Handle) slots.push_back(slot(Py_nb_index, cell_to_int));

  // Python's allocator does not honour large alignments, so there is room to move the storage up.
  const size_t slack = std::max<size_t>(info.alignment, alignof(Instance)) - alignof(Instance);
  const size_t storage = (info.size + slack + alignof(Instance) - 1) & ~(alignof(Instance) - 1);
  const size_t size = std::max(sizeof(Instance), offsetof(Instance, storage) + storage);
  Ref type = make_type(info.name, size, std::move(slots), base.get());
  reinterpret_cast<PyTypeObject*>(type.get())->tp_vectorcall =
      is_struct ? call_struct_class : call_cell_class;
  return type;
}

const Class* descriptor_of(PyTypeObject* type) {
  while (type != nullptr && type->tp_dealloc != root_classes.deallocate) type = type->tp_base;
  if (type == nullptr || type == root_classes.cell || type == root_classes.record) return nullptr;
  return &descriptor_in(type->tp_methods);
}

bool is_struct_of(PyObject* object, const Class& info) {
  if (!has_generated_class(object) && PyObject_TypeCheck(object, root_classes.record) == 0) {
    return false;
  }
  const Class* actual = as_instance(object).info;
  while (actual != nullptr && actual != &info) actual = actual->base;
  return actual != nullptr;
}

Instance& to_struct(PyObject* object, const Class& info, const char* other_forms) {
  if (!is_struct_of(object, info)) fail_type(std::string(info.name) + other_forms, object);
  return as_instance(object);
}

}  // namespace bindings
