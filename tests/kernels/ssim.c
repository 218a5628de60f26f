#include "cases.h"

KERNEL_CASES({"ssim", "", 1, 1, 0})
