#include "parse/declarations.hpp"

#include <algorithm>
#include <climits>
#include <functional>

#include "base/text.hpp"
#include "parse/doxygen.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

// Later stages recurse over types too, so this bounds their stacks as well.
constexpr int kMaxTypeDepth = 100;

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
      throw Error(location(user), "'" + clang::spelling(user) + "' uses the type '" +
                                      clang::take(clang_getTypeSpelling(type)) +
                                      "', which cannot be bound");
  }
}

const Type& innermost_element(const Type& type) {
  return type.is(Kind::Array) ? innermost_element(type.target()) : type;
}

}  // namespace

Declaration DeclarationReader::describe(CXCursor cursor) {
  const clang::Position position = clang::position(cursor);
  const CommentIndex& comments =
      comments_.try_emplace(position.file, unit_.text(position.file)).first->second;
  return {.name = clang::spelling(cursor),
          .location = position.location(),
          .doc = read_doxygen(comments.find(position.offset, written_name(cursor))),
          .deprecated = clang_getCursorAvailability(cursor) == CXAvailability_Deprecated};
}

std::string_view DeclarationReader::written_name(CXCursor cursor) const {
  const clang::Position position = clang::position(cursor);
  const std::string_view text = unit_.text(position.file);
  size_t end = position.offset;
  while (end < text.size() && is_word_character(text[end])) ++end;
  return text.substr(position.offset, end - position.offset);
}

std::vector<std::string> DeclarationReader::written_identifiers(CXCursor parameter) const {
  const clang::Position begin =
      clang::position(clang_getRangeStart(clang_getCursorExtent(parameter)));
  const clang::Position name = clang::position(parameter);
  if (begin.file != name.file || begin.offset > name.offset) return {};
  std::string text(unit_.text(begin.file).substr(begin.offset, name.offset - begin.offset));
  std::ranges::replace_if(text, std::not_fn(is_word_character), ' ');
  return split(text, ' ');
}

Type DeclarationReader::read_type(CXType type, CXCursor user) {
  if (++depth_ > kMaxTypeDepth) {
    throw Error(location(user), "types are nested more than " + std::to_string(kMaxTypeDepth) +
                                    " levels deep here");
  }
  Type read = read_unqualified(type, user);
  read.is_const = clang_isConstQualifiedType(type) != 0;
  --depth_;
  return read;
}

Type DeclarationReader::read_unqualified(CXType type, CXCursor user) {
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

Type DeclarationReader::read_parameter_type(CXType type, CXCursor user) {
  if (type.kind != CXType_ConstantArray && type.kind != CXType_IncompleteArray) {
    return without_const(read_type(type, user));
  }
  Type pointer = pointer_to(read_type(clang_getArrayElementType(type), user));
  pointer.length = static_cast<size_t>(std::max(clang_getArraySize(type), 0LL));
  return pointer;
}

Type DeclarationReader::read_signature(CXType type, CXCursor user) {
  if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type) != 0) {
    throw Error(location(user), "'" + clang::spelling(user) +
                                    "' takes a variable number of arguments and cannot be bound");
  }
  Type signature{.kind = Kind::Function, .parts = {read_type(clang_getResultType(type), user)}};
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
  if (location(cursor).file.starts_with(libc_folder_)) {
    target.name = name;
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
  if (!is_identifier(name)) name = "anon_" + keyword + std::to_string(unnamed_counts_[keyword]++);

  Type named{.kind = is_enum ? Kind::Enum : Kind::Record, .name = name, .size = size_of(type)};
  tagged_.emplace(identity, named);
  if (is_enum) {
    read_enum(cursor, named, has_tag);
  } else {
    read_record(cursor, named, has_tag);
  }
  model_.type_order.push_back(named);
  return named;
}

void DeclarationReader::read_enum(CXCursor cursor, const Type& type, bool has_tag) {
  Enum& read = model_.enums[type.name] = Enum{describe(cursor), has_tag};
  read.name = type.name;
  read.underlying = read_type(clang_getEnumDeclIntegerType(cursor), cursor);
  for (const CXCursor child : clang::children(cursor)) {
    if (child.kind != CXCursor_EnumConstantDecl) continue;
    const int64_t value = read.underlying.is_signed
                              ? clang_getEnumConstantDeclValue(child)
                              : static_cast<int64_t>(clang_getEnumConstantDeclUnsignedValue(child));
    read.enumerators.push_back({describe(child), value});
  }
}

void DeclarationReader::read_record(CXCursor cursor, const Type& type, bool has_tag) {
  Record& read = model_.records[type.name] = Record{describe(cursor), has_tag};
  read.name = type.name;
  read.is_union = cursor.kind == CXCursor_UnionDecl;
  read.complete = clang_isCursorDefinition(cursor) != 0;
  if (!read.complete) return;
  read.is_nested = clang_getCursorLexicalParent(cursor).kind != CXCursor_TranslationUnit;
  read.size = type.size;
  read.alignment = static_cast<size_t>(clang_Type_getAlignOf(clang_getCursorType(cursor)));
  read_fields(clang_getCursorType(cursor), Field{}, read);
}

void DeclarationReader::read_fields(CXType holder, const Field& enclosing, Record& record) {
  const bool in_union = clang_getTypeDeclaration(holder).kind == CXCursor_UnionDecl;
  for (const CXCursor cursor : clang::fields(holder)) {
    Field field{describe(cursor)};
    if (clang_Cursor_isBitField(cursor) != 0) {
      throw Error(field.location, "'" + field.name + "' is a bit-field, which cannot be bound");
    }
    field.offset = enclosing.offset + clang_Cursor_getOffsetOfField(cursor) / CHAR_BIT;
    field.shares_storage = enclosing.shares_storage || in_union;
    field.hoisted = enclosing.hoisted;
    if (!is_identifier(field.name)) {
      field.hoisted = true;
      read_fields(clang_getCanonicalType(clang_getCursorType(cursor)), field, record);
      continue;
    }
    field.type = read_type(clang_getCursorType(cursor), cursor);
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

Function DeclarationReader::read_function(CXCursor cursor) {
  Function function{describe(cursor), clang::spelling(cursor)};
  function.name = written_name(cursor);
  function.is_inline = clang_Cursor_getStorageClass(cursor) == CX_SC_Static;
  const Type signature = read_signature(clang_getCursorType(cursor), cursor);
  function.result = signature.target();
  for (size_t index = 1; index < signature.parts.size(); ++index) {
    const std::string name = clang::spelling(clang_Cursor_getArgument(cursor, index - 1));
    function.parameters.push_back(
        {name.empty() ? "arg" + std::to_string(index - 1) : name, signature.parts[index]});
  }
  return function;
}

}  // namespace bindgen
