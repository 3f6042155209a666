#include "loader/table.hpp"

#include "python/helpers.hpp"

namespace bindings {

Loader* join_loader(const char* library, Entries table) noexcept {
  return guarded<Loader*>(nullptr, [&] {
    Helper::load_all();
    const Ref capsule = package_attribute("_internal." + std::string(library) + "._loader");
    auto* loader = static_cast<Loader*>(PyCapsule_GetPointer(capsule.get(), kLoaderCapsule));
    if (loader != nullptr) loader->add_table(table);
    return loader;
  });
}

void* resolve_from_any_thread(void* (*resolve)(size_t), size_t index) noexcept {
  if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) return nullptr;
  const PyGILState_STATE state = PyGILState_Ensure();
  void* entry = resolve(index);
  PyGILState_Release(state);
  return entry;
}

}  // namespace bindings
