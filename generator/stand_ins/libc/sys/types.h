// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef long ssize_t;
typedef long off_t;
typedef long loff_t;
typedef long time_t;
typedef int pid_t;
