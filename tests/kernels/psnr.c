#include "cases.h"

KERNEL_CASES({"psnr", "enable_mse=true", 1, 1, 0},
             {"psnr", "enable_chroma=false|reduced_hbd_peak=true:min_sse=0.5", 1, 1, 0})
