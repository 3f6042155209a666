#include "structs/accessors.hpp"

#include "python/text.hpp"
#include "structs/runs.hpp"

namespace bindings {
namespace {

constexpr getter get_field = get_with<read_field>;
constexpr setter set_field = set_with<write_field>;

// Most fields are integers or handles, and most of what is assigned is a small int.

template <typename Integer>
PyObject* get_integer(PyObject* object, void* descriptor) {
  const Field& field = *static_cast<const Field*>(descriptor);
  if (!as_struct(object).layout().has(field)) return get_field(object, descriptor);
  const auto value = load<Integer>(as_struct(object).data + field.offset);
  return std::is_same_v<Integer, uint64_t> ? PyLong_FromUnsignedLongLong(value)
                                           : PyLong_FromLongLong(value);
}

template <typename Integer>
int set_integer(PyObject* object, PyObject* value, void* descriptor) {
  const Struct& self = as_struct(object);
  const Field& field = *static_cast<const Field*>(descriptor);
  int64_t number = 0;
  if (value == nullptr || !read_small_int(value, number) || !kWidthOf<Integer>.holds(number) ||
      self.read_only || !self.layout().has(field)) {
    return set_field(object, value, descriptor);
  }
  store(self.data + field.offset, static_cast<Integer>(number));
  return 0;
}

PyObject* get_handle(PyObject* object, void* descriptor) {
  const Field& field = *static_cast<const Field*>(descriptor);
  Cell* last = as_struct(object).last_cell;
  const bool is_same = last != nullptr && last->origin == as_struct(object).data + field.offset &&
                       last->info == field.codec.cls &&
                       last->storage == load<uint64_t>(last->origin);
  return is_same ? Py_NewRef(last->object()) : get_field(object, descriptor);
}

}  // namespace

PyGetSetDef item_accessors(const Field& field) {
  using enum Codec::Kind;
  const auto kind = field.is_plain() ? field.codec.kind : Struct;
  const bool is_wide = field.codec.size == sizeof(int64_t);
  PyGetSetDef result{.get = kind == Cell && is_wide ? get_handle : get_field, .set = set_field};
  if (!is_wide && field.codec.size != sizeof(int32_t)) return result;
  if (kind == Signed) result.get = is_wide ? get_integer<int64_t> : get_integer<int32_t>;
  if (kind == Unsigned) result.get = is_wide ? get_integer<uint64_t> : get_integer<uint32_t>;
  // What the signed type holds of small ints, the unsigned one holds too.
  if (kind == Signed || kind == Unsigned || kind == Enum) {
    result.set = is_wide ? set_integer<int64_t> : set_integer<int32_t>;
  }
  return result;
}

// A typedef repeats its fields, because Python checks an inherited one more slowly.
Ref make_struct_class(const Class& info, size_t size, PyTypeObject* base,
                      PyGetSetDef (*accessors_of)(const Field& field)) {
  const std::span<const Field> fields = info.layout->fields;
  auto* table = new PyGetSetDef[fields.size() + 1]{};  // The class keeps its address.
  std::ranges::transform(fields, table, [&](const Field& field) {
    const PyGetSetDef own = accessors_of(field);
    return PyGetSetDef{field.name, own.get,
                       field.role != Field::Role::lent_list ? own.set : nullptr, field.doc,
                       const_cast<Field*>(&field)};
  });
  std::vector<PyMethodDef> methods;
  for (const Setter* each : info.layout->setters) {
    methods.push_back(fast_method(each->name, each->entry, each->doc));
  }
  return make_type(info.name, &info, size, struct_slots({slot(Py_tp_getset, table)}), methods,
                   base);
}

void set_keyword(PyObject* self, PyObject* keyword, PyObject* value, const char* own) {
  if (is_named(keyword, own)) return;
  const auto is_it = [&](const Field& field) { return is_named(keyword, field.name); };
  if (std::ranges::none_of(as_struct(self).layout().fields, is_it)) {
    fail(PyExc_TypeError, "there is no field " + repr(keyword));
  }
  check(PyObject_GenericSetAttr(self, keyword, value));
}

void set_keywords(PyObject* self, PyObject* keywords, const char* own) {
  Py_ssize_t position = 0;
  PyObject* keyword = nullptr;
  PyObject* value = nullptr;
  while (keywords != nullptr && PyDict_Next(keywords, &position, &keyword, &value) != 0) {
    set_keyword(self, keyword, value, own);
  }
}

PyObject* set_lists(const Setter& setter, PyObject* object, PyObject* const* values,
                    Py_ssize_t count, PyObject* names) {
  Struct& self = as_struct(object);
  const auto set = [&] {
    std::vector<PyObject*> given(setter.fields.size());
    setter.signature.bind(values, count, names, given.data());
    std::vector<Ref> lists;
    for (size_t index = 0; index < given.size(); ++index) {
      lists.push_back(to_list(setter.fields[index], given[index]));
      if (capacity_of(as_struct(lists[index])) == capacity_of(as_struct(lists[0]))) continue;
      fail(size_error(),
           text(setter.fields[0].name, " and ", setter.fields[index].name, " differ in length"));
    }
    self.require_writable();
    if (self.length != 1 || std::ranges::count(self.layout().setters, &setter) == 0) {
      refuse("it is for one item of its own struct");
    }
    for (const Ref& list : lists) attach_list(self, self.data, list, true);
    return Ref::none();
  };
  return guarded(set, Short{self.info->name}, ".", setter.name, "()");
}

}  // namespace bindings
