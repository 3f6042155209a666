// Says why the driver refused. The rules here never refuse a map that it has accepted.
#pragma once

#include "request.hpp"

namespace bindings::tma {

[[noreturn]] void explain_refusal(CUresult status, const Request& request);

// For a failure that the arguments have no part in.
[[noreturn]] void explain_failure(CUresult status);

void check_address(uintptr_t address, const Layout& layout);

}  // namespace bindings::tma
