// One launch: its dimensions, its keywords, and the call of the driver.
#pragma once

#include <vector>

#include "driver.hpp"

namespace bindings::kernel {

// `values` and `keywords` are those of a vectorcall. `sizes` is null where they are unknown.
void launch(CUfunction function, const std::vector<size_t>* sizes,
            std::span<PyObject* const> values, PyObject* keywords);

}  // namespace bindings::kernel
