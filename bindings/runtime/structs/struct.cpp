#include "structs/struct.hpp"

#include "os/memory.hpp"
#include "python/buffers.hpp"
#include "python/helpers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

[[gnu::always_inline]] inline Ref allocate_struct(PyTypeObject* type, const Class& info,
                                                  void* address, size_t length) {
  Ref object =
      Ref::own(type == info.type ? PyObject_GC_New(PyObject, type) : type->tp_alloc(type, 0));
  Struct& self = as_struct(object);
  self.data = static_cast<std::byte*>(address);
  self.info = &info;
  self.length = static_cast<Py_ssize_t>(length);
  self.stride = self.item_size = info.size;
  self.parent = self.first_view = nullptr;
  self.owner = self.kept = nullptr;
  self.memory = nullptr;
  self.field = nullptr;
  self.last_cell = nullptr;
  self.is_foreign = self.read_only = false;
  return object;
}

// Calls visit(offset, key, object) for the entries of `kept` that lie in the given bytes.
template <typename Visit>
void for_each_kept(PyObject* kept, const std::byte* start, size_t size, Visit visit) {
  Py_ssize_t position = 0;
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  while (kept != nullptr && PyDict_Next(kept, &position, &key, &value) != 0) {
    const size_t offset = to_integer(key, kWidthOf<uintptr_t>) - reinterpret_cast<uintptr_t>(start);
    if (offset < size) visit(offset, key, value);
  }
}

void add_holdings(const Ref& kept, std::span<const std::byte> bytes, size_t offset,
                  Holdings& holdings) {
  for_each_kept(kept.get(), bytes.data(), bytes.size(),
                [&](size_t inner, PyObject* /*key*/, PyObject* held) {
                  holdings.push_back({offset + inner, Ref::share(held)});
                });
}

bool points_into(PyObject* held, const std::byte* address) {
  const std::span bytes = bytes_of(held);
  return address != nullptr && address >= bytes.data() && address <= bytes.data() + bytes.size();
}

// A published dict never changes, so that a call in another thread can rely on it.
Ref updated(PyObject* kept, const std::byte* start, const std::byte* source, size_t size,
            const Holdings& holdings) {
  Ref copy = Ref::own(PyDict_New());
  for_each_kept(kept, nullptr, SIZE_MAX, [&](size_t address, PyObject* key, PyObject* value) {
    // A pointer that is only moved, as by `+=`, still needs what it held.
    const size_t offset = address - reinterpret_cast<uintptr_t>(start);
    const bool is_needed =
        offset >= size ||
        (offset + sizeof(void*) <= size && points_into(value, load<std::byte*>(source + offset)));
    if (is_needed) check(PyDict_SetItem(copy.get(), key, value));
  });
  for (const Held& held : holdings) {
    check(PyDict_SetItem(copy.get(), make_int(start + held.offset).get(), held.object.get()));
  }
  return copy;
}

// The user's memory outlives a struct over it, and must not point at the lists that die with that.
// It may be gone already, so it is written only where it still holds such a pointer.
void withdraw_lists(Struct& self) {
  for_each_kept(self.kept, nullptr, SIZE_MAX,
                [](size_t address, PyObject* /*key*/, PyObject* held) {
                  auto* slot = reinterpret_cast<void*>(address);
                  std::byte* pointer = nullptr;
                  if (has_struct_class(held) && as_struct(held).field != nullptr &&
                      os::try_copy(&pointer, slot, sizeof pointer) && points_into(held, pointer)) {
                    store<void*>(slot, nullptr);
                  }
                });
}

// The memory stays to the end. Every cycle also passes through a dict, or the user's own object.
int clear_struct(PyObject* object) {
  if (as_struct(object).is_foreign) withdraw_lists(as_struct(object));
  Py_CLEAR(as_struct(object).kept);
  return 0;
}

int traverse_struct(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(object));
  Py_VISIT(as_struct(object).parent);
  Py_VISIT(as_struct(object).owner);
  Py_VISIT(as_struct(object).kept);
  return 0;
}

void leave_parent(Struct& view) {
  {
    const ObjectLock lock(view.root().object());
    Struct** link = &view.parent->first_view;
    while (*link != nullptr && *link != &view) link = &(*link)->next_view;
    if (*link != nullptr) *link = view.next_view;
  }
  Py_DECREF(view.parent->object());
}

