typedef enum { TOY_OK, TOY_FAILED } toyResult;

typedef enum toyColour_enum { TOY_RED = 1, TOY_CRIMSON = TOY_RED, TOY_BLUE = 1 << 4 } toyColour;
typedef toyColour toyPaint;
enum toySide { TOY_LEFT = -1, TOY_RIGHT };
typedef enum toyMask { TOY_ALL = 0xffffffff } toyMask;
enum { TOY_LOOSE = 7 };
typedef enum { None, mro, _sunder_, __dunder__, name, value } toyReserved;

toyResult toyTurn(enum toySide side, toyPaint paint);
