// Names that Python or Cython reserves. The test adds a comment that is hard to quote.
#include <stdbool.h>

typedef enum { TOY_OK, TOY_FAILED } toyResult;
typedef struct toyBox_st* toyBox;

#define include 4

/** HOSTILE */
typedef enum {
  None, /**< HOSTILE */
  mro,
  _sunder_,
  __dunder__,
  name,
  cdef
} toyWord;

/** HOSTILE */
typedef struct {
  int from; /**< HOSTILE */
  int in[2];
  int cls;
  int getPtr;
  bool print;
} lambda;

/**
 * HOSTILE
 * \param def HOSTILE
 * \param status_out Returned number
 */
toyResult yield(int def, int complex, int _entry, int args, int* status_out);
toyResult toyCreate(toyBox* box, const lambda* object);
/** \param items What to add */
toyResult toyGetSum(toyBox box, const int* items, int count, int* sum);
toyResult table(toyWord word);
toyResult toySkipped(void);

static const unsigned TOY_LIMIT = 1U << 31;

typedef struct {
  unsigned low : 3;
  int : 2;
  int middle : 9;
  unsigned long long high : 50;
} toyBits;

/** Returns what C reads in each. */
toyResult toyGetBits(const toyBits* bits, long long* sum);
toyResult toyGetStore(toyBox box, int** store);
toyResult toyGetFirst(toyBox* box, int* base);
