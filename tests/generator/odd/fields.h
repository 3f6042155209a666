// A struct with a field for each rule.
typedef enum { TOY_OK, TOY_FAILED } toyResult;
typedef enum { TOY_NOTHING, TOY_BYTES } toyKind;
typedef void (*toyListener)(void* userData);

typedef struct toyJob {
  int version;
  toyKind kind;
  void* payload;
  unsigned width, height;
  int used;
  int slots[4];
  const char* label;
  int *keys, *values;
  int pairs;
  void** arguments;
  toyListener listener;
  void* userData;
} toyJob;

// Calls the listener, if any. It fails unless the version is 3.
toyResult toyRun(toyJob* job);
