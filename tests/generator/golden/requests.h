typedef enum { TOY_OK, TOY_FAILED, TOY_ERROR_TOO_SMALL, TOY_ERROR_TIMEOUT } toyResult;
typedef struct toyBox_st* toyBox_t;
typedef enum { TOY_COLOUR_RED, TOY_COLOUR_BLUE } toyColour_t;

#define TOY_NAME_SIZE 16
#define TOY_SPEED_1X 1
#define TOY_SPEED_2X 2
#define TOY_SPEED_COUNT 3
#define toyFlagHeavyLid 0xFFFFFFFFFFFFFFFFULL

typedef struct {
  unsigned version;
  unsigned wheel;
  int speed;
} toySpeed_v1_t;
#define toySpeed_v1 (sizeof(toySpeed_v1_t) | 1 << 24)

typedef struct toyPart_st {
  int id;
  double weight;
} toyPart_t;

typedef struct {
  toyColour_t colour;
  unsigned count;
  toyPart_t* parts;
  char label[8];
} toyParts_t;

toyResult toyGetName(toyBox_t box, char* name, unsigned length);
toyResult toyGetWheelSpeed(toyBox_t box, toySpeed_v1_t* speed);
toyResult toyGetParts(toyBox_t box, toyParts_t* parts);
toyResult toyGetIds(toyBox_t box, unsigned* count, int* ids);
toyResult toyWeighParts(toyBox_t box, int count, toyPart_t* parts);
toyResult toySetLoad(toyBox_t box, float* load);
