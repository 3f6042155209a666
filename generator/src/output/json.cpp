#include "output/json.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
};

template <>
struct nlohmann::adl_serializer<bindgen::surface::Step> {
  static void to_json(json& out, const bindgen::surface::Step& step);
};

// nlohmann's own macro would also define the reading direction, which nothing needs.
#define BINDGEN_JSON(Type, ...)                                                       \
  static void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))          \
  }

// The words are in the order of the enum.
#define BINDGEN_JSON_ENUM(Type, words)                      \
  static void to_json(nlohmann::json& out, Type value) {    \
    out = split(words, ' ').at(static_cast<size_t>(value)); \
  }

namespace bindgen {

BINDGEN_JSON_ENUM(Direction, "in in_out out hidden")
BINDGEN_JSON_ENUM(ParameterRule::Place, "any host device")
BINDGEN_JSON_ENUM(ClassRule::Holds, "Own Number Stream DeviceMemory")

BINDGEN_JSON(Location, file, line)
BINDGEN_JSON(Unbound, name, location, reason)
BINDGEN_JSON(Header, file, cython, optional)
BINDGEN_JSON(Package, name, version, module)
BINDGEN_JSON(Library, package, name, title, soname, finder, companion, install, static_archive,
             fallback_symbol, version_macro, status, since, newest_wheel, toolkit_extra, machine,
             source_wheels, cython_imports, preamble, headers, wheels, aliases, runs_on_host,
             version_function, defines, requirements, folders, dll, dll_companion)
BINDGEN_JSON(CythonType, name, header, imported_from, imported_member, head, body, target, fields)
BINDGEN_JSON(CythonConstant, name, value, wide_type)
BINDGEN_JSON(CythonFunction, name, declaration, pointer_type, signature, arguments, sentinel,
             failure, returns_value)
BINDGEN_JSON(CythonPlan, includes, types, constants, functions)

namespace api {

BINDGEN_JSON_ENUM(Term::Kind, "parameter integer operator call note answer unused argument")
BINDGEN_JSON_ENUM(Lifetime::Kind, "call once stream until replaced")
BINDGEN_JSON_ENUM(CallbackArgument::Form, "Value Pointee SizedText UserData")
BINDGEN_JSON_ENUM(Function::State, "bound undecided skipped")
BINDGEN_JSON_ENUM(Function::Returns, "status value bare nothing count")
BINDGEN_JSON_ENUM(Value::Shape, "Scalar List Text Buffer Pointer")

BINDGEN_JSON(Term, kind, text)
BINDGEN_JSON(SizeQuery, function, arguments)
BINDGEN_JSON(Lifetime, kind, owner, until)
BINDGEN_JSON(CallbackArgument, form)
BINDGEN_JSON(Callback, arguments, holds_gil, user_data)
BINDGEN_JSON(Element, code, bits)
BINDGEN_JSON(ElementChoice, formula, table)
BINDGEN_JSON(Extent, count, size_query, told_by, initial)

namespace shape {

template <typename Bare>
requires std::is_same_v<Bare, Plain> || std::is_same_v<Bare, Struct> ||
    std::is_same_v<Bare, Text> || std::is_same_v<Bare, Bytes> ||
    std::is_same_v<Bare, KernelArguments>
static void to_json(nlohmann::json& out, const Bare& /*shape*/) { out = nlohmann::json::object(); }

BINDGEN_JSON(One, takes, gives, diagnostic)
BINDGEN_JSON(Many, takes, never_null, item_sizes)
BINDGEN_JSON(Operand, is_table, element, typed_by, stride, batch_stride, on_device, count_text)
BINDGEN_JSON(Typed, key, table, sizes)
BINDGEN_JSON(UserData, callback)
BINDGEN_JSON(Supplied, value, size_of)

}  // namespace shape

static void to_json(nlohmann::json& out, const Parameter& each) {
  out = each.extent;
  out.update({{"name", each.name},
              {"c_type", each.c_type},
              {"element_size", each.element.value_or(each.type).size},
              {"doc", each.doc},
              {"role", each.role},
              {"evidence", each.source.evidence},
              {"direction", each.direction},
              {"place", each.place},
              {"lifetime", each.lifetime},
              {"optional", each.optional},
              {"is_written", each.is_written},
              {"needs", each.needs()}});
  std::visit([&](const auto& shape) { out["shape"] = shape; }, each.shape);
}

BINDGEN_JSON(Kept, until, parameter, releases, lends)
BINDGEN_JSON(Memory, owners, stream)
BINDGEN_JSON(Function, name, memory, symbol, declared_name, per_thread_symbol, c_type, result_size,
             compiled_in, from_shared, is_hidden, deprecated, state, reason, returns, denial,
             status_is_value, parameters, order, kept)
BINDGEN_JSON(Value, enumerator, key, shape, capacity, count_key, written)
BINDGEN_JSON(Layout, name, c_type, parent, parent_field, size, alignment, offsets)
BINDGEN_JSON(Finding, location, subject, problem, rule)
BINDGEN_JSON(ElementTable, name, elements)
BINDGEN_JSON(LikelyStatus, status, success, sentinel, describe)
BINDGEN_JSON(Api, layouts, functions, keepers, successes, element_tables)
BINDGEN_JSON(DescribedType, kind, name, size, target, first, count)
BINDGEN_JSON(DescribedMember, name, type, value, counter, is_read, is_written, first_bit, bits)
BINDGEN_JSON(DescribedFunction, name, result, first, count, returns, denial, made, ended, log_size,
             log)
BINDGEN_JSON(Description, names, types, members, functions, status, sentinel, invalid, describe)

}  // namespace api

namespace surface {

static void to_json(nlohmann::json& out, const Codec& codec) {
  out = {{"kind", codec.kind_name()}, {"size", codec.size},       {"name", codec.name},
         {"accepts", codec.accepts},  {"returns", codec.returns}, {"code", codec.code()}};
}

BINDGEN_JSON_ENUM(Class::Kind, "Handle Signed Unsigned Struct Record RecordArray")

BINDGEN_JSON(Convert, type, variable, arguments)
BINDGEN_JSON(Invoke, variable, method, arguments, condition)
BINDGEN_JSON(Call, expression, gives_status, status, condition, again)
BINDGEN_JSON(Return, function, arguments, condition)
BINDGEN_JSON(Member, name, value, bits, doc)
BINDGEN_JSON(Enumeration, name, doc, is_signed, shows_name, identity, members)
BINDGEN_JSON(Bits, width, first, is_signed)
BINDGEN_JSON(Counter, name, offset, size, is_signed, is_set)
BINDGEN_JSON(Field, bits, name, python_name, role, offset, length, codec, show, counter, callback,
             accepts, returns, doc)
BINDGEN_JSON(InitialValue, offset, size, value)
BINDGEN_JSON(Setter, name, fields)
BINDGEN_JSON(FieldCallback, name, c_type, function_offset, data_offset)
BINDGEN_JSON(Class, name, c_name, cython_name, kind, manner, layout, base, base_module, stub_base,
             stub_constructor, identity, holds, is_cell, has_index, has_own_layout, constructor,
             dtype, size, alignment, is_function_pointer, borrowed, stream_protocol, deprecated,
             fields, initial, presets, setters, inspection, callback, doc)
BINDGEN_JSON(Constant, name, value)
BINDGEN_JSON(Variable, name, symbol, codec)
BINDGEN_JSON(Value, c, codec)
BINDGEN_JSON(ValueTable, name, enumeration, values)
BINDGEN_JSON(CallbackArgument, form, codec)
BINDGEN_JSON(CallbackType, name, lifetime, holds_gil, arguments, result)
BINDGEN_JSON(Exception, name, base, status, doc)
BINDGEN_JSON(Argument, name, accepts_address, aliases, parameter, field, owner, accepts,
             default_value, codec, doc)
BINDGEN_JSON(Result, name, parameter, returns, doc)
BINDGEN_JSON(Function, name, python_name, aliases, deprecated, keep_gil, arguments, results,
             annotation, raises, summary, details, group, wrapper, steps)
BINDGEN_JSON(Attribute, name, maker, descriptor, alias_of)
BINDGEN_JSON(Raising, table, message, no_library, no_function, detail, detail_keyword, detail_enum,
             detail_message)
BINDGEN_JSON(Surface, module, style, status_enum, describe, raising, checks_arguments, uses_driver,
             guests, shared_names, enums, classes, constants, variables, value_tables,
             callback_types, exceptions, functions, attributes, exports, stub_bases, base_modules,
             native_handles)

}  // namespace surface

BINDGEN_JSON(Plan, library, api, description, cython, surfaces, undecided, unbound, passed_over,
             cpp_spellings, likely_status, rule_files, unused_rules)

// Header comments need not be UTF-8.
static std::string dump(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json_text(const Plan& plan) { return dump(plan); }
std::string to_json_text(const Library& library) { return dump(library); }

}  // namespace bindgen

void nlohmann::adl_serializer<bindgen::surface::Step>::to_json(json& out,
                                                               const bindgen::surface::Step& step) {
  std::visit([&](const auto& own) { out = own; }, step);
  out["kind"] = std::array{"convert", "invoke", "call", "return"}.at(step.index());
}
