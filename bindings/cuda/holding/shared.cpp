#include "cuda/holding/shared.hpp"

#include "cuda/holding/streams.hpp"
#include "python/helpers.hpp"

const std::atomic<size_t>* bindings::pending_loans = nullptr;

namespace bindings::holding {

Shared* shared = nullptr;
PyObject* kept = nullptr;

namespace {

// The driver calls this on a thread of its own, which may not call CUDA as a dying tensor does.
void orphan(void* object) {
  const std::lock_guard lock(shared->mutex);
  shared->orphans.push_back(Ref::own(static_cast<PyObject*>(object)));
  ++shared->pending;
  if (shared->orphans.size() > 1 || Py_IsInitialized() == 0 || is_finalizing()) return;
  Py_AddPendingCall([](void* /*unused*/) { return drop_orphans(), 0; }, nullptr);
}

}  // namespace

void join() {
  if (shared != nullptr) return;
  static Shared* const own = new Shared;
  PyObject* first = shared_value("holding", Ref::own(PyCapsule_New(own, nullptr, nullptr)));
  kept = shared_value("kept", Ref::own(PyDict_New()));
  shared = static_cast<Shared*>(PyCapsule_GetPointer(first, nullptr));
  pending_loans = &shared->pending;
  // A child cannot ask about its parent's events, and the locks may be taken.
  if (shared == own) os::call_in_forked_child([] { new (shared) Shared; });
}

void drop_orphans() {
  std::vector<Ref> orphans;
  {
    const std::lock_guard lock(shared->mutex);
    orphans.swap(shared->orphans);
    shared->pending -= orphans.size();
  }
  drop(std::move(orphans));
}

CUgraph capturing_graph(CUstream stream) {
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
#if CUDA_VERSION >= 13000
  attempt(driver::fn_cuStreamGetCaptureInfo, stream, &status, nullptr, &graph, nullptr, nullptr,
          nullptr);
#else
  attempt(driver::fn_cuStreamGetCaptureInfo, stream, &status, nullptr, &graph, nullptr, nullptr);
#endif
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

CUuserObject hold_in_graph(CUgraph graph, Ref object) {
  PyObject* held = object.release();
  const ReleasedGil released;
  CUuserObject holder = nullptr;
  const bool is_held = attempt(driver::fn_cuUserObjectCreate, &holder, held, orphan, 1,
                               CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) == CUDA_SUCCESS &&
                       attempt(driver::fn_cuGraphRetainUserObject, graph, holder, 1,
                               CU_GRAPH_USER_OBJECT_MOVE) == CUDA_SUCCESS;
  return is_held ? holder : nullptr;
}

Ref lasting_objects(const Loans& loans) {
  Ref list = Ref::own(PyList_New(0));
  for (const Loan& loan : loans) {
    if (!loan.ends_with_call) check(PyList_Append(list.get(), loan.object.get()));
  }
  return list;
}

}  // namespace bindings::holding
