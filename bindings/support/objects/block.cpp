#include "objects/block.hpp"

#include <algorithm>
#include <array>

#include "objects/classes.hpp"

namespace bindings {
namespace {

constexpr size_t kAlignment = 128;  // The most that a CUDA type asks for.
const Class kBlockClass{BINDINGS_PACKAGE "._internal.Block", Class::Kind::Struct, 0, kAlignment,
                        ""};

// It differs from an instance's, so that a block is never taken for one.
void deallocate_block(PyObject* object) {
  std::byte* memory = as_block(object).instance.data;
  deallocate_instance(object);
  ::operator delete (memory, std::align_val_t{kAlignment});
}

bool is_block(PyObject* object) { return Py_TYPE(object)->tp_dealloc == deallocate_block; }

PyTypeObject* block_type() {
  static Lazy<Ref> lazy;
  const Ref& type = lazy.get([] {
    std::array slots{PyType_Slot{Py_tp_dealloc, reinterpret_cast<void*>(deallocate_block)},
                     PyType_Slot{Py_tp_traverse, reinterpret_cast<void*>(traverse_instance)},
                     PyType_Slot{Py_tp_clear, reinterpret_cast<void*>(clear_instance)},
                     PyType_Slot{}};
    PyType_Spec spec{kBlockClass.name, sizeof(Block), 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                     slots.data()};
    return Ref::own(PyType_FromSpec(&spec));
  });
  return reinterpret_cast<PyTypeObject*>(type.get());
}

// An empty list is stored as NULL.
bool is_target_of(const std::byte* slot, PyObject* object) {
  if (!is_block(object)) return false;
  const Block& block = as_block(object);
  return load<std::byte*>(slot) == (block.length != 0 ? block.instance.data : nullptr);
}

void require_items(const std::byte* record, const Field& field, size_t length) {
  if (field.count_name == nullptr) return;
  const uint64_t count = load_integer(record + field.count_offset, field.count_size, true);
  if (count <= length) return;
  fail(size_error(), std::string(field.count_name) + " is " +
                         std::to_string(static_cast<int64_t>(count)) + ", but " + field.name +
                         " has a length of " + std::to_string(length));
}

}  // namespace

Ref make_block(const Field& field, size_t length, size_t size) {
  const auto release = [](void* memory) {
    ::operator delete (memory, std::align_val_t{kAlignment});
  };
  std::unique_ptr<void, decltype(release)> memory(
      ::operator new (size, std::align_val_t{kAlignment}));
  Ref object = make_instance(block_type(), kBlockClass, std::memset(memory.get(), 0, size));
  Block& block = as_block(object.get());
  block.instance.data = static_cast<std::byte*>(memory.release());
  block.field = &field;
  block.length = length;
  return object;
}

Ref block_at(Instance& instance, const std::byte* slot) {
  const Ref kept = kept_by(instance);
  PyObject* held = kept ? PyDict_GetItemWithError(kept.get(), make_int(slot).get()) : nullptr;
  return held != nullptr && is_target_of(slot, held) ? Ref::share(held) : Ref();
}

void check_count(std::span<const std::byte> structs, size_t offset, PyObject* object) {
  if (!is_block(object)) return;
  const Block& block = as_block(object);
  const Field& field = *block.field;
  // Another member of a union can cover the pointer without covering the rest of its struct.
  const size_t end =
      std::max(field.offset + sizeof(void*), size_t{field.count_offset} + field.count_size);
  if (offset < field.offset || offset - field.offset + end > structs.size()) return;
  if (is_target_of(&structs[offset], object)) {
    require_items(&structs[offset - field.offset], field, block.length);
  }
}

Ref pin_and_check(Instance& instance) {
  for (const Field& field : instance.info->definition().fields) {
    if (field.role == Field::Role::list && load<void*>(instance.data + field.offset) == nullptr) {
      require_items(instance.data, field, 0);
    }
  }
  Ref kept = kept_by(instance);
  for_each_kept(kept.get(), instance.data, instance.info->size,
                [&](size_t offset, PyObject* /*key*/, PyObject* held) {
                  check_count({instance.data, instance.info->size}, offset, held);
                });
  return kept;
}

}  // namespace bindings
