// What a generated wrapper may use of this folder. It needs no header of the toolkit.
#pragma once

#include "roles/checks.hpp"

namespace bindings {

// Returns -1 on failure.
int connect_driver_table();

extern const Frameworks kFrameworks;

}  // namespace bindings
