#include "cases.h"

/* The later cases have several strips, and several tiles of columns. */
KERNEL_CASES({"butteraugli", "", 8, 8, 10}, {"butteraugli", "intensity_target=10000", 15, 130, 2},
             {"butteraugli", "intensity_target=1", 2050, 15, 2})
