// cuda-bindgen-plan: reads one library's rules and headers, and prints its plan as JSON. The
// `cuda-bindgen` command runs it; its own command line is not public.

#include <algorithm>
#include <iostream>
#include <span>

#include "api/unused_rules.hpp"
#include "base/limits.hpp"
#include "output/json.hpp"
#include "parse/parse.hpp"
#include "rules/rules.hpp"

namespace bindgen {
namespace {

struct Options {
  RuleRequest rules;
  std::vector<std::string> include_folders;
  std::vector<std::string> absent;  // Optional headers, and the classes of other modules.
  std::string libc_folder;          // Without it, only the rules' [library] table is printed.
  std::string target;
};

Options read_options(std::span<char*> arguments) {
  Options options;
  for (size_t index = 0; index < arguments.size(); index += 2) {
    const std::string flag = index + 1 < arguments.size() ? arguments[index] : "";
    if (flag == "--rules") {
      options.rules.files.emplace_back(arguments[index + 1]);
    } else if (flag == "--defaults") {
      options.rules.defaults.emplace_back(arguments[index + 1]);
    } else if (flag == "--release") {
      options.rules.release = arguments[index + 1];
    } else if (flag == "--include") {
      options.include_folders.emplace_back(arguments[index + 1]);
    } else if (flag == "--without") {
      options.absent.emplace_back(arguments[index + 1]);
    } else if (flag == "--target") {
      options.target = arguments[index + 1];
    } else if (flag == "--libc") {
      options.libc_folder = arguments[index + 1];
    } else {
      options.rules.files.clear();
      break;
    }
  }
  if (options.rules.files.empty()) {
    throw Error(
        "usage: cuda-bindgen-plan --rules FILE... [--defaults FILE... --release X.Y --libc DIR "
        "--target TRIPLE --include DIR... --without HEADER_OR_CLASS...]");
  }
  return options;
}

std::string plan(Model model, const Rules& rules) {
  api::add_shared_twins(rules.library, model);
  Context context(model, rules);
  Plan plan{rules.library, api::plan_api(context)};
  plan.description = api::describe(context, plan.api);
  plan.cython = plan_cython(context, plan.api);
  plan.surfaces = surface::plan_surfaces(context, plan.api);
  plan.unbound = model.unbound;
  plan.rule_files = rules.files;
  plan.unused_rules = find_unused_rules(context);
  plan.undecided = std::move(context.undecided);
  return to_json_text(plan);
}

void leave_out(const std::vector<std::string>& absent, Rules& rules) {
  std::erase_if(rules.library.headers, [&](const Header& header) {
    return header.optional && std::ranges::count(absent, header.file) != 0;
  });
  for (ClassRule& rule : rules.classes) {
    if (std::ranges::count(absent, rule.base) == 0) continue;
    if (rule.must_match || !rule.borrowed_type.empty()) {
      throw Error(rule.location, "the package has no class '" + rule.base + "'");
    }
    rule.base.clear();
  }
}

std::string run(const Options& options) {
  Rules rules = read_rules(options.rules);
  if (options.libc_folder.empty()) return to_json_text(rules.library);

  leave_out(options.absent, rules);
  ParseRequest request{.preamble = rules.library.preamble,
                       .include_folders = options.include_folders,
                       .libc_folder = options.libc_folder,
                       .target = options.target,
                       .per_thread_macro = rules.library.per_thread_macro,
                       .by_symbol = rules.library.by_symbol};
  for (const Header& header : rules.library.headers) request.headers.push_back(header.file);
  for (const FunctionRule& rule : rules.functions) {
    HiddenFunctions hidden{rule.location, rule.name.choices};
    if (!rule.declared_with.empty()) {
      hidden.before = "#define " + rule.declared_with + " 1\n";
    } else if (!rule.parameters.empty()) {
      hidden.after = rules.library.status + " " + hidden.names[0] + "(" + rule.parameters + ");\n";
    } else {
      continue;
    }
    request.hidden_functions.push_back(std::move(hidden));
  }
  return plan(parse(request), rules);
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
