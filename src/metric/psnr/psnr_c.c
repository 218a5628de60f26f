#include "metric/psnr/psnr.h"

uint64_t vx_psnr_row_c(const uint8_t *reference, const uint8_t *distorted, int width, int depth)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++) {
        const int64_t error =
            vx_sample(reference, x, depth > 8) - vx_sample(distorted, x, depth > 8);
        sum += error * error;
    }
    return sum;
}
