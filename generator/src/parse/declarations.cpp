#include "parse/declarations.hpp"

#include <algorithm>
#include <climits>
#include <functional>
#include <span>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "parse/doxygen.hpp"
#include "parse/refusals.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

Location location(CXCursor cursor) { return clang::position(cursor).location(); }

size_t size_of(CXType type) {
  return static_cast<size_t>(std::max(clang_Type_getSizeOf(type), 0LL));
}

Type number(Kind kind, CXType type, const char* name, bool is_signed) {
  return {.kind = kind, .name = name, .is_signed = is_signed, .size = size_of(type)};
}

Type read_builtin(CXType type, CXCursor user) {
  switch (type.kind) {
    case CXType_Void: return {};
    case CXType_Bool: return number(Kind::Bool, type, "bool", false);
    case CXType_Char_S: return number(Kind::Integer, type, "char", true);
    case CXType_Char_U: return number(Kind::Integer, type, "char", false);
    case CXType_SChar: return number(Kind::Integer, type, "signed char", true);
    case CXType_UChar: return number(Kind::Integer, type, "unsigned char", false);
    case CXType_Short: return number(Kind::Integer, type, "short", true);
    case CXType_UShort: return number(Kind::Integer, type, "unsigned short", false);
    case CXType_Int: return number(Kind::Integer, type, "int", true);
    case CXType_UInt: return number(Kind::Integer, type, "unsigned int", false);
    case CXType_Long: return number(Kind::Integer, type, "long", true);
    case CXType_ULong: return number(Kind::Integer, type, "unsigned long", false);
    case CXType_LongLong: return number(Kind::Integer, type, "long long", true);
    case CXType_ULongLong: return number(Kind::Integer, type, "unsigned long long", false);
    case CXType_Float: return number(Kind::Floating, type, "float", true);
    case CXType_Double: return number(Kind::Floating, type, "double", true);
    default:
      throw Unbindable{"'" + clang::spelling(user) + "' uses the type '" +
                       clang::take(clang_getTypeSpelling(type)) +
                       "', which Python has no form for"};
  }
}

