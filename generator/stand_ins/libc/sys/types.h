// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t;
typedef long loff_t;
typedef __INT64_TYPE__ time_t;
typedef int pid_t;
