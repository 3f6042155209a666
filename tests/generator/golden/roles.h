typedef enum { TOY_OK, TOY_FAILED } toyResult;

typedef struct toyBox_st* toyBox;
typedef struct {
  int width;
} toyShape;
typedef enum {
  TOY_WIDTH, /**< (type: int) */
  TOY_NAME,
  TOY_LOG_SIZE,
  TOY_LOG,
  TOY_UNKNOWN
} toyKey;
typedef void (*toyListener)(toyResult status, void* data);

toyResult toyValues(int number, unsigned mask, toyKey key, toyBox box, toyShape shape);
toyResult toyPointers(void* raw, const char* text, const toyShape* shape, int* mystery);
toyResult toyListen(toyBox box, toyListener listener, void* data);
toyResult toySwap(toyBox* box);
toyResult toyDestroy(toyBox* doomed);
toyResult toyTile(const int* strides, int rank);
toyResult toyLaunch(void** arguments);
toyResult toySet(toyKey key, void* input, unsigned long* inputSize);
toyResult toyGet(toyKey key, void* output);
toyResult toyGetMany(const toyKey* keys, int count, void** outputs);
toyResult toyConfigure(const toyKey* keys, int count, void** settings);
toyResult toyMeasure(toyBox box, unsigned long* bytes_out);
toyResult toyDump(toyBox box, void* buffer);
toyResult toyAdvance(int* cursor, int* culprit);
toyResult toyRead(char* tag, float* corners);
toyResult toyPeek(const toyBox** lent, int* length_out);
typedef union {
  int width;
  unsigned logSize;
} toyAnswer;
toyResult toyAsk(toyKey key, toyAnswer* answer);
