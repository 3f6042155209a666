#include "parse/parse.hpp"

#include <algorithm>
#include <filesystem>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "parse/declarations.hpp"
#include "parse/initializers.hpp"
#include "parse/inline_functions.hpp"
#include "parse/macros.hpp"
#include "parse/refusals.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

std::string include_lines(const ParseRequest& request) {
  std::string source;
  for (const std::string& define : request.defines) source += "#define " + define + "\n";
  for (const std::string& header : request.preamble) source += "#include <" + header + ">\n";
  for (const BoundHeader& header : request.headers) source += "#include <" + header.file + ">\n";
  return source;
}

std::vector<std::string> compiler_arguments(const ParseRequest& request,
                                            const std::string& error_limit) {
  // Under C99, the headers silently drop their alignment attributes.
  std::vector<std::string> arguments{"-xc",
                                     "-std=gnu11",
                                     "--target=" + request.target,
                                     "-nostdinc",
                                     "-w",
                                     "-Wno-error=implicit-function-declaration",
                                     "-ferror-limit=" + error_limit,
                                     "-fno-spell-checking",
                                     "-D_GNU_SOURCE"};  // As C++ compilers have it.
  for (const std::string& folder : request.include_folders) arguments.push_back("-I" + folder);
  for (const std::string& folder : request.system_folders) arguments.push_back("-isystem" + folder);
  return arguments;
}

void refuse_large_headers(const ParseRequest& request) {
  for (const std::string& folder : request.include_folders) {
    for (const BoundHeader& header : request.headers) {
      const std::filesystem::path path = std::filesystem::path(folder) / header.file;
      std::error_code absent;
      const uintmax_t size = std::filesystem::file_size(path, absent);
      if (absent || size <= kMaxHeaderMebibytes << 20) continue;
      throw Error(path.string() + " is larger than " + std::to_string(kMaxHeaderMebibytes) +
                  " MiB");
    }
  }
}

// Replaces the named type at the bottom of `type` by another name for it.
void rename(Type& type, const std::string& alias) {
  if (type.is(Kind::Pointer)) return rename(type.parts.front(), alias);
  type.kind = Kind::Typedef;
  type.name = alias;
}

class Parser {
 public:
  Parser(const ParseRequest& request, std::set<std::string>& whole,
         const HiddenFunctions& hidden = {})
      : request_(request),
        includes_(hidden.before + include_lines(request) + hidden.after),
        probe_arguments_(compiler_arguments(request, "0")),
        unit_(includes_, compiler_arguments(request, "1")),
        bodies_(unit_),
        files_(unit_, request),
        reader_(files_, whole, model_) {}

  Model run() && {
    unit_.throw_first_error(request_.headers.back().file);
    for (const CXCursor cursor : unit_.top_level()) sort(cursor);
    read_macros();
    read_functions();
    if (!request_.per_thread_macro.empty()) read_per_thread_symbols();
    for (const Initializer& initializer : request_.initializers)
      read_initializer(initializer, includes_, probe_arguments_, model_);
    files_.describe(model_);
    model_.long_size = contains(request_.target, "windows") ? sizeof(int32_t) : sizeof(int64_t);
    return std::move(model_);
  }

  // Their types are named, and so stand for those of the plain headers.
  std::vector<Function> read_beyond(const Model& plain, const std::vector<std::string>& names) && {
    unit_.throw_first_error(request_.headers.back().file);
    std::vector<Function> found;
    for (const CXCursor cursor : unit_.top_level()) {
      if (cursor.kind != CXCursor_FunctionDecl) continue;
      const std::string name = clang::spelling(cursor);
      const auto is_match = [&](const std::string& pattern) { return matches(pattern, name); };
      if (std::ranges::none_of(names, is_match) || plain.find_function(name) != nullptr ||
          std::ranges::count(found, name, &Function::name) != 0)
        continue;
      try {
        found.push_back(reader_.read_function(cursor));
      } catch (const Unbindable& unbindable) {
        throw Error(unbindable.reason);
      }
      found.back().name = name;
      found.back().is_hidden = true;
    }
    return found;
  }

