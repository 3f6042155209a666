// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#define INT_MAX __INT_MAX__
#define INT_MIN (-__INT_MAX__ - 1)
#define UINT_MAX (__INT_MAX__ * 2U + 1U)
