#include "values/cells.hpp"

#include "python/buffers.hpp"
#include "python/helpers.hpp"
#include "python/signature.hpp"

namespace bindings {
namespace {

constexpr Signature kConstructor{"init_value\0_ptr", 2, 0};

// The class just below the root. Instances of one family compare by value.
PyTypeObject* family(PyObject* cell) {
  PyTypeObject* type = Py_TYPE(cell);
  while (type->tp_base != nullptr && type->tp_base != common.cell_root) type = type->tp_base;
  return type;
}

[[gnu::always_inline]] inline Ref allocate_cell(PyTypeObject* type, const Class& info) {
  Common::Spares& spares = *common.spares;
  Ref object = Ref::own(type != info.type  ? type->tp_alloc(type, 0)
                        : spares.count > 0 ? PyObject_Init(spares.objects[--spares.count], type)
                                           : PyObject_GC_New(PyObject, type));
  Cell& cell = as_cell(object.get());
  cell.data = reinterpret_cast<std::byte*>(&cell.storage);
  cell.info = &info;
  cell.parent = nullptr;
  cell.cache = nullptr;
  cell.storage = 0;
  return object;
}

void deallocate_cell(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  PyObject* parent = as_cell(object).parent;
  Common::Spares& spares = *common.spares;
  PyObject_GC_UnTrack(object);
  if (kRecycles && has_cell_class(object) && spares.count < spares.objects.size()) {
    spares.objects[spares.count++] = object;
  } else {
    PyObject_GC_Del(object);
  }
  Py_XDECREF(parent);
  Py_DECREF(type);
}

int traverse_cell(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(object));
  if (as_cell(object).cache == nullptr) Py_VISIT(as_cell(object).parent);
  return 0;
}

void hold_parent(Cell& cell) {
  Py_INCREF(cell.parent);
  track(cell.object());
}

// Takes the cell out of its struct's cache, so that it can hold the struct with no cycle.
void leave_cache(Cell& cell) {
  hold_parent(cell);
  *std::exchange(cell.cache, nullptr) = nullptr;
  Py_DECREF(cell.object());
}

// A view of a handle ignores the value; one of an integer takes it unless it is zero.
void assign(Cell& cell, uint64_t value) {
  if (cell.is_foreign() && (value == 0 || cell.info->kind == Class::Kind::Handle)) return;
  store_integer(cell.data, cell.info->size, value);
}

[[gnu::always_inline]] inline Ref construct_cell(PyTypeObject* type, const Class& info,
                                                 const std::array<PyObject*, 2>& given) {
  const uint64_t value = given[0] != nullptr ? to_integer(given[0], width_of(info)) : 0;
  void* address = given[1] != nullptr ? to_view_address(given[1]) : nullptr;
  Ref cell = allocate_cell(type, info);
  if (address != nullptr) as_cell(cell.get()).data = static_cast<std::byte*>(address);
  assign(as_cell(cell.get()), value);
  return cell;
}

PyObject* call_cell_class(PyObject* type, PyObject* const* values, size_t count, PyObject* names) {
  const Class& info = *static_cast<const Class*>(data_of(as_type(type)));
  return guarded(
      [&] {
        std::array<PyObject*, 2> given{};
        if (PyVectorcall_NARGS(count) == 1 && names == nullptr) [[likely]] {
          given[0] = values[0];
        } else {
          kConstructor.bind(values, PyVectorcall_NARGS(count), names, given.data());
        }
        return construct_cell(info.type, info, given);
      },
      Short{info.name}, "()");
}

// Existing subclasses count on their arguments arriving here, whatever their __init__ does.
PyObject* new_cell(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    std::array<PyObject*, 2> given{};
    kConstructor.bind(arguments, keywords, given.data());
    return construct_cell(type, instantiable(type), given);
  });
}

int init_cell(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return guarded(-1, [&] {
    std::array<PyObject*, 2> given{};
    kConstructor.bind(arguments, keywords, given.data());
    Cell& cell = as_cell(self);
    if (given[0] != nullptr) assign(cell, to_integer(given[0], width_of(*cell.info)));
    return 0;
  });
}

PyObject* cell_to_int(PyObject* self) {
  const Cell& cell = as_cell(self);
  return cell.is_signed() ? PyLong_FromLongLong(static_cast<int64_t>(cell.bits()))
                          : PyLong_FromUnsignedLongLong(cell.bits());
}

PyObject* represent_cell(PyObject* self) {
  return guarded([&] {
    const int base = as_cell(self).info->kind == Class::Kind::Handle ? 16 : 10;
    const Ref digits = Ref::own(PyNumber_ToBase(Ref::own(cell_to_int(self)).get(), base));
    return Ref::own(
        PyUnicode_FromFormat("<%s %U>", short_name(family(self)->tp_name), digits.get()));
  });
}

Py_hash_t hash_cell(PyObject* self) {
  return guarded<Py_hash_t>(-1, [&] { return PyObject_Hash(Ref::own(cell_to_int(self)).get()); });
}

