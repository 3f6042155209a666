#include "api/cython.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "api/status.hpp"
#include "base/identifiers.hpp"
#include "base/text.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

// Existing signatures have no const on an inner pointer: it has moved to the innermost type.
Type sink_const(Type type, bool inherited = false) {
  type.is_const |= inherited;
  if (!type.is(Kind::Pointer)) return type;
  type.parts[0] = sink_const(type.parts[0], std::exchange(type.is_const, false));
  return type;
}

// A declarator that keeps its C name where Cython needs another.
std::string renamed(const std::string& name) {
  const std::string own = cython_identifier(name);
  return own == name ? name : own + " \"" + name + "\"";
}

// Cython's bint is an int, which would move the later fields of a struct that Cython lays out.
Type with_byte_for_bool(Type type) {
  if (type.is(Kind::Bool)) return {.kind = Kind::Integer, .name = "unsigned char"};
  if (type.is(Kind::Array)) type.parts[0] = with_byte_for_bool(type.parts[0]);
  return type;
}

// Behind a pointer, bint would have the wrong size. The .pxd declares c_bool as C's own.
Type with_c_bool(Type type, bool by_value_too) {
  if (type.is(Kind::Bool) && by_value_too) {
    return {.kind = Kind::Integer, .name = "c_bool", .is_const = type.is_const};
  }
  if (type.is(Kind::Pointer)) type.parts[0] = with_c_bool(type.parts[0], true);
  return type;
}

// Parsing sees these structs of the C library without their fields, which callers must fill in.
// The C compiler has the real layout.
std::vector<std::string> fields_of_libc(const std::string& name) {
  if (name == "timespec") return {"long tv_sec", "long tv_nsec"};
  if (name == "sockaddr") return {"unsigned short sa_family", "char sa_data[14]"};
  return {};
}

class CythonPlanner {
 public:
  CythonPlanner(const Context& context, const api::Api& api)
      : context_(context), api_(api), model_(context.model), library_(context.rules.library) {}

  std::vector<CythonType> unions;  // Those that the last struct needs before it.

  [[nodiscard]] std::optional<CythonType> declare(const Type& type) {
    std::optional<CythonType> declared = declare_here(type);
    for (const auto& [header, module] : library_.cython_imports) {
      if (!declared || !is_path_of(model_.declaration(type).location.file, header)) continue;
      declared->imported_from = module;
      if (type.is(Kind::Enum) && type.name == status_enum() && is_identifier(library_.sentinel))
        declared->imported_member = sentinel_name();
    }
    return declared;
  }

  [[nodiscard]] std::optional<CythonType> declare_here(const Type& type) {
    if (type.is(Kind::Typedef)) return declare_typedef(model_.typedefs.at(type.name));
    if (type.is(Kind::Enum)) return declare_enum(model_.enums.at(type.name));
    return declare_record(model_.records.at(type.name));
  }

  [[nodiscard]] CythonFunction declare(const api::Function& plan) const {
    const Function& function = *plan.declaration;
    CythonFunction declared{.name = function.name,
                            .returns_value = !function.result.is(Kind::Void)};
    std::vector<std::string> parameters;
    std::vector<std::string> tagged_types;
    std::vector<std::string> types;
    for (const Parameter& parameter : function.parameters) {
      // A function pointer with no typedef is a void* in existing signatures.
      const bool is_bare =
          parameter.type.is(Kind::Pointer) && parameter.type.target().is(Kind::Function);
      Type type = is_bare ? pointer_to({}) : parameter.type;
      if (std::ranges::count(plan.const_in_cython, parameter.name) != 0)
        type.parts[0].is_const = true;
      type = with_c_bool(sink_const(type), library_.exact_signatures);
      type.is_const = parameter.is_const && library_.exact_signatures;
      tagged_types.push_back(with_keywords(type));
      declared.arguments.push_back(cython_identifier(parameter.name));
      parameters.push_back(spell(type, declared.arguments.back()));
      types.push_back(spell(type));
    }
    declared.declaration = spell(
        function.result, cython_identifier(function.name) + "(" + join(parameters, ", ") + ")");
    declared.pointer_type = spell(function.result, "(*)(" + join(types, ", ") + ")");
    declared.signature = with_keywords(function.result) + " (" + join(tagged_types, ", ") + ")";
    const Type result = model_.resolve(function.result);
    if (plan.compiled_in) return declared;
    if (result.is(Kind::Pointer)) declared.sentinel = "NULL";
    if (!is_status(context_, api_, function.result)) return declared;
    if (library_.status_parts) {
      declared.failure = spell(function.result);
    } else if (!library_.sentinel.empty()) {
      declared.sentinel = sentinel_name();
    }
    return declared;
  }

