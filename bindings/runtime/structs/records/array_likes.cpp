// The items and slices of an array-like, and a field of all its items at once.

#include "python/buffers.hpp"
#include "python/items.hpp"
#include "python/text.hpp"
#include "structs/accessors.hpp"
#include "structs/records/numpy.hpp"
#include "structs/records/slots.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

bool is_index(PyObject* key) { return PyIndex_Check(key) != 0 && PySequence_Check(key) == 0; }

std::byte* item_at(const Struct& self, PyObject* key) {
  Py_ssize_t index = without_unwinding([&] { return PyNumber_AsSsize_t(key, PyExc_IndexError); });
  if (index == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  if (index < 0) index += self.length;
  if (index < 0 || index >= self.length) fail(PyExc_IndexError, "index out of range");
  return self.item(static_cast<size_t>(index));
}

// For an index or a slice.
Ref part_of(Struct& self, PyObject* key) {
  if (is_index(key)) return make_view(*self.info, self, item_at(self, key));
  if (!PySlice_Check(key)) fail_type("an index or a slice", key);
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  check(PySlice_Unpack(key, &start, &stop, &step));
  const Py_ssize_t length = PySlice_AdjustIndices(self.length, &start, &stop, step);
  Ref view = make_view(*self.info, self, self.item(length != 0 ? start : 0), length);
  if (length > 1) as_struct(view).stride = self.stride * step;
  return view;
}

Ref copy_of_chosen(Struct& self, PyObject* key) {
  const Ref positions = chosen_positions(self.size(), key);
  const Items chosen(positions.get());
  Ref copy = new_struct(*self.info, chosen.size());
  Holdings holdings;
  chosen.for_each([&](size_t index, PyObject* position) {
    copy_out(self, item_at(self, position), as_struct(copy).data, index * self.info->size,
             holdings);
  });
  hold(as_struct(copy), holdings);
  return copy;
}

// `copy` is a struct of its own, of the same length.
void assign_items(Struct& target, Struct& copy) {
  for (size_t index = 0; index < target.size(); ++index) {
    Holdings holdings;
    copy_out(copy, copy.item(index), copy.item(index), 0, holdings);
    overwrite(target, target.item(index), copy.item(index), target.info->size, holdings);
  }
}

// Whether the items' values of this field make no NumPy array.
bool is_ragged(const Field& field) {
  return field.bits.width != 0 || field.callback != nullptr ||
         (field.is_pointer() && field.role != Role::address) ||
         (field.is_counted() && field.role != Role::text);
}

// A length of one shows a number plainly.
Ref read_column(Struct& self, std::byte* first, const Field& field) {
  const bool is_number = field.role <= Role::address && field.codec.cls == nullptr;
  if (self.length == 1 && (is_number || is_ragged(field))) return read_field(self, first, field);
  if (!is_ragged(field)) return field_as_array(self, field);
  return make_tuple(self.size(),
                    [&](size_t index) { return read_field(self, self.item(index), field); });
}

// Whether the value is for each item, rather than a sequence with one for each.
bool is_for_each(const Struct& self, const Field& field, PyObject* value) {
  if (field.is_pointer() || is_ragged(field)) {
    if (self.length == 1) return true;
    if (field.role == Role::address && PySequence_Check(value) != 0) return false;
    refuse("set this field on one item at a time");
  }
  if (field.role > Role::array) return PyUnicode_Check(value) || is_byte_string(value);
  if (find_struct(value) != nullptr) return field.codec.cls != nullptr;
  if (field.role != Role::array) return PySequence_Check(value) == 0;
  if (field.codec.cls == nullptr || !(PyList_Check(value) || PyTuple_Check(value))) return false;
  const Items items(value);
  return items.size() != 0 && find_struct(items.item(0).get()) != nullptr;
}

void write_column(Struct& whole, std::byte* /*first*/, const Field& field, PyObject* value) {
  const Ref view = view_of_all(whole);
  Struct& self = as_struct(view);
  self.require_writable();
  if (is_for_each(self, field, value)) {
    for (size_t index = 0; index < self.size(); ++index) {
      write_field(self, self.item(index), field, value);
    }
  } else if (field.role <= Role::array) {
    if (PyUnicode_Check(value) || value == Py_None) fail_type("a number or an array", value);
    assign_to_array(field_as_array(self, field), Py_Ellipsis, value);
  } else {  // NumPy would cut a text that is too long, and spell a number.
    const Items texts(value);
    if (texts.size() != self.size()) refuse("expected ", self.size(), " texts, got ", texts.size());
    const Ref copy = copy_of(self);
    texts.for_each([&](size_t index, PyObject* each) {
      write_field(as_struct(copy), as_struct(copy).item(index), field, each);
    });
    assign_items(self, as_struct(copy));
  }
}

}  // namespace

PyGetSetDef column_accessors(const Field& /*field*/) {
  return {.get = get_with<read_column>, .set = set_with<write_column>};
}

PyObject* record_item(PyObject* object, Py_ssize_t index) {
  Struct& self = as_struct(object);
  // Every loop ends here, and unwinding is slow.
  if (index < 0 || index >= self.length)
    return PyErr_Format(PyExc_IndexError, "index out of range");
  return guarded([&] { return make_view(*self.info, self, self.item(index)); });
}

PyObject* subscript(PyObject* object, PyObject* key) {
  return guarded([&] {
    Struct& self = as_struct(object);
    if (is_index(key) || PySlice_Check(key)) return part_of(self, key);
    if (PyUnicode_Check(key)) return Ref::own(PyObject_GetItem(items_as_array(self).get(), key));
    return copy_of_chosen(self, key);
  });
}

int assign_subscript(PyObject* object, PyObject* key, PyObject* value) {
  return guarded(-1, [&] {
    Struct& self = as_struct(object);
    if (value == nullptr) fail(PyExc_TypeError, "an item cannot be deleted");
    self.require_writable();
    if (PyUnicode_Check(key)) return PyObject_GenericSetAttr(object, key, value);
    if (find_struct(value) == nullptr) {
      const Ref target = is_index(key) ? part_of(self, key) : Ref::share(object);
      assign_to_array(items_as_array(as_struct(target)), is_index(key) ? Py_Ellipsis : key, value);
      return 0;
    }
    if (as_struct(value).info != self.info) fail_type(self.info->name, value);
    const Ref target = part_of(self, key);
    const Ref copy = copy_of(as_struct(value));  // The two may overlap.
    if (as_struct(target).length != as_struct(copy).length) {
      fail(size_error(),
           text("expected ", as_struct(target).length, " items, got ", as_struct(copy).length));
    }
    assign_items(as_struct(target), as_struct(copy));
    return 0;
  });
}

}  // namespace bindings