PyObject* compare_cells(PyObject* self, PyObject* other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) || family(self) != family(other)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  Py_RETURN_RICHCOMPARE(as_cell(self).bits(), as_cell(other).bits(), operation);
}

PyObject* cell_address(PyObject* self, PyObject* /*unused*/) {
  Cell& cell = as_cell(self);
  if (cell.cache != nullptr) leave_cache(cell);
  return PyLong_FromVoidPtr(cell.parent != nullptr ? cell.origin : cell.data);
}

PyObject* reduce_cell(PyObject* self, PyObject* /*unused*/) {
  return PyErr_Format(PyExc_TypeError, "a %s cannot be pickled or copied", type_name(self));
}

PyObject* stream_protocol(PyObject* self, PyObject* /*unused*/) {
  return Py_BuildValue("iK", 0, static_cast<unsigned long long>(as_cell(self).bits()));
}

PyTypeObject* base_of_cell(const Class& info) {
  if (info.base != nullptr) return require_type(*info.base);
  if (info.foreign_base == nullptr) return common.cell_root;
  const Ref found = original_attribute(info.foreign_base);
  if (!PyType_Check(found.get()) || as_type(found.get())->tp_dealloc != common.deallocate_cell) {
    fail(PyExc_TypeError, std::string(info.foreign_base) + " is no handle class");
  }
  return as_type(found.get());
}

std::vector<PyType_Slot> cell_slots(std::vector<PyType_Slot> own) {
  own.insert(own.end(),
             {slot(Py_tp_dealloc, common.deallocate_cell), slot(Py_tp_traverse, traverse_cell)});
  return own;
}

}  // namespace

uint64_t to_cell(PyObject* object, Width width) {
  int64_t value = 0;
  if (has_cell_class(object)) {
    const Width own = width_of(*as_cell(object).info);
    if (own.size == width.size && own.sign == width.sign) return as_cell(object).bits();
  } else if (read_small_int(object, value) && width.holds(value)) {
    return value;
  }
  if (object == Py_None) return 0;
  constexpr const char* kForms = "a handle, an int or None";
  // A tensor's one item is not its address. An array on the host may well hold a handle.
  if (width.size == sizeof(void*) && has_length(object) && PyObject_CheckBuffer(object) == 0) {
    fail_type(kForms, object);
  }
  return convert_integer(object, width, kForms);
}

Ref make_cell(const Class& info, uint64_t bits) {
  Ref cell = allocate_cell(info.type, info);
  store_integer(&as_cell(cell.get()).storage, info.size, bits);
  return cell;
}

Ref read_cell(const Class& info, PyObject* parent, std::byte* origin, Cell** cache) {
  Ref object = make_cell(info, load_integer(origin, info.size, false));
  Cell& cell = as_cell(object.get());
  cell.parent = parent;
  cell.origin = origin;
  if (cache == nullptr) return hold_parent(cell), object;
  if (*cache != nullptr) leave_cache(**cache);
  *cache = &as_cell(Py_NewRef(cell.object()));
  cell.cache = cache;
  return object;
}

// The cell has not told the field's address yet, so its own storage will do from now on.
void drop_cache(Cell*& cache) {
  cache->parent = nullptr;
  cache->cache = nullptr;
  Py_DECREF(std::exchange(cache, nullptr)->object());
}

Ref make_cell_class(Class& info) {
  static constexpr std::array kStreamProtocol{PyMethodDef{
      "__cuda_stream__", stream_protocol, METH_NOARGS,
      "__cuda_stream__($self, /)\n--\n\nThe version of the CUDA stream protocol, and the handle."}};
  if (info.borrowed) return Ref::share(as_object(base_of_cell(info)));
  std::vector<PyType_Slot> slots = cell_slots({});
  if (info.kind == Class::Kind::Handle) slots.push_back(slot(Py_nb_index, cell_to_int));
  Ref type =
      make_type(info.name, &info, sizeof(Cell), std::move(slots),
                {kStreamProtocol.data(), info.stream_protocol ? 1U : 0U}, base_of_cell(info));
  as_type(type.get())->tp_vectorcall = call_cell_class;
  return type;
}

void offer_cells() {
  static constexpr std::array kMethods{
      PyMethodDef{"getPtr", cell_address, METH_NOARGS,
                  "getPtr($self, /)\n--\n\nThe address at which this object's C value is stored."},
      PyMethodDef{"__reduce__", reduce_cell, METH_NOARGS, "__reduce__($self, /)\n--\n\n"}};
  common.deallocate_cell = deallocate_cell;
  common.spares = new Common::Spares;
  const std::vector<PyType_Slot> slots =
      cell_slots({slot(Py_tp_new, new_cell), slot(Py_tp_init, init_cell),
                  slot(Py_tp_repr, represent_cell), slot(Py_tp_hash, hash_cell),
                  slot(Py_tp_richcompare, compare_cells), slot(Py_nb_int, cell_to_int)});
  common.cell_root =
      as_type(make_type(BINDINGS_PACKAGE "._internal.Cell", nullptr, sizeof(Cell), slots, kMethods)
                  .release());
}

}  // namespace bindings
