#include "output/json.hpp"

#include <nlohmann/json.hpp>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
};

// nlohmann's own macro would also define the reading direction, which nothing needs.
#define BINDGEN_JSON(Type, ...)                                                       \
  static void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))          \
  }

namespace bindgen {

static void to_json(nlohmann::json& out, Role role) { out = name_of(role); }
static void to_json(nlohmann::json& out, FieldRole role) { out = name_of(role); }

BINDGEN_JSON(Location, file, line)
BINDGEN_JSON(Header, file, cython, optional)
BINDGEN_JSON(Library, name, title, soname, finder, install, static_archive, fallback_symbol,
             version_macro, status, exception, preamble, headers, wheels, aliases)
BINDGEN_JSON(Codec, kind, size, name, accepts, returns)
BINDGEN_JSON(MemberPlan, name, value, doc)
BINDGEN_JSON(EnumPlan, name, doc, is_signed, members)
BINDGEN_JSON(FieldPlan, name, python_name, role, offset, length, codec, count, count_offset,
             count_size, accepts, returns, doc)
BINDGEN_JSON(InitialValue, offset, size, value)
BINDGEN_JSON(ClassPlan, name, kind, base, base_module, size, alignment, is_function_pointer,
             borrowed, stream_protocol, deprecated, fields, initial, doc)
BINDGEN_JSON(LayoutPlan, name, c_type, parent, parent_field, size, alignment, offsets)
BINDGEN_JSON(ConstantPlan, name, value, is_integer)
BINDGEN_JSON(ValuePlan, enumerator, key, shape, codec, capacity, count_key, written)
BINDGEN_JSON(ValueTablePlan, name, enumeration, values)
BINDGEN_JSON(Term, kind, text)
BINDGEN_JSON(CallbackArgumentPlan, form, codec)
BINDGEN_JSON(CallbackPlan, lifetime, keeper, holds_gil, arguments, result)
BINDGEN_JSON(ParameterPlan, name, python_name, role, position, has_default, c_type, element_type,
             codec, count, size_function, size_arguments, table, key, partner, owner, until,
             callback, optional, never_null, diagnostic, accepts_address, accepts, returns, doc)
BINDGEN_JSON(KeptPlan, until, parameter, releases)
BINDGEN_JSON(FunctionPlan, name, python_name, symbol, per_thread_symbol, compiled_in, from_shared,
             c_type, state, reason, returns, result, keep_gil, deprecated, parameters, order, kept,
             annotation, summary, details)
BINDGEN_JSON(CythonType, header, head, body)
BINDGEN_JSON(CythonFunction, name, declaration, pointer_type, arguments, sentinel, returns_value)
BINDGEN_JSON(CythonPlan, main_header, types, functions)
BINDGEN_JSON(Finding, location, subject, problem, rule)
BINDGEN_JSON(Plan, library, status_class, enums, classes, layouts, constants, value_tables,
             functions, keepers, cython, undecided, unused_rules)

// Header comments need not be UTF-8.
static std::string dump(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json_text(const Plan& plan) { return dump(plan); }
std::string to_json_text(const Library& library) { return dump(library); }

}  // namespace bindgen
