#include "cases.h"

KERNEL_CASES({"pu21", "", 11, 11, 20}, {"pu21", "variant=banding:transfer=pq", 490, 11, 4},
             {"pu21", "variant=peaks_glare", 11, 170, 3})
