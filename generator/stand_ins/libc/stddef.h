// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#define NULL ((void*)0)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
