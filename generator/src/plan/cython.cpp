#include "plan/cython.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "plan/names.hpp"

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

class CythonPlanner {
 public:
  explicit CythonPlanner(const Context& context)
      : context_(context), model_(context.model), library_(context.rules.library) {}

  [[nodiscard]] std::optional<CythonType> declare(const Type& type) const {
    if (type.is(Kind::Typedef)) return declare_typedef(model_.typedefs.at(type.name));
    if (type.is(Kind::Enum)) return declare_enum(model_.enums.at(type.name));
    return declare_record(model_.records.at(type.name));
  }

  [[nodiscard]] CythonFunction declare(const Function& function, const FunctionPlan& plan) const {
    CythonFunction declared{.name = function.name,
                            .returns_value = !function.result.is(Kind::Void)};
    std::vector<std::string> parameters;
    std::vector<std::string> types;
    for (const Parameter& parameter : function.parameters) {
      // A function pointer with no typedef is a void* in existing signatures.
      const bool is_bare =
          parameter.type.is(Kind::Pointer) && parameter.type.target().is(Kind::Function);
      const Type type = is_bare ? pointer_to({}) : sink_const(parameter.type);
      declared.arguments.push_back(cython_identifier(parameter.name));
      parameters.push_back(spell(type, declared.arguments.back()));
      types.push_back(spell(type));
    }
    declared.declaration = spell(
        function.result, cython_identifier(function.name) + "(" + join(parameters, ", ") + ")");
    declared.pointer_type = spell(function.result, "(*)(" + join(types, ", ") + ")");
    const Type result = model_.resolve(function.result);
    if (plan.compiled_in) return declared;
    if (result.is(Kind::Pointer)) declared.sentinel = "NULL";
    if (result.name == status_enum()) declared.sentinel = sentinel_name();
    return declared;
  }

 private:
  [[nodiscard]] std::string status_enum() const {
    return model_.resolve(*context_.find_type(library_.status)).name;
  }

  // A sentinel that is no member of the status enum is added to it, under this name.
  [[nodiscard]] std::string sentinel_name() const {
    if (is_identifier(library_.sentinel)) return cython_identifier(library_.sentinel);
    std::string name = "_" + library_.status + "_INTERNAL_LOADING_ERROR";
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    return name;
  }

  // The header that a declaration is extern from, or nothing where Cython holds its own copy.
  [[nodiscard]] std::string extern_header(const Declaration& declaration) const {
    const std::string file = file_name(declaration.location.file);
    const auto header = std::ranges::find(library_.headers, file, &Header::file);
    return header != library_.headers.end() && header->cython == "include" ? file : "";
  }

  [[nodiscard]] bool is_standalone() const { return library_.headers[0].cython == "standalone"; }

  [[nodiscard]] std::string with_c_name(const std::string& name) const {
    return is_standalone() ? cython_identifier(name) + " \"" + name + "\"" : renamed(name);
  }

  [[nodiscard]] std::string spell(const Type& type, const std::string& declarator = "") const {
    return spell_with(type, declarator, [&](const Type& named) {
      if (named.is(Kind::Bool)) return std::string("bint");
      const bool is_nameless = named.is(Kind::Enum) && is_unnamed(model_.enums.at(named.name));
      return is_nameless ? model_.enums.at(named.name).underlying.name
                         : cython_identifier(named.name);
    });
  }

  [[nodiscard]] std::optional<CythonType> declare_typedef(const Typedef& alias) const {
    if (alias.target.name == alias.name) return std::nullopt;
    Type target = sink_const(alias.target);
    if (is_standalone() && target.is(Kind::Pointer) && target.target().is(Kind::Record)) {
      target = pointer_to({});
    }
    CythonType declared{alias.is_macro ? "" : extern_header(alias)};
    const bool is_function = context_.is_function_pointer(target) && target.is(Kind::Pointer);
    declared.head =
        "ctypedef " + spell(target, is_function ? renamed(alias.name) : with_c_name(alias.name));
    if (is_function) declared.head += " noexcept";
    return declared;
  }

  [[nodiscard]] std::string head(const Declaration& declaration, bool has_tag,
                                 const std::string& keyword) const {
    // Signatures write a typedef that repeats its tag as the bare name.
    const bool is_typedef =
        !is_unnamed(declaration) && (!has_tag || model_.typedefs.contains(declaration.name));
    return (is_typedef && (!has_tag || !extern_header(declaration).empty()) ? "ctypedef "
                                                                            : "cdef ") +
           keyword + " " + with_c_name(declaration.name) + ":";
  }

  [[nodiscard]] std::optional<CythonType> declare_enum(const Enum& enumeration) const {
    if (is_unnamed(enumeration)) return std::nullopt;  // Its members are constants.
    CythonType declared{extern_header(enumeration), head(enumeration, enumeration.has_tag, "enum")};
    for (const Enumerator& member : enumeration.enumerators) {
      declared.body.push_back(renamed(member.name) + " = " + std::to_string(member.value));
    }
    if (enumeration.name == status_enum() && !is_identifier(library_.sentinel)) {
      if (!declared.header.empty()) {
        throw Error(library_.location, "a numeric 'sentinel' needs cython = \"standalone\"");
      }
      declared.body.push_back(sentinel_name() + " = " + library_.sentinel);
    }
    return declared;
  }

  [[nodiscard]] std::optional<CythonType> declare_record(const Record& record) const {
    if (is_standalone() && !record.complete) return std::nullopt;
    CythonType declared{extern_header(record),
                        head(record, record.has_tag, record.is_union ? "union" : "struct")};
    if (!record.complete && declared.header.empty()) declared.header = "*";
    for (const Field& field : record.fields) {
      if (field.hoisted && declared.header.empty()) {
        throw Error(field.location,
                    "Cython cannot copy a nameless member; give this header "
                    "cython = \"include\" in the rules");
      }
      const Type type = declared.header.empty() ? with_byte_for_bool(field.type) : field.type;
      declared.body.push_back(spell(sink_const(type), renamed(field.name)));
    }
    if (declared.body.empty()) declared.body.emplace_back("pass");
    return declared;
  }

  const Context& context_;
  const Model& model_;
  const Library& library_;
};

}  // namespace

CythonPlan plan_cython(const Context& context, const std::vector<FunctionPlan>& functions) {
  const CythonPlanner planner(context);
  const Header& main = context.rules.library.headers.front();
  CythonPlan plan{main.cython == "include" ? main.file : ""};
  for (const Type& type : context.model.type_order) {
    if (auto declared = planner.declare(type)) plan.types.push_back(std::move(*declared));
  }
  for (size_t index = 0; index < functions.size(); ++index) {
    plan.functions.push_back(planner.declare(context.model.functions[index], functions[index]));
  }
  return plan;
}

}  // namespace bindgen
