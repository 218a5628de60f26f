/* The shape of a group in the GPU kernels of the three SSIMs. */
#pragma once

/*
 * A group filters SSIM_COLUMNS columns vertically into local memory, and then across. In a window
 * kernel each thread makes SSIM_RUN neighbouring values in either direction. The tiles are narrower
 * than SSIM_COLUMNS by what the filter overhangs.
 */
enum {
    SSIM_THREADS = 256,
    SSIM_COLUMNS = 64,
    SSIM_LINES = SSIM_THREADS / SSIM_COLUMNS,
    SSIM_RUN = 4,
    SSIM_TILE_HEIGHT = SSIM_LINES * SSIM_RUN,
};
