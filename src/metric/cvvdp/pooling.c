/* From a frame's sums to its distortion, and from distortions to JODs, in float64. */
#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "metric/cvvdp/cvvdp.h"

#define EPSILON 1e-5

/* The model's power. Its epsilon is no mere guard: the fourth root of it is 0.056. */
static double soft_power(double x, double exponent)
{
    return fmax(vx_pow(x + EPSILON, exponent) - vx_pow(EPSILON, exponent), 0);
}

static double soft_square(double x)
{
    return x * (x + 2 * EPSILON);
}

static double base_value(const uint8_t *level, size_t pixel, int c)
{
    float value;
    memcpy(&value, level + (pixel * CHANNELS + (size_t)c) * sizeof value, sizeof value);
    return value;
}

static double base_background(const uint8_t *level, size_t pixels)
{
    double sum = 0;
    for (size_t i = 0; i < pixels; i++)
        sum += fmax(base_value(level, i, 0), CVVDP_DARKEST);
    return sum / (double)pixels;
}

static double base_sensitivity(const CvvdpPlan *plan, int c, double background)
{
    const double share =
        vx_log(background / plan->darkest) / vx_log(plan->brightest / plan->darkest);
    const double position = (CVVDP_LINES - 1) * VX_CLAMP(share, 0, 1);
    const int line = (int)VX_MIN(position, CVVDP_LINES - 2);
    const double *ends = plan->base_sensitivity[c] + line;
    return vx_pow(2, ends[0] + (ends[1] - ends[0]) * (position - line));
}

/* The mean term of each channel in the base band, which has no masking. */
static void pool_base(const CvvdpPlan *plan, const uint8_t *sums, double *means)
{
    const CvvdpLevel *level = &plan->levels[plan->bands];
    const size_t pixels = (size_t)level->width * (size_t)level->height;
    const uint8_t *sides[] = {sums + vx_cvvdp_base_at(plan, 0), sums + vx_cvvdp_base_at(plan, 1)};
    const double backgrounds[] = {base_background(sides[0], pixels),
                                  base_background(sides[1], pixels)};
    for (int c = 0; c < CHANNELS; c++) {
        const double sensitivity = base_sensitivity(plan, c, backgrounds[0]);
        double sum = 0;
        for (size_t i = 0; i < pixels; i++) {
            const double one = base_value(sides[0], i, c) / backgrounds[0];
            const double two = base_value(sides[1], i, c) / backgrounds[1];
            sum += soft_square(sensitivity * fabs(VX_MIN(one, CVVDP_MOST_CONTRAST) -
                                                  VX_MIN(two, CVVDP_MOST_CONTRAST)));
        }
        means[c] = sum / (double)pixels;
    }
}

double vx_cvvdp_pool(const CvvdpPlan *plan, const void *sums)
{
    const CvvdpParameters *parameters = &plan->parameters;
    const double weights[] = {1, parameters->ch_chrom_w, parameters->ch_chrom_w,
                              parameters->ch_trans_w};
    double base[CHANNELS];
    pool_base(plan, sums, base);
    double channels = 0;
    for (int c = 0; c < CHANNELS; c++) {
        double bands =
            soft_power(weights[c] * parameters->baseband_weight[c] * soft_power(base[c], 0.5), 4);
        for (int band = 0; band < plan->bands; band++) {
            const CvvdpLevel *level = &plan->levels[band];
            const double sum = (double)((const uint64_t *)sums)[band * CHANNELS + c] / CVVDP_UNIT;
            bands +=
                soft_power(weights[c] * soft_power(sum / level->width / level->height, 0.5), 4);
        }
        channels += soft_power(soft_power(bands, 0.25), 4);
    }
    return soft_square(soft_power(channels, 0.25));
}

double vx_cvvdp_jod(const CvvdpPlan *plan, double distortion, bool is_image)
{
    const CvvdpParameters *parameters = &plan->parameters;
    /* An image is not pooled over time, so its soft square is undone. */
    const double q = is_image ? parameters->image_int * distortion /
                                    (sqrt(distortion + EPSILON * EPSILON) + EPSILON)
                              : soft_power(distortion, 0.5);
    const double exponent = parameters->jod_exp;
    return 10 - parameters->jod_a * (q > 0.1 ? vx_pow(q, exponent) : vx_pow(0.1, exponent - 1) * q);
}
