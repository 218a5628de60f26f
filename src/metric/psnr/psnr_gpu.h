/* What psnr's GPU kernels and their planner share. */
#pragma once

#include "gpu/kernel.h"

/* A group takes PSNR_ROWS rows of one plane of one input: its position is (rows, plane, input). */
enum { PSNR_THREADS = 256, PSNR_ROWS = 4 };

typedef struct PsnrArguments {
    GpuPlane reference[3];
    GpuPlane distorted[3];
    int row_bytes[3];
    int height[3];  /* 0 for a plane that is left out */
    uint64_t *sums; /* three for each input */
} PsnrArguments;
