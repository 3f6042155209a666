// Removes the markup within one line of a Doxygen comment: inline commands, links and HTML.
// What it marks as code gets backticks.
#pragma once

#include <string>
#include <string_view>

namespace bindgen {

std::string plain_text(std::string_view line);

}  // namespace bindgen