 private:
  void pass_over(CXCursor cursor, const std::string& reason) {
    model_.passed_over.push_back(
        {clang::spelling(cursor), clang::position(cursor).location(), reason});
  }

  void sort(CXCursor cursor) {
    if (cursor.kind == CXCursor_MacroDefinition) bodies_.define(cursor);
    if (cursor.kind == CXCursor_MacroExpansion) return;
    const std::string name = clang::spelling(cursor);
    const bool is_wanted =
        cursor.kind == CXCursor_TypedefDecl && request_.wanted_types.contains(name);
    if (!is_wanted && files_.owner_of(cursor).header.empty()) return;
    const bool is_private = name.starts_with('_');
    if (is_private && (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl))
      return pass_over(cursor, "its name is a private one");
    switch (cursor.kind) {
      case CXCursor_MacroDefinition:
        if (is_private) break;
        if (clang_Cursor_isMacroFunctionLike(cursor) != 0)
          return pass_over(cursor, "it is a macro with arguments");
        return macros_.push_back(cursor);
      case CXCursor_FunctionDecl: return functions_.push_back(cursor);
      case CXCursor_TypedefDecl:
      case CXCursor_StructDecl:
      case CXCursor_UnionDecl:
      case CXCursor_EnumDecl:
        reader_.attempt(cursor, [&] { reader_.read_type(clang_getCursorType(cursor), cursor); });
        break;
      case CXCursor_VarDecl: return reader_.attempt(cursor, [&] { read_variable(cursor); });
      default: break;
    }
  }

  void read_variable(CXCursor cursor) {
    const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const MacroValue value = initial_value(cursor);
    if (clang_isConstQualifiedType(type) == 0) throw Unbindable{"it is a variable"};
    if (!value.number.empty())
      return model_.constants.push_back({reader_.describe(cursor), value.number, value.is_integer});
    if (clang_Cursor_getStorageClass(cursor) != CX_SC_Extern || type.kind == CXType_Record ||
        clang_getArrayElementType(type).kind != CXType_Invalid) {
      throw Unbindable{"it is a constant, but no number or handle"};
    }
    if (std::ranges::count(model_.variables, clang::spelling(cursor), &Variable::name) == 0)
      model_.variables.push_back(reader_.read_variable(cursor));
  }

  void pass_over_macro(CXCursor macro) {
    if (std::ranges::count(request_.initializers, clang::spelling(macro), &Initializer::macro) == 0)
      pass_over(macro, "it is a macro, and no constant number");
  }

  void read_macros() {
    std::vector<std::string> names;
    std::map<std::string, CXCursor> definitions;
    for (const CXCursor macro : macros_) {
      const std::string name = clang::spelling(macro);
      if (!bodies_.can_probe(name)) {
        if (!bodies_.is_empty(name)) pass_over_macro(macro);
        continue;
      }
      if (definitions.insert_or_assign(name, macro).second) names.push_back(name);
    }
    std::map<std::string, Type> types;
    for (const Type& type : model_.type_order) types.insert_or_assign(type.name, type);
    MacroProbe probe = probe_macros(includes_, probe_arguments_, names);
    for (const std::string& name : names) {
      const MacroValue& value = probe.values[name];
      if (value.expansion == name) continue;
      const CXCursor macro = definitions.at(name);
      if (!value.number.empty()) {
        reader_.attempt(macro, [&] {
          model_.constants.push_back({reader_.describe(macro), value.number, value.is_integer});
        });
      } else if (probe.external_functions.contains(value.expansion)) {
        if (!request_.by_symbol)
          reader_.attempt(
              macro, [&] { function_aliases_[value.expansion].push_back(checked_name(macro)); });
      } else if (const auto type = types.find(value.expansion); type != types.end()) {
        reader_.attempt(macro, [&] { add_type_alias(reader_.describe(macro), type->second); });
      } else if (!value.expansion.empty()) {
        pass_over_macro(macro);
      }
    }
  }

  void add_type_alias(const Declaration& macro, const Type& target) {
    if (!model_.typedefs.try_emplace(macro.name, Typedef{macro, target, true}).second) return;
    model_.type_order.push_back({.kind = Kind::Typedef, .name = macro.name, .size = target.size});
  }

