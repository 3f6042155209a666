typedef enum { TOY_OK, TOY_FAILED } toyResult;

#include <stdbool.h>
#include <stddef.h>

#define TOY_COUNT 3
#define TOY_RATIO 0.5
typedef struct toyBox_st* toyBox;
#define toyCrate toyBox
enum toySide { TOY_LEFT, include };
typedef void (*toyListener)(toyBox box, void* data);
typedef struct toyShape {
  int from;
  int in[2];
  bool solid;
  union {
    int whole;
    float part;
  };
} toyShape;

toyResult toyName(toyCrate crate, const char* const* names, size_t count);
toyResult toyCall(toyListener listener, void (*bare)(int), int lambda);
const char* toyDescribe(enum toySide side);
void print(const toyShape* shape);
