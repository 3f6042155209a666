// cuda-bindgen-plan: reads one library's rules and headers, and prints its plan as JSON. The
// `cuda-bindgen` command runs it; its own command line is not public.

#include <algorithm>
#include <iostream>
#include <span>

#include "base/limits.hpp"
#include "output/json.hpp"
#include "parse/parse.hpp"
#include "plan/plan.hpp"
#include "rules/rules.hpp"

namespace bindgen {
namespace {

struct Options {
  std::vector<std::string> rule_files;
  std::vector<std::string> include_folders;
  std::vector<std::string> absent_headers;
  std::string libc_folder;  // Without it, only the rules' [library] table is printed.
};

Options read_options(std::span<char*> arguments) {
  Options options;
  for (size_t index = 0; index < arguments.size(); index += 2) {
    const std::string flag = index + 1 < arguments.size() ? arguments[index] : "";
    if (flag == "--rules") {
      options.rule_files.emplace_back(arguments[index + 1]);
    } else if (flag == "--include") {
      options.include_folders.emplace_back(arguments[index + 1]);
    } else if (flag == "--without") {
      options.absent_headers.emplace_back(arguments[index + 1]);
    } else if (flag == "--libc") {
      options.libc_folder = arguments[index + 1];
    } else {
      options.rule_files.clear();
      break;
    }
  }
  if (options.rule_files.empty()) {
    throw Error(
        "usage: cuda-bindgen-plan --rules FILE... [--libc DIR --include DIR... --without "
        "HEADER...]");
  }
  return options;
}

std::string run(const Options& options) {
  Rules rules = read_rules(options.rule_files);
  if (options.libc_folder.empty()) return to_json_text(rules.library);

  std::erase_if(rules.library.headers, [&](const Header& header) {
    return header.optional && std::ranges::count(options.absent_headers, header.file) != 0;
  });
  ParseRequest request{.preamble = rules.library.preamble,
                       .include_folders = options.include_folders,
                       .libc_folder = options.libc_folder,
                       .per_thread_macro = rules.library.per_thread_macro};
  for (const Header& header : rules.library.headers) request.headers.push_back(header.file);

  return to_json_text(make_plan(parse(request), rules));
}

}  // namespace
}  // namespace bindgen

int main(int count, char** arguments) {
  bindgen::limit_this_process();
  try {
    std::cout << bindgen::run(bindgen::read_options(std::span(arguments, count).subspan(1)))
              << '\n';
    return std::cout.flush() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
