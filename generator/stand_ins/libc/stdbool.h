// Stands in for the C library's header, so that parsing does not depend on the machine.
#pragma once

#define bool _Bool
#define true 1
#define false 0
