#include "objects/classes.hpp"

#include <algorithm>
#include <array>

#include "objects/cells.hpp"
#include "objects/fields.hpp"
#include "objects/structs.hpp"

namespace bindings {

RootClasses root_classes;

namespace {

// A class keeps the address of its method table, so the table leads back to the descriptor.
struct MethodTable {
  std::array<PyMethodDef, 2> methods{};
  const Class* info = nullptr;
};

template <typename Function>
PyType_Slot slot(int id, Function* function) {
  return {id, const_cast<void*>(reinterpret_cast<const void*>(function))};
}

Ref make_type(const char* name, size_t size, std::vector<PyType_Slot> slots, PyObject* base) {
  slots.push_back(slot(Py_tp_dealloc, root_classes.deallocate));
  slots.push_back(slot(Py_tp_traverse, traverse_instance));
  slots.push_back(slot(Py_tp_clear, clear_instance));
  slots.push_back({0, nullptr});
  PyType_Spec spec{
      name, static_cast<int>(size), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
      slots.data()};
  return Ref::own(PyType_FromSpecWithBases(&spec, base));
}

PyObject* get_pointer(PyObject* self, PyObject* /*unused*/) {
  return PyLong_FromVoidPtr(as_instance(self).data);
}

PyObject* refuse_to_copy(PyObject* self, PyObject* /*unused*/) {
  return PyErr_Format(PyExc_TypeError, "a %s cannot be pickled or copied", type_name(self));
}

std::array root_methods{
    PyMethodDef{"getPtr", get_pointer, METH_NOARGS,
                "getPtr($self, /)\n--\n\nThe address at which this object's C value is stored."},
    PyMethodDef{"__reduce__", refuse_to_copy, METH_NOARGS, "__reduce__($self, /)\n--\n\n"},
    PyMethodDef{}};

Ref make_root_classes() {
  root_classes.deallocate = deallocate_instance;
  const PyType_Slot methods = slot(Py_tp_methods, root_methods.data());
  const Ref cell = make_type("cuda.bindings._internal.Cell", sizeof(Instance),
                             {methods, slot(Py_tp_new, new_cell), slot(Py_tp_init, init_cell),
                              slot(Py_tp_repr, represent_cell), slot(Py_tp_hash, hash_cell),
                              slot(Py_tp_richcompare, compare_cells), slot(Py_nb_int, cell_to_int)},
                             nullptr);
  const Ref record = make_type("cuda.bindings._internal.Struct", sizeof(Instance),
                               {methods, slot(Py_tp_new, new_struct), slot(Py_tp_init, init_struct),
                                slot(Py_tp_repr, represent_struct)},
                               nullptr);
  static SpareInstances spares;
  const Ref capsule = Ref::own(PyCapsule_New(&spares, nullptr, nullptr));
  return Ref::own(PyTuple_Pack(3, cell.get(), record.get(), capsule.get()));
}

Ref base_class(const Class& info) {
  if (info.foreign_base != nullptr) return package_attribute(info.foreign_base);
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
  const Ref package = Ref::own(PyImport_ImportModule("cuda.bindings._internal"));
  PyObject* shared = PyDict_SetDefault(PyModule_GetDict(package.get()),
                                       make_str("_root_classes").get(), make_root_classes().get());
  if (shared == nullptr) throw PythonError{};
  Py_INCREF(shared);
  root_classes.cell = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(shared, 0));
  root_classes.record = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(shared, 1));
  root_classes.spares =
      static_cast<SpareInstances*>(PyCapsule_GetPointer(PyTuple_GET_ITEM(shared, 2), nullptr));
  root_classes.deallocate = root_classes.cell->tp_dealloc;
}

Ref make_class(Class& info) {
  Ref base = base_class(info);
  if (info.borrowed) return base;
  const bool is_struct = info.kind == Class::Kind::Struct;
  // Both tables must outlive the class, which lasts as long as the process.
  auto* table = new MethodTable{.info = &info};
  if (info.stream_protocol) table->methods[0] = kStreamProtocol;
  std::vector slots{slot(Py_tp_doc, info.doc), slot(Py_tp_methods, table)};
  // A typedef repeats its fields, because Python checks an inherited one more slowly.
  if (is_struct) slots.push_back(slot(Py_tp_getset, make_accessors(info.definition().fields)));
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
  return reinterpret_cast<const MethodTable*>(type->tp_methods)->info;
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