// Cython knows these names too. Others of the C library are spelled as what they stand for.
bool is_standard_number(const std::string& name) {
  return is_any_of(
      name, {"size_t", "ptrdiff_t", "ssize_t", "off_t", "wchar_t", "int8_t", "int16_t", "int32_t",
             "int64_t", "intptr_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "uintptr_t"});
}

std::string assembler_label(CXCursor declaration) {
  for (const CXCursor child : clang::children(declaration)) {
    if (child.kind == CXCursor_AsmLabelAttr) return clang::spelling(child);
  }
  return "";
}

const Type& innermost_element(const Type& type) {
  return type.is(Kind::Array) ? innermost_element(type.target()) : type;
}

}  // namespace

void DeclarationReader::attempt(CXCursor declaration, const std::function<void()>& read) {
  const size_t types = model_.type_order.size();
  const size_t tags = tag_order_.size();
  const size_t notes = model_.unbound.size();
  try {
    read();
  } catch (const Unbindable& unbindable) {
    for (const Type& type : std::span(model_.type_order).subspan(types)) {
      if (type.is(Kind::Typedef)) model_.typedefs.erase(type.name);
    }
    for (const CXCursor tag : std::span(tag_order_).subspan(tags)) {
      const std::string name = tagged_.extract(tag).mapped().name;
      model_.enums.erase(name);
      model_.records.erase(name);
    }
    model_.type_order.resize(types);
    tag_order_.resize(tags);
    model_.unbound.resize(notes);
    depth_ = 0;
    // A type with no tag is listed under its typedef.
    if (const std::string name = clang::spelling(declaration);
        !name.empty() && !contains(name, "(") &&
        (notes == 0 || model_.unbound.back().name != name)) {
      model_.unbound.push_back({name, location(declaration), unbindable.reason});
    }
  }
}

Declaration DeclarationReader::describe(CXCursor cursor) {
  const clang::Position position = clang::position(cursor);
  const CommentIndex& comments = files_.comments_of(position.file);
  const std::string_view comment = comments.find(position.offset, written_name(cursor));
  return {.name = checked_name(cursor),
          .location = position.location(),
          .doc = read_doxygen(comment),
          .group = comments.groups().title(position.offset, comment),
          .deprecated = clang_getCursorAvailability(cursor) == CXAvailability_Deprecated};
}

std::string_view DeclarationReader::written_name(CXCursor cursor) {
  const clang::Position position = clang::position(cursor);
  std::string_view text = files_.comments_of(position.file).source().substr(position.offset);
  return take_word(text);
}

std::vector<std::string> DeclarationReader::written_identifiers(CXCursor parameter) {
  const clang::Position begin =
      clang::position(clang_getRangeStart(clang_getCursorExtent(parameter)));
  const clang::Position name = clang::position(parameter);
  if (name.file == nullptr || begin.file != name.file || begin.offset > name.offset) return {};
  std::string text(
      files_.comments_of(begin.file).source().substr(begin.offset, name.offset - begin.offset));
  std::ranges::replace_if(text, std::not_fn(is_word_character), ' ');
  return split(text, ' ');
}

Type DeclarationReader::read_type(CXType type, CXCursor user) {
  check_nesting(++depth_, user);
  Type read = read_unqualified(type, user);
  read.is_const = clang_isConstQualifiedType(type) != 0;
  --depth_;
  return read;
}

Type DeclarationReader::read_unqualified(CXType type, CXCursor user) {
  const bool is_declared = type.kind == CXType_Typedef || type.kind == CXType_Record;
  if (is_declared && clang::position(clang_getTypeDeclaration(type)).file == nullptr) {
    return read_builtin(type, user);  // The compiler's own, such as va_list.
  }
  switch (type.kind) {
    case CXType_Elaborated: return read_unqualified(clang_Type_getNamedType(type), user);
    case CXType_Typedef: return read_typedef(clang_getTypeDeclaration(type));
    case CXType_Record:
    case CXType_Enum: return read_tagged(type);
    case CXType_Pointer: return pointer_to(read_type(clang_getPointeeType(type), user));
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return read_signature(type, user);
    case CXType_ConstantArray:
      return {.kind = Kind::Array,
              .size = size_of(type),
              .length = static_cast<size_t>(clang_getArraySize(type)),
              .parts = {read_type(clang_getArrayElementType(type), user)}};
    default: return read_builtin(type, user);
  }
}

Type DeclarationReader::by_value(Type type) {
  Type held = model_.resolve(type);
  while (held.is(Kind::Array)) held = model_.resolve(Type(held.target()));
  if (held.is(Kind::Record) && opaque_.contains(held.name)) whole_.insert(held.name);
  return type;
}

Type DeclarationReader::read_parameter_type(CXType type, CXCursor user) {
  if (const CXType plain = clang_getCanonicalType(type);
      type.kind != plain.kind && plain.kind == CXType_ConstantArray &&
      clang_getArrayElementType(plain).kind != CXType_Record) {
    type = plain;  // An array behind a typedef.
  }
  if (type.kind != CXType_ConstantArray && type.kind != CXType_IncompleteArray) {
    return without_const(by_value(read_type(type, user)));
  }
  Type pointer = pointer_to(read_type(clang_getArrayElementType(type), user));
  pointer.length = static_cast<size_t>(std::max(clang_getArraySize(type), 0LL));
  pointer.was_array = true;
  return pointer;
}

Type DeclarationReader::read_signature(CXType type, CXCursor user) {
  check_parameters(type, user);
  Type signature{.kind = Kind::Function,
                 .parts = {by_value(read_type(clang_getResultType(type), user))}};
  for (int index = 0; index < clang_getNumArgTypes(type); ++index) {
    signature.parts.push_back(read_parameter_type(clang_getArgType(type, index), user));
  }
  return signature;
}

Type DeclarationReader::read_typedef(CXCursor cursor) {
  const std::string name = clang::spelling(cursor);
  Type named{.kind = Kind::Typedef, .name = name, .size = size_of(clang_getCursorType(cursor))};
  if (model_.typedefs.contains(name)) return named;
  Type target = read_type(clang_getTypedefDeclUnderlyingType(cursor), cursor);
  size_t links = 1;
  for (const Type* link = &target; link->is(Kind::Typedef);
       link = &model_.typedefs.at(link->name).target) {
    check_nesting(++links, cursor);
  }
  if (target.is(Kind::Integer) && (is_standard_number(name) || files_.owner_of(cursor).is_libc)) {
    if (is_standard_number(name)) target.name = name;
    return target;
  }
  // A struct's own fields may have led here already.
  if (model_.typedefs.try_emplace(name, Typedef{describe(cursor), std::move(target)}).second) {
    model_.type_order.push_back(named);
  }
  return named;
}

Type DeclarationReader::read_tagged(CXType type) {
  CXCursor cursor = clang_getTypeDeclaration(type);
  if (const CXCursor definition = clang_getCursorDefinition(cursor);
      clang_Cursor_isNull(definition) == 0) {
    cursor = definition;
  }
  const CXCursor identity = clang_getCanonicalCursor(cursor);
  if (const auto known = tagged_.find(identity); known != tagged_.end()) return known->second;

  if (const auto known = unbindable_.find(identity); known != unbindable_.end())
    throw Unbindable{known->second};

  // Each libclang spells a type without a tag in its own way, but all spell "struct tag" alike,
  // and all use the typedef's name where there is one.
  const bool is_enum = type.kind == CXType_Enum;
  const std::string keyword = is_enum                             ? "enum"
                              : cursor.kind == CXCursor_UnionDecl ? "union"
                                                                  : "struct";
  std::string name = clang::take(clang_getTypeSpelling(clang_getCursorType(cursor)));
  const bool has_tag =
      name.starts_with(keyword + " ") && is_identifier(name.substr(keyword.size() + 1));
  if (has_tag) name.erase(0, keyword.size() + 1);
  const bool is_unnamed = !is_identifier(name);
  if (is_unnamed) name = "anon_" + keyword + std::to_string(unnamed_counts_[keyword]++);

  Type named{.kind = is_enum ? Kind::Enum : Kind::Record, .name = name, .size = size_of(type)};
  if (model_.enums.contains(name) || model_.records.contains(name)) {
    // C gives each prototype its own undeclared struct, where C++ takes them all for one.
    if (!is_enum && model_.records.contains(name) && clang_isCursorDefinition(cursor) == 0)
      return named;
    throw Error(location(cursor), "'" + name + "' is the name of two different types");
  }
  tagged_.emplace(identity, named);
  tag_order_.push_back(identity);
  Declaration declaration = describe(cursor);
  declaration.name = name;
  declaration.has_made_up_name = is_unnamed;
  try {
    if (is_enum) {
      read_enum(cursor, model_.enums[name] = Enum{declaration, has_tag});
    } else {
      read_record(cursor, model_.records[name] = Record{declaration, has_tag});
    }
  } catch (const Unbindable& unbindable) {
    unbindable_.emplace(identity, unbindable.reason);  // Or each user would read it again.
    throw;
  }
  model_.type_order.push_back(named);
  return named;
}

void DeclarationReader::read_enum(CXCursor cursor, Enum& read) {
  read.underlying = read_type(clang_getEnumDeclIntegerType(cursor), cursor);
  for (const CXCursor child : clang::children(cursor)) {
    if (child.kind != CXCursor_EnumConstantDecl) continue;
    const int64_t value = read.underlying.is_signed
                              ? clang_getEnumConstantDeclValue(child)
                              : static_cast<int64_t>(clang_getEnumConstantDeclUnsignedValue(child));
    read.enumerators.push_back({describe(child), value});
  }
}

void DeclarationReader::read_record(CXCursor cursor, Record& read) {
  read.is_union = cursor.kind == CXCursor_UnionDecl;
  read.complete = clang_isCursorDefinition(cursor) != 0;
  if (!read.complete) return;
  read.is_nested = clang_getCursorLexicalParent(cursor).kind != CXCursor_TranslationUnit;
  if (!read.is_nested && files_.owner_of(cursor).is_libc && !whole_.contains(read.name)) {
    read.complete = false;
    opaque_.insert(read.name);
    return;
  }
  check_members(cursor);
  read.size = size_of(clang_getCursorType(cursor));
  read.alignment = static_cast<size_t>(clang_Type_getAlignOf(clang_getCursorType(cursor)));
  read_fields(clang_getCursorType(cursor), Field{}, read);
}

void DeclarationReader::read_fields(CXType holder, const Field& enclosing, Record& record) {
  const bool in_union = clang_getTypeDeclaration(holder).kind == CXCursor_UnionDecl;
  for (const CXCursor cursor : clang::fields(holder)) {
    Field field{describe(cursor)};
    const auto position = static_cast<size_t>(clang_Cursor_getOffsetOfField(cursor));
    if (clang_Cursor_isBitField(cursor) != 0) {
      record.has_odd_layout = true;
      if (field.name.empty()) continue;
      field.bits = clang_getFieldDeclBitWidth(cursor);
      field.first_bit = position % CHAR_BIT;
    }
    if (const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
        type.kind == CXType_IncompleteArray || clang_getArraySize(type) == 0) {
      record.has_odd_layout = true;
      model_.unbound.push_back(
          {record.name + "." + field.name, field.location, "it is an array of no length"});
      continue;
    }
    field.offset = enclosing.offset + position / CHAR_BIT;
    field.shares_storage = enclosing.shares_storage || in_union;
    field.hoisted = enclosing.hoisted;
    if (!is_identifier(field.name)) {
      field.hoisted = true;
      read_fields(clang_getCanonicalType(clang_getCursorType(cursor)), field, record);
      continue;
    }
    field.type = by_value(read_type(clang_getCursorType(cursor), cursor));
    const Type& element = innermost_element(field.type);
    if (element.is(Kind::Record)) {
      if (Record& inner = model_.records.at(element.name);
          inner.is_nested && inner.parent.empty()) {
        inner.parent = record.name;
        inner.parent_field = field.name;
      }
    }
    record.fields.push_back(std::move(field));
  }
}

Variable DeclarationReader::read_variable(CXCursor cursor) {
  const std::string label = assembler_label(cursor);
  return {describe(cursor), without_const(read_type(clang_getCursorType(cursor), cursor)),
          label.empty() ? clang::spelling(cursor) : label};
}

Function DeclarationReader::read_function(CXCursor cursor) {
  Function function{describe(cursor), clang::spelling(cursor), assembler_label(cursor)};
  function.name = written_name(cursor);
  const CXCursor definition = clang_getCursorDefinition(cursor);
  function.is_inline = clang_Cursor_getStorageClass(cursor) == CX_SC_Static ||
                       (clang_Cursor_isFunctionInlined(definition) != 0 &&
                        clang_Cursor_getStorageClass(definition) != CX_SC_Extern);
  const Type signature = read_signature(clang_getCursorType(cursor), cursor);
  function.result = signature.target();
  for (size_t index = 1; index < signature.parts.size(); ++index) {
    const CXCursor argument = clang_Cursor_getArgument(cursor, index - 1);
    const std::string name = checked_name(argument);
    function.parameters.push_back({name.empty() ? "arg" + std::to_string(index - 1) : name,
                                   signature.parts[index],
                                   clang_isConstQualifiedType(clang_getCursorType(argument)) != 0});
  }
  return function;
}

}  // namespace bindgen
