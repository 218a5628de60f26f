#pragma once

#include "gpu/kernel.h"

enum { WPSNR_THREADS = 128 };

typedef struct WpsnrArguments {
    GpuPlane reference[3];
    GpuPlane distorted[3];
    uint64_t *sums;
    Format format;
} WpsnrArguments;
