typedef enum { TOY_OK, TOY_FAILED } toyResult;

struct toyBag {
  int* item;
};

toyResult toyShake(int* level);
toyResult toyRead(const int* values);
toyResult toyGetData(void* data_out);
/** \param[in,out] level */
toyResult toyGetLevel(int* level);
/** \param ids An array of ids. */
toyResult toyGetIds(int* ids);
toyResult toyMisfit(int* thing);
typedef short toyPixel;
/**
 * \param scratch Scratch space in device memory.
 * \param least Pointer to the output result.
 * \param size Returned size of the scratch that was used.
 */
toyResult toyMinimum(unsigned char* scratch, float* least, unsigned long* size);
/** \param edge Output, in device memory. */
toyResult toyTrace(toyPixel* edge);
/** \param outline The optional output image. */
toyResult toyDraw(unsigned char* outline);
/** \param idListHost What an earlier call returned. */
toyResult toyGetTotal(unsigned* idListHost);
typedef unsigned long long toyDevicePointer;
/**
 * \param scratch Scratch space in device memory.
 * \param most Pointer to the output result.
 */
toyResult toyMaximum(void* scratch, float* most);
/**
 * \param scratch Scratch space in device memory.
 * \param mean Pointer to the output result.
 */
toyResult toyAverage(toyDevicePointer scratch, float* mean);
/**
 * \param sum The sum.
 * \param term An operand in device memory.
 */
toyResult toyAdd(float* sum, const float* term);
