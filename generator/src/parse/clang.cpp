#include "parse/clang.hpp"

namespace bindgen::clang {
namespace {

constexpr const char* kSourceName = "cuda-bindgen-input.c";

bool is_in_header(const Position& position) {
  return position.file != nullptr && position.location().file != kSourceName;
}

// What a truncated header leaves open is only missed after its end, but a note points at it.
Position first_position_in_header(CXDiagnostic diagnostic) {
  Position found = position(clang_getDiagnosticLocation(diagnostic));
  CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
  for (unsigned index = 0; !is_in_header(found) && index < clang_getNumDiagnosticsInSet(notes);
       ++index) {
    found = position(clang_getDiagnosticLocation(clang_getDiagnosticInSet(notes, index)));
  }
  return found;
}

}  // namespace

Location Position::location() const { return {take(clang_getFileName(file)), line}; }

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string taken = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return taken;
}

std::string spelling(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

Position position(CXSourceLocation location) {
  Position found;
  clang_getExpansionLocation(location, &found.file, &found.line, nullptr, &found.offset);
  return found;
}

Position position(CXCursor cursor) { return position(clang_getCursorLocation(cursor)); }

std::vector<CXCursor> children(CXCursor cursor) {
  std::vector<CXCursor> found;
  const auto collect = [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, collect, &found);
  return found;
}

std::vector<CXCursor> fields(CXType record) {
  std::vector<CXCursor> found;
  const auto collect = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(record, collect, &found);
  return found;
}

Unit::Unit(const std::string& source, const std::vector<std::string>& arguments)
    : index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  CXUnsavedFile file{kSourceName, source.data(), source.size()};
  CXTranslationUnit unit = nullptr;
  const CXErrorCode code = clang_parseTranslationUnit2(
      index_.get(), kSourceName, pointers.data(), static_cast<int>(pointers.size()), &file, 1,
      CXTranslationUnit_DetailedPreprocessingRecord, &unit);
  if (code != CXError_Success) {
    throw Error("libclang could not parse the headers (its error " + std::to_string(code) + ")");
  }
  unit_.reset(unit);
}

std::vector<Unit::Problem> Unit::errors() const {
  std::vector<Problem> problems;
  const unsigned count = clang_getNumDiagnostics(unit_.get());
  for (unsigned index = 0; index < count; ++index) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit_.get(), index);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      const Position where = position(clang_getDiagnosticLocation(diagnostic));
      problems.push_back({where, !is_in_header(where), first_position_in_header(diagnostic),
                          take(clang_getDiagnosticSpelling(diagnostic))});
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return problems;
}

void Unit::throw_first_error(const std::string& last_header) const {
  const std::vector<Problem> problems = errors();
  if (problems.empty()) return;
  const Problem& first = problems.front();
  if (is_in_header(first.cause)) throw Error(first.cause.location(), first.message);
  throw Error("while reading " + last_header + ": " + first.message);
}

std::set<unsigned> Unit::lines_with_errors() const {
  std::set<unsigned> lines;
  for (const Problem& problem : errors()) {
    if (!problem.in_source) throw Error(problem.position.location(), problem.message);
    lines.insert(problem.position.line);
  }
  return lines;
}

std::vector<CXCursor> Unit::top_level() const {
  return children(clang_getTranslationUnitCursor(unit_.get()));
}

std::vector<std::string> Unit::tokens(CXCursor cursor) const {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit_.get(), clang_getCursorExtent(cursor), &tokens, &count);
  std::vector<std::string> spellings;
  for (unsigned index = 0; index < count; ++index) {
    if (clang_getTokenKind(tokens[index]) == CXToken_Comment) continue;
    spellings.push_back(take(clang_getTokenSpelling(unit_.get(), tokens[index])));
  }
  clang_disposeTokens(unit_.get(), tokens, count);
  return spellings;
}

std::string_view Unit::text(CXFile file) const {
  size_t size = 0;
  const char* contents = clang_getFileContents(unit_.get(), file, &size);
  return contents != nullptr ? std::string_view(contents, size) : std::string_view();
}

std::vector<CXFile> Unit::included_files() const {
  std::vector<CXFile> found;
  const auto collect = [](CXFile file, CXSourceLocation* /*stack*/, unsigned depth,
                          CXClientData list) {
    if (depth != 0) static_cast<std::vector<CXFile>*>(list)->push_back(file);
  };
  clang_getInclusions(unit_.get(), collect, &found);
  return found;
}

std::vector<std::pair<Position, Position>> Unit::skipped(CXFile file) const {
  CXSourceRangeList* list = clang_getSkippedRanges(unit_.get(), file);
  std::vector<std::pair<Position, Position>> parts(list->count);
  for (unsigned index = 0; index < list->count; ++index) {
    parts[index] = {position(clang_getRangeStart(list->ranges[index])),
                    position(clang_getRangeEnd(list->ranges[index]))};
  }
  clang_disposeSourceRangeList(list);
  return parts;
}

}  // namespace bindgen::clang
