#include "cases.h"

KERNEL_CASES({"delta_e_itp", "", 1, 1, 0}, {"delta_e_itp", "transfer=pq:range=full", 1, 1, 4})
