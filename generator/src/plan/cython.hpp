// Plans the Cython interface. Cython derives each capsule's signature string from these
// declarations, so their spelling is part of the binary interface that prebuilt wheels check.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

CythonPlan plan_cython(const Context& context, const std::vector<FunctionPlan>& functions);

}  // namespace bindgen
