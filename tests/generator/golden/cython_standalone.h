typedef enum { TOY_OK, TOY_FAILED } toyResult;

#include <stdbool.h>

typedef struct toyBox_st* toyBox;
struct toyFlags {
  bool on[2];
  char after;
};

toyResult toyOpen(toyBox* box_out, struct toyFlags flags);
