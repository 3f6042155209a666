#include "objects/instance.hpp"

#include "core/memory.hpp"
#include "objects/block.hpp"
#include "objects/classes.hpp"

namespace bindings {
namespace {

std::byte* own_storage(Instance& instance) {
  const auto start = reinterpret_cast<uintptr_t>(&instance.storage);
  const uintptr_t mask = instance.info->alignment - 1;
  return reinterpret_cast<std::byte*>((start + mask) & ~mask);
}

// Most instances refer to nothing, and never need the collector's attention.
void track(Instance& instance) {
  if (PyObject_GC_IsTracked(instance.object()) == 0) PyObject_GC_Track(instance.object());
}

bool is_recyclable(const PyTypeObject* type) {
  return kRecycles && type->tp_basicsize == sizeof(Instance) &&
         type->tp_dealloc == root_classes.deallocate;
}

[[gnu::always_inline]] inline Ref allocate(PyTypeObject* type) {
  SpareInstances& spares = *root_classes.spares;
  if (is_recyclable(type) && spares.count > 0) {
    return Ref::own(PyObject_Init(spares.objects[--spares.count], type));
  }
  return Ref::own(reinterpret_cast<PyObject*>(PyObject_GC_New(Instance, type)));
}

void unlink_view(Instance& view) {
  const ObjectLock lock(view.root().object());
  Instance** link = &view.parent->first_view;
  while (*link != nullptr && *link != &view) link = &(*link)->next_view;
  if (*link != nullptr) *link = view.next_view;
}

bool points_into(PyObject* held, const void* address) {
  return is_block(held) ? as_instance(held).data == address : room_in(held, address).has_value();
}

// The user's memory outlives a view of it, and must not point at the lists that die with the view.
// That memory may be gone already, so it is written only where it still holds such a pointer.
void withdraw_lists(Instance& view) {
  if (view.kept == nullptr || !view.is_struct() || is_block(view.object()) || !view.is_foreign())
    return;
  for_each_kept(view.kept, view.data, view.info->size,
                [&](size_t offset, PyObject* /*key*/, PyObject* held) {
                  void* pointer = nullptr;
                  if (is_block(held) && try_copy(&pointer, view.data + offset, sizeof pointer) &&
                      points_into(held, pointer)) {
                    store<void*>(view.data + offset, nullptr);
                  }
                });
}

// A published dict never changes, so that a call in another thread can rely on it.
Ref updated(PyObject* kept, const std::byte* start, const std::byte* source, size_t size,
            const Holdings& holdings) {
  Ref copy = Ref::own(PyDict_New());
  for_each_kept(kept, nullptr, SIZE_MAX, [&](size_t address, PyObject* key, PyObject* value) {
    // A pointer that is only moved, as by `+=`, still needs what it held.
    const size_t offset = address - reinterpret_cast<uintptr_t>(start);
    const bool is_needed = offset >= size || (offset + sizeof(void*) <= size &&
                                              points_into(value, load<void*>(source + offset)));
    if (is_needed) check(PyDict_SetItem(copy.get(), key, value));
  });
  for (const Held& held : holdings) {
    check(PyDict_SetItem(copy.get(), make_int(start + held.offset).get(), held.object.get()));
  }
  return copy;
}

}  // namespace

bool Instance::is_foreign() { return parent == nullptr && data != own_storage(*this); }

void initialize(Instance& instance, const Class& info, void* address) {
  instance.info = &info;
  instance.parent = instance.first_view = instance.next_view = nullptr;
  instance.kept = nullptr;
  instance.storage = 0;
  instance.data = address != nullptr ? static_cast<std::byte*>(address) : own_storage(instance);
  if (address != nullptr || info.kind != Class::Kind::Struct) return;
  std::memset(instance.data, 0, info.size);
  for (const InitialValue& initial : info.definition().initial) {
    store_integer(instance.data + initial.offset, initial.size, initial.value);
  }
}

[[gnu::flatten]] Ref make_instance(PyTypeObject* type, const Class& info, void* address) {
  Ref object = allocate(type);
  initialize(as_instance(object.get()), info, address);
  return object;
}

Ref make_instance(Class& info) { return make_instance(python_class(info), info); }

[[gnu::flatten]] Ref make_cell(Class& info, uint64_t bits) {
  Ref cell = make_instance(python_class(info), info);
  store_integer(&as_instance(cell.get()).storage, info.size, bits);
  return cell;
}

Ref make_view(Class& info, Instance& parent, std::byte* data) {
  Ref object = make_instance(python_class(info), info, data);
  Instance& view = as_instance(object.get());
  Py_INCREF(parent.object());
  view.parent = &parent;
  track(view);
  return object;
}

Ref nested_view(Class& info, Instance& parent, std::byte* data) {
  {
    const ObjectLock lock(parent.root().object());
    for (Instance* view = parent.first_view; view != nullptr; view = view->next_view) {
      if (view->data == data && view->info == &info && try_share(view->object())) {
        return Ref::own(view->object());
      }
    }
  }
  Ref object = make_view(info, parent, data);
  allow_try_share(object.get());
  Instance& view = as_instance(object.get());
  const ObjectLock lock(parent.root().object());
  view.next_view = std::exchange(parent.first_view, &view);
  return object;
}

Ref kept_by(Instance& instance) {
  const ObjectLock lock(instance.root().object());
  return Ref::share(instance.root().kept);
}

HeldPointer held_pointer_in(PyObject* kept, const std::byte* slot) {
  auto* address = load<std::byte*>(slot);
  if (kept == nullptr) return {address, {}};
  return {address, Ref::share(PyDict_GetItemWithError(kept, make_int(slot).get()))};
}

HeldPointer held_pointer_of(Instance& instance, const std::byte* slot) {
  Ref kept;
  const ObjectLock lock(instance.root().object());
  kept = Ref::share(instance.root().kept);
  return held_pointer_in(kept.get(), slot);
}

void overwrite(Instance& instance, std::byte* target, const void* source, size_t size,
               const Holdings& holdings) {
  Instance& root = instance.root();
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
    track(root);
    return;
  }
}

