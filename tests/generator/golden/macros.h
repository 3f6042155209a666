typedef enum { TOY_OK, TOY_FAILED } toyResult;

typedef struct toyQueue_st* toyQueue;

#define TOY_COUNT 3
#define TOY_SUM (TOY_COUNT * 2 + 1)
#define TOY_NEGATIVE (-4)
#define TOY_WIDEST 0xffffffffffffffffULL
#define TOY_RATIO 0.5f
#define TOY_LETTER 'A'
#define TOY_SIZE sizeof(toyQueue)
#define TOY_DEFAULT_QUEUE ((toyQueue)0x2)
#define TOY_END ((void*)0)
#define TOY_CHANGED 5

// None of these is a constant, and none may hide those that follow.
#define TOY_EMPTY
#define TOY_TEXT "text"
#define TOY_TWICE(x) (2 * (x))
#define TOY_OPEN {
#define TOY_OPEN_TOO TOY_OPEN
#define TOY_HALF (1 +
#define TOY_HALF_TOO TOY_HALF
#define TOY_ITSELF TOY_ITSELF
#define _TOY_PRIVATE 1
#define TOY_LAST 9

#define toyLine toyQueue
#define toyStart toyStart_v2
#define toyBegin toyStart
toyResult toyStart(toyLine line);
