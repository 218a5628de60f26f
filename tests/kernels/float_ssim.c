#include "cases.h"

KERNEL_CASES({"float_ssim", "", 11, 11, 24}, {"float_ssim", "enable_lcs=true", 11, 11, 0},
             {"float_ssim", "scale=2", 21, 21, 0}, {"float_ssim", "scale=3", 31, 31, 0},
             {"float_ssim", "scale=4", 41, 41, 0}, {"float_ssim", "scale=8", 81, 81, 0},
             {"float_ssim", "scale=10", 101, 101, 3}, {"float_ms_ssim", "", 176, 176, 10},
             {"float_ms_ssim", "enable_lcs=true", 176, 250, 4})
