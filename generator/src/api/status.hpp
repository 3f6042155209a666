// How a library's functions say whether they succeeded.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

void plan_status(const Context& context, Api& api);

// What the keys of a [library] would be, for one that names no status.
struct LikelyStatus {
  std::string status;
  std::string success;  // Where that is not zero.
  std::string sentinel;
  std::string describe;
};
LikelyStatus guess_status(const Context& context);

[[nodiscard]] bool is_status(const Context& context, const Api& api, const Type& returned);

}  // namespace bindgen::api
