#include "cases.h"

KERNEL_CASES({"wpsnr", "", 1, 1, 20})
