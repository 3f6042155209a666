typedef enum { TOY_OK, TOY_FAILED } toyResult;

#ifdef TOY_PER_THREAD
#define TOY_THREADED(name) name##_pt
#else
#define TOY_THREADED(name) name
#endif

#define toyWait TOY_THREADED(toyWait)
#define toyCopy TOY_THREADED(toyCopy_v2)

toyResult toyWait(void);
toyResult toyCopy(int);
toyResult toyPlain(void);
toyResult toyPlain(void);
__attribute__((deprecated)) toyResult toyOld(void);
toyResult toySkipped(int* anything);
toyResult _toyPrivate(void);
const char* toyDescribe(toyResult result);
void toyReset(void);
static inline int toyDouble(int x) { return 2 * x; }
