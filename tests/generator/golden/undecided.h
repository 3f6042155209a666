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