[[gnu::always_inline]] inline void free_struct(Struct& self) {
  PyTypeObject* type = Py_TYPE(self.object());
  if (self.last_cell != nullptr) drop_cache(self.last_cell);
  if (self.kept != nullptr) clear_struct(self.object());
  if (self.parent != nullptr) leave_parent(self);
  if (self.memory != nullptr) PyMem_Free(self.memory);
  Py_XDECREF(self.owner);
  PyObject_GC_Del(&self);
  Py_DECREF(type);
}

void deallocate_struct(PyObject* object) {
  PyObject_GC_UnTrack(object);
  if (as_struct(object).owner == nullptr) return free_struct(as_struct(object));
  // An owner may be a struct that has an owner, and so on without end.
  Py_TRASHCAN_BEGIN(object, deallocate_struct);
  free_struct(as_struct(object));
  Py_TRASHCAN_END
}

Ref view_within(const Class& info, Struct& parent, std::byte* data, size_t length) {
  Ref object = allocate_struct(info.type, info, data, length);
  as_struct(object).parent = &as_struct(Py_NewRef(parent.object()));
  as_struct(object).read_only = parent.read_only;
  PyObject_GC_Track(object.get());
  return object;
}

int export_bytes(PyObject* object, Py_buffer* view, int flags) {
  const Struct& self = as_struct(object);
  return PyBuffer_FillInfo(view, object, self.data, self.length, self.read_only ? 1 : 0, flags);
}

}  // namespace

void Struct::require_writable() const {
  if (read_only) refuse("this ", short_name(info->name), " is read-only");
}

Struct* find_struct(PyObject* object, const Class& info) {
  Struct* found = find_struct(object);
  const Class* actual = found != nullptr ? found->info : nullptr;
  while (actual != nullptr && actual != &info) actual = actual->base;
  return actual != nullptr ? found : nullptr;
}

Struct& to_struct(PyObject* object, const Class& info, const char* other_forms) {
  Struct* found = find_struct(object, info);
  if (found == nullptr) fail_type(text(info.name, other_forms), object);
  if (found->length == 0) fail(size_error(), "expected at least 1 item, got 0");
  return *found;
}

Ref new_struct(PyTypeObject* type, const Class& info, size_t length, size_t item_size) {
  Ref object = allocate_struct(type, info, nullptr, length);
  Struct& self = as_struct(object);
  if (item_size > info.size) self.stride = self.item_size = static_cast<Py_ssize_t>(item_size);
  const size_t size = length * self.item_size;
  const auto aligned = [mask = uintptr_t{info.alignment} - 1](void* start) {
    return reinterpret_cast<std::byte*>((reinterpret_cast<uintptr_t>(start) + mask) & ~mask);
  };
  self.data = aligned(&self.storage);
  if (self.data - reinterpret_cast<std::byte*>(&self) + size <= size_t(info.type->tp_basicsize)) {
    std::memset(self.data, 0, size);
  } else {
    self.memory = PyMem_Calloc(size + info.alignment, 1);
    if (self.memory == nullptr) throw std::bad_alloc();
    self.data = aligned(self.memory);
  }
  for (size_t index = 0; !self.layout().initial.empty() && index < length; ++index) {
    store_all(self.layout().initial, self.item(index));
  }
  return object;
}

Ref foreign_struct(PyTypeObject* type, const Class& info, void* address, size_t length, Ref owner) {
  Ref object = allocate_struct(type, info, address, length);
  as_struct(object).is_foreign = true;
  as_struct(object).owner = owner.release();
  track(object.get());
  return object;
}

// It holds the root itself, so that no chain of slices grows.
Ref make_view(const Class& info, Struct& parent, std::byte* data, size_t length) {
  return view_within(info, parent.root(), data, length);
}

Ref view_of_all(Struct& self) {
  Ref view = make_view(*self.info, self, self.data, self.size());
  as_struct(view).stride = self.stride;
  return view;
}

