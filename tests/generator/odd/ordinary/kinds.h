// One enum under two names.
typedef enum toyKind_t { TOY_SINGLE, TOY_DOUBLE } toyKind;
typedef enum toyKind_t toyKind_t;
