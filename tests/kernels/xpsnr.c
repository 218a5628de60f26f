#include "cases.h"

/* Frames above 2048 x 1152 are measured on squares of 2 x 2. */
KERNEL_CASES({"xpsnr", "", 1, 1, 0}, {"xpsnr", "@rate=60", 1, 1, 20},
             {"xpsnr", "@rate=24", 2049, 1153, 1}, {"xpsnr", "fps=50", 2049, 1153, 2})
