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
