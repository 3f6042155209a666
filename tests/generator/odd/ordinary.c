#define TOY_WIDTH 40
#include "ordinary.h"

static toyLogger current;
const toyPrecision_t TOY_EXACT = (toyPrecision_t)0x1234;

toyCode toyAnswer(int code) {
  if (current) current(code);
  return code;
}
toyCode toyRenamed(void) { return TOY_FINE; }
toyCode toyCompare(const char* restrict text, _Bool is_empty) { return !*text == is_empty; }
toyCode toyMatch(toyKind one, toyKind_t other) { return one == other; }
toyCode toyIsExact(toyPrecision_t precision) { return precision == TOY_EXACT; }
toyCode toySetLogger(toyLogger logger) { return current = logger, TOY_FINE; }
size_t toyLength(const wchar_t* text) { return wcslen(text); }