 private:
  [[nodiscard]] std::string status_enum() const { return model_.resolve(api_.returned).name; }

  // A sentinel that is no member of the status enum is added to it, under this name.
  [[nodiscard]] std::string sentinel_name() const {
    if (context_.is_integer(api_.status)) return library_.sentinel;
    if (is_identifier(library_.sentinel)) return cython_identifier(library_.sentinel);
    return upper_case("_" + library_.status + "_INTERNAL_LOADING_ERROR");
  }

  // The header that a declaration is extern from, or nothing where Cython holds its own copy.
  [[nodiscard]] std::string extern_header(const Declaration& declaration) const {
    const auto bound = model_.bound_files.find(declaration.location.file);
    if (bound == model_.bound_files.end()) return "";
    const Header& header = *std::ranges::find(library_.headers, bound->second, &Header::file);
    return header.cython == "include" ? header.file : "";
  }

  [[nodiscard]] bool is_standalone() const { return library_.headers[0].cython == "standalone"; }

  [[nodiscard]] std::string with_c_name(const std::string& name) const {
    return is_standalone() ? cython_identifier(name) + " \"" + name + "\"" : renamed(name);
  }

  [[nodiscard]] std::string name_of(const Type& named) const {
    if (named.is(Kind::Bool)) return "bint";
    const bool is_nameless = named.is(Kind::Enum) && model_.enums.at(named.name).has_made_up_name;
    return is_nameless ? model_.enums.at(named.name).underlying.name
                       : cython_identifier(named.name);
  }

  [[nodiscard]] std::string spell(const Type& type, const std::string& declarator = "") const {
    return spell_with(type, declarator, [&](const Type& named) { return name_of(named); });
  }

  [[nodiscard]] std::string with_keywords(const Type& type) const {
    return spell_with(type, "", [&](const Type& named) {
      const auto keyword = keywords_.find(named.name);
      return (keyword != keywords_.end() ? keyword->second + " " : "") + name_of(named);
    });
  }

  [[nodiscard]] std::optional<CythonType> declare_typedef(const Typedef& alias) const {
    if (alias.target.name == alias.name) return std::nullopt;
    Type target = sink_const(alias.target);
    if (is_standalone() && target.is(Kind::Pointer) && target.target().is(Kind::Record)) {
      target = pointer_to({});
    }
    CythonType declared{.name = alias.name,
                        .header = alias.is_macro ? "" : extern_header(alias),
                        .target = spell(target)};
    const bool is_function = context_.is_function_pointer(target) && target.is(Kind::Pointer);
    declared.head =
        "ctypedef " + spell(target, is_function ? renamed(alias.name) : with_c_name(alias.name));
    if (is_function) declared.head += " noexcept";
    return declared;
  }

  CythonType open(const Declaration& declaration, bool has_tag, const std::string& keyword) {
    const std::string header = extern_header(declaration);
    // Signatures write a typedef that repeats its tag as the bare name.
    const bool is_typedef =
        !declaration.has_made_up_name && (!has_tag || (model_.typedefs.contains(declaration.name) &&
                                                       (!header.empty() || is_standalone())));
    if (!is_typedef) keywords_[declaration.name] = keyword;
    // The numbers in made-up names would clash with those of another module.
    const std::string name =
        declaration.has_made_up_name ? declaration.name : with_c_name(declaration.name);
    return {.name = declaration.name,
            .header = header,
            .head = (is_typedef ? "ctypedef " : "cdef ") + keyword + " " + name + ":"};
  }

  [[nodiscard]] std::optional<CythonType> declare_enum(const Enum& enumeration) {
    if (enumeration.has_made_up_name) return std::nullopt;  // Its members are constants.
    CythonType declared = open(enumeration, enumeration.has_tag, "enum");
    for (const Enumerator& member : enumeration.enumerators) {
      declared.body.push_back(renamed(member.name) + " = " + std::to_string(member.value));
    }
    if (enumeration.name == status_enum() && parse_integer(library_.sentinel)) {
      if (!declared.header.empty()) {
        throw Error(library_.location, "a numeric 'sentinel' needs cython = \"standalone\"");
      }
      declared.body.push_back(sentinel_name() + " = " + library_.sentinel);
    }
    return declared;
  }

