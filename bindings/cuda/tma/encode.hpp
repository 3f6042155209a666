// The calls that have the driver fill a tensor map. Each raises where the driver refuses.
#pragma once

#include "request.hpp"

namespace bindings::tma {

void encode(CUtensorMap& map, const Request& request);

void encode_address(CUtensorMap& map, uintptr_t address, const Layout& layout);

}  // namespace bindings::tma
