typedef enum { TOY_OK, TOY_FAILED } toyResult;

typedef unsigned long long toyId;
typedef struct toyQueue_st* toyQueue;

typedef struct toyPoint_st {
  short x, y;
} toyPoint_v1;
typedef toyPoint_v1 toyPoint;

typedef struct {
  int version;
  union {
    int whole;
    struct {
      char low, high;
    };
  };
  struct {
    float weight;
  } unnamed;
  struct toyInner {
    toyPoint corner;
  } inner[2];
} toyNested;

struct __attribute__((aligned(64))) toyAligned {
  char first;
  int second __attribute__((aligned(16)));
};

struct anon_box {
  toyNested nested;
};

struct toyFields {
  toyId id;
  toyQueue queue;
  toyResult from;
  char label[8];
  char title[8];
  unsigned char uuid[4];
  int grid[2][3];
  void* data;
  void** arguments;
  toyPoint* points;
  int* lent;
  unsigned numPoints;
  int padding;
};
