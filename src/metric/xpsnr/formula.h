/* XPSNR's blocks, sums and high-pass patterns, for every form. */
#pragma once

#include "gpu/kernel.h"

/*
 * The sums are tables of one word for each block, in raster order. Frames before a video's first
 * count as zeros, and only `score` knows where the video starts. So table XPSNR_CHANGE + k holds
 * the change in time for a frame that has k earlier ones. Each input has three tables of errors.
 */
enum { XPSNR_DETAIL, XPSNR_CHANGE, XPSNR_ERROR = XPSNR_CHANGE + 3 };

typedef struct XpsnrPlan {
    int side; /* of a block of luma: a multiple of 4 */
    int columns;
    int rows;
    int cell;  /* activity is measured on squares of this side, 1 or 2 */
    int width; /* of luma, extended to whole cells by repeating its last column and row */
    int height;
    int order; /* of the difference in time, 1 or 2 */
    int planes;
    int shift_x; /* of chroma */
    int shift_y;
} XpsnrPlan;

typedef struct XpsnrArea {
    int left, top, right, bottom;
} XpsnrArea;

GPU_CONSTANT int xpsnr_patterns[2][6][6] = {
    {{-1, -2, -1}, {-2, 12, -2}, {-1, -2, -1}},
    {{0, -1, -1, -1, -1, 0},
     {-1, -2, -3, -3, -2, -1},
     {-1, -3, 12, 12, -3, -1},
     {-1, -3, 12, 12, -3, -1},
     {-1, -2, -3, -3, -2, -1},
     {0, -1, -1, -1, -1, 0}},
};

/* `sums[k]` is a cell's sum in the frame k earlier. Gives its change if `known` of them exist. */
VX_INLINE int xpsnr_change(const int *sums, int order, int known)
{
    return gpu_abs(sums[0] - (known > 0 ? order * sums[1] : 0) + (known > 1 ? sums[2] : 0));
}
