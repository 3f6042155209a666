// What is being held, in one place for all extension modules of the package.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "cuda/driver.hpp"

namespace bindings::holding {

// What one stream has yet to pass, oldest first.
struct Queue {
  struct Entry {
    CUevent event;
    Loans loans;
  };

  std::mutex mutex;
  CUcontext context = nullptr;
  unsigned long long context_id = 0;  // A context that is reset keeps its handle.
  std::deque<Entry> entries;
  std::vector<CUevent> spare_events;
};

// What a graph holds for one of its nodes.
struct NodeHold {
  uintptr_t node;
  CUgraph graph;
  CUuserObject object;
  Ref by_slot;
};

// No thread waits for the GIL or for the driver while it has `mutex`.
struct Shared {
  std::mutex mutex;
  std::map<unsigned long long, std::shared_ptr<Queue>> queues;  // By the stream's ID.
  std::map<uintptr_t, NodeHold*> nodes;
  std::vector<Ref> orphans;         // Their graphs are gone.
  std::atomic<size_t> pending = 0;  // The entries of all queues, and the orphans.
  // Since the queues were last looked at. Threads may lose a count, which does no harm.
  std::atomic<size_t> calls = 0;
  std::atomic<size_t> bytes = 0;
};

// It is never freed: at exit there is no interpreter left to take the references back.
extern Shared* shared;
// A dict of what lasts until a later call: by a registered address, or by an executable graph.
extern PyObject* kept;

// Each module that holds calls this at its import.
void join();

// The program did not choose this moment, so an object that frees its memory as it dies must spoil
// no capture. It needs the GIL.
template <typename Item>
void drop(std::vector<Item> items) {
  if (items.empty()) return;
  std::optional<RelaxedCapture> relaxed;
  {
    const ReleasedGil released;
    relaxed.emplace();
  }
  items.clear();
  const ReleasedGil released;
  relaxed.reset();
}

// Drops what graphs have let go. It needs the GIL.
void drop_orphans();

// Whether a graph is capturing the stream, and then which. It needs no GIL.
CUgraph capturing_graph(CUstream stream);
// Lets a graph, its copies and its executables hold the object. Null where it is held for ever.
CUuserObject hold_in_graph(CUgraph graph, Ref object);

// The objects that must outlast the call, as a list.
Ref lasting_objects(const Loans& loans);

}  // namespace bindings::holding
