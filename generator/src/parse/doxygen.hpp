// Turns a Doxygen comment into plain text.
#pragma once

#include <string_view>

#include "model/model.hpp"

namespace bindgen {

Doc read_doxygen(std::string_view comment);

}  // namespace bindgen
