typedef enum { TOY_SUCCESS, TOY_ERROR_BROKEN } toyResult;

typedef enum { TOY_INPUT_1D, TOY_INPUT_2D } toyInputKind;
typedef struct toyLinker* toyHandle;

toyResult toyCreate(toyHandle* handle, toyInputKind inputKind);
toyResult toyGetIRVersion(int* majorIR, int* minorIR);
toyResult toyImport(toyHandle handle, int lambda, int _1);
toyResult toyContinue(void);
toyResult toy2D(void);
const char* toyGetErrorString(toyResult result);
