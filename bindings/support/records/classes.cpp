#include "records/classes.hpp"

#include <array>

#include "objects/classes.hpp"
#include "records/constructors.hpp"
#include "records/fields.hpp"
#include "records/numpy.hpp"
#include "records/protocols.hpp"

namespace bindings {
namespace {

Ref make_type(const char* name, std::vector<PyType_Slot> slots, PyTypeObject* base) {
  slots.push_back(slot(Py_tp_dealloc, deallocate_record));
  slots.push_back(slot(Py_tp_traverse, traverse_record));
  slots.push_back(slot(Py_tp_clear, clear_instance));
  return make_final_type(name, sizeof(Record), std::move(slots), reinterpret_cast<PyObject*>(base));
}

PyObject* get_address(PyObject* self, void* /*unused*/) { return record_address(self); }

PyObject* get_data(PyObject* self, void* /*unused*/) {
  return guarded([&] { return items_as_array(as_record(self)); });
}

RecordRoots make_roots() {
  static std::array shared_accessors{
      PyGetSetDef{"ptr", get_address, nullptr, "The address of the first byte."},
      PyGetSetDef{"_data", get_data, nullptr, "A NumPy record array over the same memory."},
      PyGetSetDef{}};
  static std::array shared_methods{
      fast_method(
          "from_buffer", from_buffer,
          "from_buffer($type, /, buffer)\n--\n\nAn instance that shares the buffer's memory.",
          METH_CLASS),
      fast_method("from_data", from_data,
                  "from_data($type, /, data)\n--\n\n"
                  "An instance that shares the memory of a NumPy array of this struct's dtype.",
                  METH_CLASS),
      PyMethodDef{"__reduce__", reduce_record, METH_NOARGS, "__reduce__($self, /)\n--\n\n"},
      PyMethodDef{}};
  static std::array single_methods{
      fast_method(
          "from_ptr", single_from_ptr,
          "from_ptr($type, /, ptr, readonly=False, owner=None)\n--\n\n"
          "A copy of the struct at an address. With an owner, a view that keeps the owner alive.",
          METH_CLASS),
      PyMethodDef{}};
  static std::array array_methods{
      fast_method("from_ptr", array_from_ptr,
                  "from_ptr($type, /, ptr, size=1, readonly=False, owner=None)\n--\n\n"
                  "A view of `size` structs at an address, which keeps the owner alive.",
                  METH_CLASS),
      PyMethodDef{}};
  const auto root = [](const char* name, std::vector<PyType_Slot> slots, PyTypeObject* base) {
    return reinterpret_cast<PyTypeObject*>(make_type(name, std::move(slots), base).release());
  };
  PyTypeObject* any =
      root(BINDINGS_PACKAGE "._internal.AnyRecord",
           {slot(Py_tp_new, new_record_object), slot(Py_tp_init, init_record),
            slot(Py_tp_getset, shared_accessors.data()), slot(Py_tp_methods, shared_methods.data()),
            slot(Py_tp_repr, represent_record), slot(Py_tp_richcompare, compare_records),
            slot(Py_nb_int, record_address), slot(Py_bf_getbuffer, export_record),
            slot(Py_mp_ass_subscript, assign_subscript)},
           nullptr);
  return {
      any,
      root(BINDINGS_PACKAGE "._internal.Record", {slot(Py_tp_methods, single_methods.data())}, any),
      root(BINDINGS_PACKAGE "._internal.RecordArray",
           {slot(Py_tp_methods, array_methods.data()), slot(Py_sq_length, record_length),
            slot(Py_sq_item, record_item), slot(Py_mp_subscript, subscript)},
           any)};
}

}  // namespace

const RecordRoots& record_roots() {
  static Lazy<RecordRoots> lazy;
  return lazy.get(make_roots);
}

Ref make_record_class(Class& info) {
  const bool is_array = info.kind == Class::Kind::RecordArray;
  return make_type(info.name,
                   {slot(Py_tp_doc, info.doc), slot(Py_tp_methods, method_table(info, {})),
                    slot(Py_tp_getset, make_record_accessors(info.fields))},
                   is_array ? record_roots().array : record_roots().single);
}

const Class& record_descriptor(PyTypeObject* type) {
  while (type->tp_dealloc != deallocate_record) type = type->tp_base;
  const RecordRoots& roots = record_roots();
  if (type == roots.any || type == roots.single || type == roots.array) {
    fail(PyExc_TypeError, "this class has no instances of its own");
  }
  return descriptor_in(type->tp_methods);
}

}  // namespace bindings
