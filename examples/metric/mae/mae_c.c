/* Plain C, which reads like the definition: the fallback, and the reference for the other forms. */
#include <stdlib.h>

#include "metric/mae/mae.h"

uint64_t vx_mae_row_c(const uint8_t *reference, const uint8_t *distorted, int width, bool deep)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++)
        sum += abs(vx_sample(reference, x, deep) - vx_sample(distorted, x, deep));
    return sum;
}