void copy_out(Instance& instance, std::byte* target, size_t offset, Holdings& holdings) {
  copy_out(instance, instance.data, target, offset, holdings);
}

void copy_out(Instance& instance, const std::byte* item, std::byte* target, size_t offset,
              Holdings& holdings) {
  Ref kept;
  {
    const ObjectLock lock(instance.root().object());
    kept = Ref::share(instance.root().kept);
    std::memcpy(target + offset, item, instance.info->size);
  }
  for_each_kept(kept.get(), item, instance.info->size,
                [&](size_t inner, PyObject* /*key*/, PyObject* value) {
                  holdings.push_back({offset + inner, Ref::share(value)});
                });
}

void deallocate_instance(PyObject* object) {
  Instance& instance = as_instance(object);
  PyTypeObject* type = Py_TYPE(object);
  PyObject_GC_UnTrack(object);
  if (instance.kept != nullptr) clear_instance(object);
  if (instance.parent != nullptr) {
    unlink_view(instance);
    Py_DECREF(instance.parent->object());
  }
  SpareInstances& spares = *root_classes.spares;
  if (is_recyclable(type) && spares.count < spares.objects.size()) {
    spares.objects[spares.count++] = object;
  } else {
    PyObject_GC_Del(object);
  }
  Py_DECREF(type);
}

int traverse_instance(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(object));
  Py_VISIT(as_instance(object).parent);
  Py_VISIT(as_instance(object).kept);
  return 0;
}

// A view keeps its parent to the end. Every cycle also passes through a dict.
int clear_instance(PyObject* object) {
  withdraw_lists(as_instance(object));
  Py_CLEAR(as_instance(object).kept);
  return 0;
}

}  // namespace bindings
