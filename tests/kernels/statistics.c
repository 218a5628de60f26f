#include "cases.h"

KERNEL_CASES({"float_psnr", "", 1, 1, 10}, {"float_ansnr", "", 3, 3, 0},
             {"float_moment", "", 1, 1, 0}, {"null", "", 1, 1, 2})
