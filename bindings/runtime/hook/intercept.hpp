// What the thunks do, and how they get into a library's function tables.
#pragma once

#include "hook/description.hpp"

namespace bindings::hook {

// These need the GIL.
void attach(Library& library, Loader& loader);
// Call it when a trace or a fake has begun or ended.
void refresh_tables();

}  // namespace bindings::hook