  // The tree shows what a macro became, but Cython's signatures hold what the prototype wrote.
  void restore_type_aliases(CXCursor cursor, Function& function) {
    for (size_t index = 0; index < function.parameters.size(); ++index) {
      for (const auto& word :
           reader_.written_identifiers(clang_Cursor_getArgument(cursor, index))) {
        const auto alias = model_.typedefs.find(word);
        if (alias == model_.typedefs.end() || !alias->second.is_macro) continue;
        rename(function.parameters[index].type, word);
      }
    }
  }

  void read_functions() {
    for (const CXCursor cursor : functions_)
      reader_.attempt(cursor, [&] { read_function(cursor); });
  }

  void read_function(CXCursor cursor) {
    Function function = reader_.read_function(cursor);
    if (function.is_inline && request_.compiles_inline) require_self_contained(cursor, files_);
    restore_type_aliases(cursor, function);
    std::vector<std::string> names = function_aliases_[function.symbol];
    // Where a macro with arguments builds the declaration, what is written is no name.
    const bool is_name = function.symbol.starts_with(function.name) ||
                         std::ranges::find(names, function.name) != names.end();
    names.insert(names.begin(), is_name && !request_.by_symbol ? function.name : function.symbol);
    for (const std::string& name : names) {
      function.name = name;
      if (model_.find_function(name) == nullptr) model_.functions.push_back(function);
    }
  }

  void read_per_thread_symbols() {
    std::vector<std::string> names;
    names.reserve(model_.functions.size());
    for (const Function& function : model_.functions) names.push_back(function.name);
    std::vector<std::string> arguments = probe_arguments_;
    arguments.push_back("-D" + request_.per_thread_macro);
    MacroProbe probe = probe_macros(includes_, arguments, names);
    for (Function& function : model_.functions) {
      const std::string& symbol = probe.values[function.name].expansion;
      if (symbol != function.symbol && probe.external_functions.contains(symbol)) {
        function.per_thread_symbol = symbol;
      }
    }
  }

  const ParseRequest& request_;
  std::string includes_;
  std::vector<std::string> probe_arguments_;
  clang::Unit unit_;
  MacroBodies bodies_;
  Files files_;
  Model model_;
  DeclarationReader reader_;
  std::vector<CXCursor> macros_;
  std::vector<CXCursor> functions_;
  std::map<std::string, std::vector<std::string>> function_aliases_;  // By symbol.
};

bool is_declared(const Model& model, const Type& type) {
  if (type.is(Kind::Typedef)) return model.typedefs.contains(type.name);
  if (type.is(Kind::Record)) return model.records.contains(type.name);
  if (type.is(Kind::Enum)) return model.enums.contains(type.name);
  return std::ranges::all_of(type.parts,
                             [&](const Type& part) { return is_declared(model, part); });
}

void add_hidden(const ParseRequest& request, std::set<std::string> whole, HiddenFunctions hidden,
                Model& model) {
  std::erase_if(hidden.names,
                [&](const std::string& name) { return model.find_function(name) != nullptr; });
  if (hidden.names.empty()) return;
  for (Function& function : Parser(request, whole, hidden).read_beyond(model, hidden.names)) {
    if (!is_declared(model, function_type(function))) {
      throw Error("'" + function.name + "' uses a type that is hidden too");
    }
    if (!hidden.after.empty()) function.location = hidden.rule;
    model.functions.push_back(std::move(function));
  }
}

}  // namespace

Model parse(const ParseRequest& request) {
  refuse_large_headers(request);
  std::set<std::string> whole;
  Model model;
  // Only its uses tell that one of the C library's structs is needed with its fields.
  for (size_t known = SIZE_MAX; known != whole.size();) {
    known = whole.size();
    model = Parser(request, whole).run();
  }
  for (const HiddenFunctions& hidden : request.hidden_functions) {
    try {
      add_hidden(request, whole, hidden, model);
    } catch (const Error& error) {
      throw Error(hidden.rule, std::string("this rule's declaration fails: ") + error.what());
    }
  }
  return model;
}

}  // namespace bindgen
