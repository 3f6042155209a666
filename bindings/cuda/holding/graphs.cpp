#include "cuda/holding/graphs.hpp"

#include "cuda/holding/shared.hpp"

namespace bindings {
namespace {

using holding::kept;
using holding::NodeHold;
using holding::shared;

// Empty where there is none.
Ref item_of(PyObject* dict, uintptr_t key) {
  const ObjectLock lock(dict);
  return Ref::share(PyDict_GetItem(dict, make_int(key).get()));
}

Ref item_or(PyObject* dict, uintptr_t key, const Ref& fallback) {
  const ObjectLock lock(dict);
  return Ref::own(Py_XNewRef(PyDict_SetDefault(dict, make_int(key).get(), fallback.get())));
}

// A node's parameters may be read, changed in part and set again. The other pointers then come as
// raw addresses, so only the slots that were lent anew are replaced.
Ref merged(const Ref& before, const Borrower& borrower) {
  Ref lent = Ref::own(PyDict_New());
  for (const Loan& loan : borrower.loans) {
    if (loan.ends_with_call) continue;
    const Ref list = item_or(lent.get(), loan.slot, Ref::own(PyList_New(0)));
    check(PyList_Append(list.get(), loan.object.get()));
  }
  if (before) check(PyDict_Merge(lent.get(), before.get(), 0));
  return lent;
}

void forget_node(PyObject* capsule) {
  const std::unique_ptr<NodeHold> hold(
      static_cast<NodeHold*>(PyCapsule_GetPointer(capsule, nullptr)));
  const std::lock_guard lock(shared->mutex);
  const auto found = shared->nodes.find(hold->node);
  if (found != shared->nodes.end() && found->second == hold.get()) shared->nodes.erase(found);
}

void hold_node(uintptr_t node, CUgraph graph, Ref by_slot) {
  look_for_driver();
  auto hold = std::make_unique<NodeHold>(NodeHold{node, graph, nullptr, std::move(by_slot)});
  const Ref capsule = Ref::own(PyCapsule_New(hold.get(), nullptr, forget_node));
  NodeHold* own = hold.release();
  own->object = holding::hold_in_graph(graph, capsule);
  const std::lock_guard lock(shared->mutex);
  shared->nodes[node] = own;
}

void let_go(const NodeHold& hold) {
  if (hold.object == nullptr) return;
  const ReleasedGil released;
  attempt(driver::fn_cuGraphReleaseUserObject, hold.graph, hold.object, 1);
}

// Null before CUDA 13.1.
CUgraph graph_of([[maybe_unused]] uintptr_t node) {
  CUgraph graph = nullptr;
#if CUDA_VERSION >= 13010
  look_for_driver();
  const ReleasedGil released;
  attempt(driver::fn_cuGraphNodeGetContainingGraph, reinterpret_cast<CUgraphNode>(node), &graph);
#endif
  return graph;
}

}  // namespace

bool graph_keeps(uintptr_t stream, const Ref& object) {
  look_for_driver();
  CUgraph graph = nullptr;
  {
    const ReleasedGil released;
    graph = holding::capturing_graph(reinterpret_cast<CUstream>(stream));
  }
  if (graph != nullptr) holding::hold_in_graph(graph, object);
  return graph != nullptr;
}

void hold_for_new_node(const Borrower& borrower, uintptr_t node, uintptr_t graph) {
  if (borrower.has_lasting_loans())
    return hold_node(node, reinterpret_cast<CUgraph>(graph), merged({}, borrower));
  const std::lock_guard lock(shared->mutex);
  shared->nodes.erase(node);  // A node that is gone may have had this handle.
}

// An executable that was made earlier keeps the former loans, through its own reference.
void hold_for_node(const Borrower& borrower, uintptr_t node) {
  if (!borrower.has_lasting_loans()) return;
  holding::drop_orphans();
  NodeHold former{.graph = graph_of(node)};
  {
    const std::lock_guard lock(shared->mutex);
    const auto found = shared->nodes.find(node);
    if (found != shared->nodes.end() &&
        (former.graph == nullptr || former.graph == found->second->graph)) {
      former = *found->second;
    }
  }
  if (former.graph == nullptr) {
    // Nothing tells when its graph is gone. Each object is at least kept only once.
    const Ref for_ever = item_or(kept, 0, Ref::own(PyDict_New()));
    for (const Loan& loan : borrower.loans) {
      if (!loan.ends_with_call) item_or(for_ever.get(), key_of(loan.object.get()), loan.object);
    }
    return;
  }
  hold_node(node, former.graph, merged(former.by_slot, borrower));
  let_go(former);
}

void hold_for_executable_node(const Borrower& borrower, uintptr_t executable, uintptr_t node) {
  if (!borrower.has_lasting_loans()) return;
  const Ref nodes = item_or(kept, executable, Ref::own(PyDict_New()));
  if (!PyDict_Check(nodes.get())) return;
  const Ref by_slot = merged(item_of(nodes.get(), node), borrower);
  check(PyDict_SetItem(nodes.get(), make_int(node).get(), by_slot.get()));
}

void borrow_from_executable(Borrower& borrower, uintptr_t executable) {
  if (PyDict_Size(kept) == 0) return;
  if (const Ref nodes = item_of(kept, executable); nodes && PyDict_Check(nodes.get()))
    borrower.add({Ref::own(PyDict_Values(nodes.get()))});
}

// Two libraries may each have one address registered, so the list has an item for each.
void hold_for_registration(const Borrower& borrower, uintptr_t address) {
  if (address == 0) return;
  const Ref registrations = item_or(kept, address, Ref::own(PyList_New(0)));
  const Ref objects = holding::lasting_objects(borrower.loans);
  // The last item is the first to go, and any one of them keeps the memory alive.
  if (!PyList_Check(registrations.get())) return;
  check(borrower.has_lasting_loans() ? PyList_Insert(registrations.get(), 0, objects.get())
                                     : PyList_Append(registrations.get(), objects.get()));
}

void release_owner(uintptr_t owner) {
  NodeHold destroyed{};
  {
    const std::lock_guard lock(shared->mutex);
    if (const auto node = shared->nodes.find(owner); node != shared->nodes.end())
      destroyed = {.graph = node->second->graph, .object = node->second->object};
    std::erase_if(shared->nodes, [&](const auto& each) {
      return each.first == owner || key_of(each.second->graph) == owner;
    });
  }
  let_go(destroyed);
  holding::drop_orphans();
  const Ref held = owner != 0 ? item_of(kept, owner) : Ref();
  if (!held) return;
  const Py_ssize_t count = PyList_Check(held.get()) ? PyList_Size(held.get()) : 0;
  check(count > 1 ? PySequence_DelItem(held.get(), count - 1)
                  : PyDict_DelItem(kept, make_int(owner).get()));
}

}  // namespace bindings
