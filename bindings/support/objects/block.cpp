#include "objects/block.hpp"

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
  const auto [address, held] = held_pointer_of(instance, slot);
  return held && is_block(held.get()) && is_target(address, as_block(held.get())) ? held : Ref();
}

bool is_block(PyObject* object) {
  const PyTypeObject* type = Py_TYPE(object);
  return type->tp_dealloc == deallocate_block ||
         (type->tp_basicsize == sizeof(Block) && std::strcmp(type->tp_name, kBlockClass.name) == 0);
}

}  // namespace bindings
