// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct _IO_FILE FILE;
