typedef enum { TOY_OK, TOY_FAILED } toyResult;

/** Before the enum. */
typedef enum {
  TOY_A, /**< After A. */
  TOY_B,
  /** Before C. */
  TOY_C,
  TOY_D,  ///< After D,
          ///< in two lines.
  TOY_E   /* Not documentation. */
} toyLetter;

/*! Before the struct. */
struct toyPair {
  int first, second; /**< After the second. */
};

/** Of the macro, and not of the function. */
#define TOY_QUOTE "/** Not a comment. */"
toyResult toyBare(void);

/** \defgroup TOY A chapter. */
toyResult toyFirstInChapter(void);
/** @} */
toyResult toyAfterChapter(void);
/** \cond private */
toyResult toyHidden(void);
/*****************
 * A banner.     *
 *****************/
toyResult toyAfterBanner(void);

/// Of both branches.
#ifdef TOY_OTHER
toyResult toyEither(long x);
#else
toyResult toyEither(int x);
#endif
