// Ordinary C, as a library that was not written for bindings has it.
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>
#include <wchar.h>

#include "ordinary/kinds.h"

typedef int toyCode;
#define TOY_BROKEN 0
#define TOY_FINE 1
#define TOY_BUSY (-EBUSY)
#define TOY_MASK (UINT64_C(1) << TOY_WIDTH)

enum { TOY_RED, TOY_GREEN, TOY_LAST };
#define TOY_LAST (TOY_LAST - 1)

typedef struct toyPrecision* toyPrecision_t;
extern const toyPrecision_t TOY_EXACT;

typedef struct {
  size_t size;
  float ratio;
  int spare;
} toyOptions;
#define TOY_OPTIONS_INITIALIZER \
  { sizeof(toyOptions), 0.5f }

typedef void (*toyLogger)(int level);

toyCode toyAnswer(int code);
toyCode toyRenamed(void) __asm__("toyRenamed_v2");
toyCode toyCompare(const char* restrict text, _Bool is_empty);
toyCode toyMatch(toyKind one, toyKind_t other);
toyCode toyIsExact(toyPrecision_t precision);
toyCode toySetLogger(toyLogger logger);
size_t toyLength(const wchar_t* text);

static inline int_fast32_t toyTwice(uid_t value) { return 2 * value; }
static inline toyCode toyAnswerWell(void) { return toyAnswer(TOY_FINE); }
