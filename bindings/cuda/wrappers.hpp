// What a generated wrapper may use of this folder. It needs no header of the toolkit.
#pragma once

#include "cuda/holding/graphs.hpp"
#include "cuda/holding/streams.hpp"
#include "cuda/operands.hpp"
#include "roles/checks.hpp"

namespace bindings {

// Returns -1 on failure.
int connect_driver_table();

extern const Frameworks kFrameworks;

// The bytes of one element of a CUDA array. For no array, or one of blocks, it is 1.
Extent element_size_of(uintptr_t array);

}  // namespace bindings
