// cuda-bindgen-plan: reads one library's rules and headers, and prints its plan as JSON. The
// `cuda-bindgen` command runs it; its own command line is not public.

#include <algorithm>
#include <iostream>
#include <span>

#include "api/unused_rules.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "output/json.hpp"
#include "parse/parse.hpp"
#include "rules/rules.hpp"

namespace bindgen {
namespace {

struct Options {
  RuleRequest rules;
  std::vector<std::string> include_folders;
  std::vector<std::string> absent;  // Optional headers, other modules, and their classes.
  std::vector<std::string> system_folders;
  std::string target;  // Without it, only the rules' [library] table is printed.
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
    } else if (flag == "--shipped") {
      options.rules.shipped = arguments[index + 1];
    } else if (flag == "--system") {
      options.system_folders.emplace_back(arguments[index + 1]);
    } else {
      options.rules.files.clear();
      break;
    }
  }
  if (options.rules.files.empty()) {
    throw Error(
        "usage: cuda-bindgen-plan --rules FILE... [--defaults FILE... --shipped DIR --release X.Y "
        "--target TRIPLE --system DIR... --include DIR... --without NAME...]");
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
  plan.passed_over = model.passed_over;
  plan.cpp_spellings = model.cpp_spellings;
  plan.likely_status = api::guess_status(context);
  plan.rule_files = rules.files;
  plan.unused_rules = find_unused_rules(context);
  plan.undecided = std::move(context.undecided);
  return to_json_text(plan);
}

void leave_out(const std::vector<std::string>& absent, Rules& rules) {
  std::erase_if(rules.library.headers, [&](const Header& header) {
    return header.optional && std::ranges::count(absent, header.file) != 0;
  });
  std::erase_if(rules.library.cython_imports,
                [&](const auto& import) { return std::ranges::count(absent, import.second) != 0; });
  for (ClassRule& rule : rules.classes) {
    if (std::ranges::count(absent, rule.base) == 0) continue;
    if (rule.must_match || !rule.borrowed_type.empty()) {
      throw Error(rule.location, "the package has no class '" + rule.base + "'");
    }
    rule.base.clear();
  }
}

ParseRequest request_for(const Options& options, const Rules& rules) {
  ParseRequest request{.preamble = rules.library.preamble,
                       .include_folders = options.include_folders,
                       .system_folders = options.system_folders,
                       .compiles_inline = rules.library.fallback_symbol.empty(),
                       .target = options.target,
                       .per_thread_macro = rules.library.per_thread_macro,
                       .by_symbol = rules.library.by_symbol};
  for (const auto& [name, value] : rules.library.defines)
    request.defines.push_back(name + " " + value);
  for (const Header& header : rules.library.headers)
    request.headers.push_back({header.file, header.binds});
  for (const ValueRule& rule : rules.values) {
    std::string_view type = rule.type;
    request.wanted_types.emplace(take_word(type));
  }
  for (const ClassRule& rule : rules.classes) {
    if (!rule.initializer.empty())
      request.initializers.push_back({rule.location, rule.name.choices[0], rule.initializer});
  }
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
  return request;
}

std::string run(const Options& options) {
  Rules rules = read_rules(options.rules);
  if (options.target.empty()) return to_json_text(rules.library);
  leave_out(options.absent, rules);
  return plan(parse(request_for(options, rules)), rules);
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
