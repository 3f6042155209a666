#include "loader/table.hpp"

#include "core/python.hpp"
#include "loader/interface.hpp"

namespace bindings {

void* resolve(const char* library, size_t index, std::atomic<void*>* entries,
              size_t count) noexcept {
  if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) return nullptr;
  const PyGILState_STATE state = PyGILState_Ensure();
  void* entry = guarded<void*>(nullptr, [&] {
    const Ref capsule = package_attribute("_internal." + std::string(library) + "._resolve");
    void* function = PyCapsule_GetPointer(capsule.get(), kResolveCapsule);
    return function != nullptr ? reinterpret_cast<Resolve>(function)(index, {entries, count})
                               : nullptr;
  });
  PyGILState_Release(state);
  return entry;
}

}  // namespace bindings
