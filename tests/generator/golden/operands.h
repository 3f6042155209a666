typedef enum { TOY_OK, TOY_FAILED } toyResult;

toyResult toyAdd(int n, const float* alpha, const double* x, int step, int* flagged);
