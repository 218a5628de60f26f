#include "cases.h"

KERNEL_CASES({"ciede", "", 1, 1, 30})
