// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#define assert(condition) ((void)0)
#define static_assert _Static_assert
