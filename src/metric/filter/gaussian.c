#include "metric/filter/gaussian.h"

#include <math.h>

#include "base/common.h"
#include "base/exact_math.h"
#include "base/text.h"

Gaussian vx_gaussian(int base_taps, double kernel_scale, int spread)
{
    Gaussian filter = {VX_MAX((int)ceilf((float)base_taps * (float)kernel_scale) | 1, 3), {0}};
    const int radius = filter.count / 2;
    const double deviation = (float)(spread * filter.count / 5.0);
    const float height = (float)(1 / (deviation * sqrt(2 * M_PI)));
    float sum = 0;
    for (int z = -radius; z <= radius; z++) {
        filter.taps[z + radius] = (float)vx_exp(-0.5 * z / deviation * z / deviation) / height;
        sum += filter.taps[z + radius];
    }
    for (int k = 0; k < filter.count; k++)
        filter.taps[k] /= sum;
    return filter;
}

VmafxStatus vx_check_kernel_scale(const char *option, double kernel_scale, VmafxError *error)
{
    static const double defined[] = {4.0 / 9, 0.5,      2.0 / 3,   0.711111, 0.74074, 1,
                                     1.06667, 1.111111, 7.0 / 6,   1.25,     4.0 / 3, 17.0 / 12,
                                     1.4746,  1.5,      1.54,      1.6,      5.0 / 3, 2,
                                     2.4,     3,        360.0 / 97};
    char list[8 * VX_COUNT(defined) + 32];
    size_t length = 0;
    for (size_t i = 0; i < VX_COUNT(defined); i++) {
        if (fabs(kernel_scale - defined[i]) < 0.001)
            return VMAFX_OK;
        length += vx_format(list + length, sizeof list - length, " %.4g", defined[i]);
    }
    return vx_fail(error, VMAFX_ERROR_OPTION, "%s is %g, but must be within 0.001 of one of%s",
                   option, kernel_scale, list);
}
