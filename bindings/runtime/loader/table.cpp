#include "loader/table.hpp"

#include "python/helpers.hpp"

namespace bindings {

Resolve find_loader(const char* library) noexcept {
  return guarded<Resolve>(nullptr, [&] {
    Helper::load_all();
    const Ref capsule = package_attribute("_internal." + std::string(library) + "._resolve");
    return reinterpret_cast<Resolve>(PyCapsule_GetPointer(capsule.get(), kResolveCapsule));
  });
}

void* resolve_from_any_thread(Resolve resolve, size_t index, Entries entries) noexcept {
  if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) return nullptr;
  const PyGILState_STATE state = PyGILState_Ensure();
  void* entry = resolve(index, entries);
  PyGILState_Release(state);
  return entry;
}

}  // namespace bindings