Ref nested_view(const Class& info, Struct& parent, std::byte* data) {
  {
    const ObjectLock lock(parent.root().object());
    for (Struct* view = parent.first_view; view != nullptr; view = view->next_view) {
      if (view->data == data && view->info == &info && try_share(view->object())) {
        return Ref::own(view->object());
      }
    }
  }
  Ref object = view_within(info, parent, data, 1);
  allow_try_share(object.get());
  const ObjectLock lock(parent.root().object());
  as_struct(object).next_view = std::exchange(parent.first_view, &as_struct(object));
  return object;
}

Ref copy_of(Struct& original) {
  Ref object = new_struct(*original.info, original.size(), original.item_size);
  Struct& copy = as_struct(object);
  Holdings holdings;
  for (size_t index = 0; index < copy.size(); ++index) {
    std::memcpy(copy.item(index), original.item(index), copy.item_size);
    copy_out(original, original.item(index), copy.data, index * copy.item_size, holdings);
  }
  hold(copy, holdings);
  return object;
}

const Class& bytes_class() {
  static Layout layout;
  static Lazy<Class> lazy;
  return lazy.get([] {
    Class info{BINDINGS_PACKAGE "._internal.Bytes", Class::Kind::Struct, 1, alignof(max_align_t)};
    const std::vector slots = struct_slots({slot(Py_bf_getbuffer, export_bytes)});
    info.layout = &layout;
    info.type = as_type(make_type(info.name, nullptr, sizeof(Struct), slots, {}).release());
    info.type->tp_new = nullptr;
    return info;
  });
}

void store_all(std::span<const InitialValue> values, std::byte* item) {
  for (const InitialValue& each : values) store_integer(item + each.offset, each.size, each.value);
}

void overwrite(Struct& self, std::byte* target, const void* source, size_t size,
               const Holdings& holdings) {
  Struct& root = self.root();
  while (true) {
    Ref before;
    const ObjectLock lock(root.object());
    before = Ref::share(root.kept);
    Ref after =
        before || !holdings.empty()
            ? updated(before.get(), target, static_cast<const std::byte*>(source), size, holdings)
            : Ref();
    if (root.kept != before.get()) continue;  // Allocating let the collector or another thread run.
    std::memmove(target, source, size);
    if (!after) return;
    // `before` still holds the old dict, so nothing is freed under the lock.
    Py_XDECREF(std::exchange(root.kept, after.release()));
    track(root.object());
    return;
  }
}

void hold(Struct& self, const Holdings& holdings) {
  if (!holdings.empty()) overwrite(self, self.data, self.data, 0, holdings);
}

void copy_out(Struct& self, const std::byte* item, std::byte* target, size_t offset,
              Holdings& holdings) {
  Ref kept;
  {
    const ObjectLock lock(self.root().object());
    kept = Ref::share(self.root().kept);
    std::memmove(target + offset, item, self.info->size);
  }
  add_holdings(kept, {item, self.info->size}, offset, holdings);
}

Holdings holdings_of(Struct& self) {
  Ref kept;
  {
    const ObjectLock lock(self.root().object());
    kept = Ref::share(self.root().kept);
  }
  Holdings holdings;
  add_holdings(kept, self.bytes(), 0, holdings);
  return holdings;
}

std::span<std::byte> bytes_of(PyObject* held) {
  return find_struct(held) != nullptr ? as_struct(held).bytes() : bytes_kept_by(held);
}

HeldPointer held_pointer_of(Struct& self, const std::byte* slot) {
  const Ref key = make_int(slot);
  const ObjectLock lock(self.root().object());
  PyObject* kept = self.root().kept;
  return {load<std::byte*>(slot),
          Ref::share(kept != nullptr ? PyDict_GetItemWithError(kept, key.get()) : nullptr)};
}

std::vector<PyType_Slot> struct_slots(std::vector<PyType_Slot> own) {
  own.insert(own.end(), {slot(Py_tp_dealloc, common.deallocate_struct),
                         slot(Py_tp_traverse, traverse_struct), slot(Py_tp_clear, clear_struct)});
  return own;
}

void join_package() {
  if (common.cell_root != nullptr) return;
  common.deallocate_struct = deallocate_struct;
  offer_cells();
  const Ref own = Ref::own(PyCapsule_New(&common, nullptr, nullptr));
  common = *static_cast<Common*>(PyCapsule_GetPointer(shared_value("common", own), nullptr));
}

}  // namespace bindings
