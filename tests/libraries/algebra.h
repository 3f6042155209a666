// A library that computes on the device, with one function for each way of passing numbers.
#include <driver_types.h>
#include <library_types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { TOY_OK, TOY_FAILED } toyResult;
typedef enum { TOY_ON_HOST, TOY_ON_DEVICE } toyMode;
typedef enum { TOY_LENGTH, TOY_WEIGHTS, TOY_STEPS } toyAttribute;
typedef struct {
  float x, y;
} toyComplex;
typedef struct toyContext* toyHandle;
typedef struct toyVector* toyVector_t;
typedef const struct toyVector* toyConstVector_t;

toyResult toyGetStream(toyHandle handle, cudaStream_t* stream);
toyResult toyGetMode(toyHandle handle, toyMode* mode);

toyResult toyScale(toyHandle handle, int n, const toyComplex* alpha, toyComplex* x, int incx);
toyResult toyScaleEx(toyHandle handle, int n, const void* alpha, cudaDataType alphaType, void* x,
                     cudaDataType xType, int incx);
toyResult toyNorm(toyHandle handle, int m, int n, const float* A, int lda, float* result);
toyResult toyClear(toyHandle handle, int m, int n, float* A, int lda, long long step, int batch);
toyResult toySortSize(toyHandle handle, const float* x, int n, int incx, float margin, int* room);
toyResult toySort(toyHandle handle, int n, float* x, int incx, float margin, float* work, int room);

toyResult toyCreateVector(toyVector_t* vector, int n, float* values);
toyResult toyDestroyVector(toyConstVector_t vector);
toyResult toyNegate(toyHandle handle, toyVector_t vector);
toyResult toySetAttribute(toyVector_t vector, toyAttribute attribute, const void* value,
                          size_t size);
toyResult toyGetAttribute(toyConstVector_t vector, toyAttribute attribute, void* value, size_t size,
                          size_t* written);
typedef struct toyPlan toyPlan;
toyResult toyCheckPlan(toyPlan* plan);

#ifdef __cplusplus
}
#endif
