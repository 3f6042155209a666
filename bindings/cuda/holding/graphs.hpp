// Keeps what a call has borrowed alive for as long as a graph or a registration uses it.
//
// Each function with a borrower follows a call that succeeded.
#pragma once

#include "roles/checks.hpp"

namespace bindings {

// A handle or an address, as the number that stands for it here.
template <typename Value>
uintptr_t key_of(Value value) {
  if constexpr (std::is_same_v<Value, AnyPointer>) {
    return reinterpret_cast<uintptr_t>(value.address);
  } else if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<uintptr_t>(value);
  } else {
    return static_cast<uintptr_t>(value);
  }
}

// Whether a graph is capturing the stream, and now keeps the object.
bool graph_keeps(uintptr_t stream, const Ref& object);

void hold_for_new_node(const Borrower& borrower, uintptr_t node, uintptr_t graph);
void hold_for_node(const Borrower& borrower, uintptr_t node);
void hold_for_executable_node(const Borrower& borrower, uintptr_t executable, uintptr_t node);
// Before a launch: it borrows what was set in the executable itself, which may be replaced.
void borrow_from_executable(Borrower& borrower, uintptr_t executable);
void hold_for_registration(const Borrower& borrower, uintptr_t address);
// For an address that was unregistered, or a graph, a node or an executable that was destroyed.
void release_owner(uintptr_t owner);

}  // namespace bindings
