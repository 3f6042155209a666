typedef enum { TOY_OK, TOY_FAILED } toyResult;

typedef struct toyBox_st* toyBox;
typedef struct {
  int width;
} toyShape;

toyResult toyCreate(toyBox* box, const toyShape* shape, const char* name);
toyResult toyGetWidth(toyBox box, int* width);
toyResult toySetShape(toyBox box, toyShape* shape);
toyResult toyWeigh(toyBox box, float* weight_out);
toyResult toyStack(const toyBox* boxes, unsigned numBoxes);
toyResult toyLabel(int count, const char** labels);
toyResult toyMove(const float offset[3]);
toyResult toyGetBoxes(toyBox* boxes, unsigned* numBoxes);
toyResult toyFill(const void* data, unsigned long size);
toyResult toyPoke(void* address);
toyResult toyGetLogSize(toyBox box, unsigned long* size);
toyResult toyGetLog(toyBox box, char* log);
/** \param[out] name */
toyResult toyName(char* name, int len);