  [[nodiscard]] std::optional<CythonType> declare_record(const Record& record) {
    if (is_standalone() && !record.complete) return std::nullopt;
    CythonType declared = open(record, record.has_tag, record.is_union ? "union" : "struct");
    if (!record.complete && declared.header.empty()) {
      declared.header = "*";
      declared.body = fields_of_libc(record.name);
    }
    const bool is_copy = declared.header.empty();
    const auto type_of = [&](const Field& field) {
      return sink_const(is_copy ? with_byte_for_bool(field.type) : field.type);
    };
    for (const Field& field : record.fields) declared.fields[field.name] = spell(type_of(field));
    if (is_copy && record.has_odd_layout) {  // Cython's own copy can only have the right size.
      const size_t word = std::min(record.alignment, sizeof(uint64_t));
      declared.body = {"uint" + std::to_string(word * CHAR_BIT) + "_t _storage[" +
                       std::to_string(record.size / word) + "]"};
      return declared;
    }
    const Field* previous = nullptr;
    for (const Field& field : record.fields) {
      const std::string line = spell(type_of(field), renamed(field.name));
      if (field.hoisted && is_copy) {
        add_to_union(declared, field, line, std::exchange(previous, &field));
      } else {
        declared.body.push_back(line);
        previous = nullptr;
      }
    }
    if (declared.body.empty()) declared.body.emplace_back("pass");
    return declared;
  }

  // Cython has no nameless members, so its own copy of a struct gives such a union a name.
  void add_to_union(CythonType& owner, const Field& field, const std::string& line,
                    const Field* previous) {
    if (!field.shares_storage || (previous != nullptr && previous->offset != field.offset)) {
      throw Error(field.location,
                  "Cython cannot copy a nameless member; give this header "
                  "cython = \"include\" in the rules");
    }
    if (previous == nullptr) {
      const std::string member = "union" + std::to_string(unions.size());
      const std::string name = owner.name + "_" + member;
      unions.push_back({.name = name, .head = "cdef union " + name + ":"});
      owner.body.push_back(name + " " + member);
    }
    unions.back().body.push_back(line);
  }

  std::map<std::string, std::string> keywords_;  // Of the types that have only a tag.
  const Context& context_;
  const api::Api& api_;
  const Model& model_;
  const Library& library_;
};

// A mirror spares its users what the preamble is for.
std::vector<std::string> includes_of(const Library& library) {
  if (library.headers[0].cython != "include") return {};
  std::vector<std::string> includes;
  if (std::ranges::count(library.headers, "include", &Header::cython) ==
      std::ssize(library.headers))
    includes = library.preamble;
  includes.push_back(library.headers[0].file);
  return includes;
}

// Cython takes the members of a nameless enum for ints.
CythonConstant declare_constant(const api::Constant& constant) {
  const std::string name = cython_identifier(constant.declaration.name);
  const std::string& literal = constant.unconverted.empty() ? constant.value : constant.unconverted;
  const int64_t value = *parse_integer(literal);
  if (literal.starts_with('-')) {
    if (value >= INT32_MIN) return {name, literal};
    return {name, "(" + std::to_string(value + 1) + "LL - 1)", "long long"};
  }
  if (static_cast<uint64_t>(value) <= INT32_MAX) return {name, literal};
  if (static_cast<uint64_t>(value) <= UINT32_MAX) return {name, literal + "U", "unsigned int"};
  return {name, literal + "ULL", "unsigned long long"};
}

}  // namespace

CythonPlan plan_cython(const Context& context, const api::Api& api) {
  CythonPlanner planner(context, api);
  CythonPlan plan{includes_of(context.rules.library)};
  for (const Type& type : context.model.type_order) {
    std::optional<CythonType> declared = planner.declare(type);
    for (CythonType& inner : std::exchange(planner.unions, {}))
      plan.types.push_back(std::move(inner));
    if (declared) plan.types.push_back(std::move(*declared));
  }
  std::set<std::string> members;  // Cython has one scope for these and the constants.
  for (const auto& [name, enumeration] : context.model.enums) {
    for (const Enumerator& member : enumeration.enumerators) {
      if (!enumeration.has_made_up_name) members.insert(member.name);
    }
  }
  for (const api::Constant& constant : api.constants) {
    if (constant.is_integer && !members.contains(constant.declaration.name))
      plan.constants.push_back(declare_constant(constant));
  }
  for (const api::Function& function : api.functions)
    plan.functions.push_back(planner.declare(function));
  return plan;
}

}  // namespace bindgen
