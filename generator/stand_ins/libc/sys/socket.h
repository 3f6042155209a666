// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#include <sys/types.h>

struct sockaddr;
