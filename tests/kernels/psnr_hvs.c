#include "cases.h"

/* The larger size has enough blocks for ties, and for several rounds of the GPU's running sum. */
KERNEL_CASES({"psnr_hvs", "", 8, 8, 0}, {"psnr_hvs", "", 400, 200, 9})
