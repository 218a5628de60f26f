/* From the trained data, the display and the videos to the constants of the pixel work. */
#include <math.h>

#include "base/exact_math.h"
#include "metric/cvvdp/cvvdp.h"
#include "metric/sides.h"
#include "picture/lighting.h"

#define LOG2_OF_10 3.32192809488736234787
#define BASE_FREQUENCY 0.1 /* in cycles per degree */

static CvvdpCoding coding_of(const Pass *pass, int side)
{
    const Format format = vx_side_format(pass, side);
    const SampleRange luma = vx_side_range(pass, side, 0);
    const SampleRange chroma = vx_side_range(pass, side, 1);
    const unsigned matrix = pass->sides[side].used.matrix;
    const bool rgb = matrix == MATRIX_IDENTITY;
    const double low = chroma.zero - (rgb ? 0 : 0.5 / chroma.scale);
    CvvdpCoding coding = {.luma_scale = luma.scale,
                          .luma_bias = -luma.zero * luma.scale,
                          .chroma_low = (float)low,
                          .chroma_high = (float)(low + 1.0 / chroma.scale),
                          .chroma_scale = chroma.scale / 16,
                          .chroma_bias = -chroma.zero * chroma.scale / 4,
                          .red_cr = 1,
                          .blue_cb = 1,
                          .shift_x = format.chroma != VMAFX_CHROMA_444,
                          .shift_y = format.chroma == VMAFX_CHROMA_420};
    if (vx_has_chroma(&format)) {
        coding.chroma_width = format.width[1];
        coding.chroma_height = format.height[1];
    }
    if (rgb && coding.chroma_width)
        return coding;
    const LumaWeights k = vx_luma_weights(matrix);
    coding.luma_share = 1;
    coding.red_cr = (float)(2 * (1 - k.red));
    coding.blue_cb = (float)(2 * (1 - k.blue));
    coding.green_cr = (float)(-2 * k.red * (1 - k.red) / (1 - k.red - k.blue));
    coding.green_cb = (float)(-2 * k.blue * (1 - k.blue) / (1 - k.red - k.blue));
    return coding;
}

static CvvdpDisplay display_of(const CvvdpViewing *viewing)
{
    static const double cones[3][3] = {{0.187596268556126, 0.585168649077728, -0.026384263306304},
                                       {-0.133397430663221, 0.405505777260049, 0.034502127690364},
                                       {0.000244379021663, -0.000542995890619, 0.019406849066323}};
    static const double axes[3][3] = {
        {1, 1, 0}, {1, -2.311130179947035, 0}, {-1, -1, 50.977571328718781}};
    const double range = viewing->curve == CVVDP_PQ ? 100 : viewing->peak - viewing->black;
    const double floor = viewing->black + 0.005 * viewing->ambient / M_PI;
    double gamma = 1.2;
    if (viewing->curve == CVVDP_HLG && viewing->peak > 1000)
        gamma += 0.42 * vx_log10(viewing->peak / 1000) - 0.07623 * vx_log10(viewing->ambient / 5);
    CvvdpDisplay display = {.curve = (int)viewing->curve,
                            .peak = (float)(viewing->peak / 100),
                            .hlg_exponent = (float)(gamma - 1)};
    for (int axis = 0; axis < 3; axis++) {
        double white = 0;
        for (int primary = 0; primary < 3; primary++) {
            double weight = 0;
            for (int n = 0; n < 9; n++)
                weight += axes[axis][n / 3] * cones[n / 3][n % 3] * viewing->to_xyz[n % 3][primary];
            display.opponent[axis][primary] = (float)(weight * range);
            white += weight;
        }
        display.bias[axis] = (float)(white * floor);
    }
    return display;
}

static Lighting pq_curve(const Format *format)
{
    const Colours colours = {VMAFX_RANGE_FULL, MATRIX_BT2020, TRANSFER_PQ, PRIMARIES_BT2020};
    const LightMix unmixed = {PRIMARIES_BT2020, NULL, (const double[3]){0}};
    return vx_lighting(&colours, format, format->depth, unmixed);
}

static double temporal_response(const CvvdpParameters *parameters, int c, double hertz)
{
    const double power = vx_pow(hertz, parameters->beta_tf[c]);
    const double from_peak = power - vx_pow(5, parameters->beta_tf[c]);
    return vx_exp(-(c < 3 ? power : from_peak * from_peak) / parameters->sigma_tf[c]);
}

static void make_taps(CvvdpPlan *plan)
{
    const int radius = plan->radius = (int)ceil(plan->rate / 8);
    const int length = 2 * radius + 1;
    double cosines[1 + VX_MAX_HISTORY] = {0};
    for (int i = 0; i < length; i++)
        cosines[i] = vx_cos(2 * M_PI * i / length);
    for (int c = 0; c < CHANNELS; c++) {
        double sums[1 + VX_MAX_HISTORY / 2] = {0};
        for (int k = 0; k <= radius; k++) {
            const double hertz = k ? k * plan->rate / (2 * radius) : 0;
            const double response = temporal_response(&plan->parameters, c, hertz);
            for (int t = 0; t <= radius; t++)
                sums[t] += (k ? 2 : 1) * response * cosines[k * t % length];
        }
        plan->taps[0][c] = c < 3 ? 1 : 0;
        for (int t = 0; t <= radius; t++)
            plan->taps[1 + t][c] = (float)(sums[t] / length);
    }
}

static double frequency_of(const CvvdpPlan *plan, int band)
{
    return plan->viewing.pixels_per_degree * (band ? ldexp(0.3228, -band) : 0.5);
}

static int count_bands(const CvvdpPlan *plan, const Format *format)
{
    const int side = VX_MIN(format->width[0], format->height[0]);
    int bands = 1;
    while (frequency_of(plan, bands - 1) > 0.2 && side >> (bands + 2))
        bands++;
    return bands;
}

/* log2 of a channel's sensitivity at each of the table's luminances. */
static void sensitivity_at(double *octaves, const CvvdpPlan *plan, const CvvdpSensitivities *all,
                           int c, double frequency)
{
    const double *axis = all->frequency;
    const double position =
        (CVVDP_LINES - 1) * vx_log(frequency / axis[0]) / vx_log(axis[CVVDP_LINES - 1] / axis[0]);
    const int left = (int)VX_CLAMP(position, 0, CVVDP_LINES - 2);
    for (int i = 0; i < CVVDP_LINES; i++) {
        const double *ends = all->table[c][i] + left;
        const double value = ends[0] + (ends[1] - ends[0]) * (position - left);
        octaves[i] = (value + plan->parameters.sensitivity_correction / 20) * LOG2_OF_10;
    }
}

static void make_lines(CvvdpLevel *level, const CvvdpPlan *plan, const CvvdpSensitivities *all,
                       int band)
{
    const double scale = (CVVDP_LINES - 1) / vx_log2(plan->brightest / plan->darkest);
    level->position_scale = (float)scale;
    level->position_bias = (float)(-scale * vx_log2(plan->darkest) - 0.5);
    for (int c = 0; c < CHANNELS; c++) {
        const double gain = vx_log2((c == 1 ? 1.45 : 1) * (band ? 2 : 1));
        double octaves[CVVDP_LINES];
        sensitivity_at(octaves, plan, all, c, frequency_of(plan, band));
        for (int i = 0; i < CVVDP_LINES; i++) {
            const double slope = octaves[VX_MIN(i + 1, CVVDP_LINES - 1)] - octaves[i];
            level->slope[c][i] = (float)slope;
            level->offset[c][i] = (float)(gain + octaves[i] - slope * (i - 0.5));
        }
    }
}

/* A band that is too small for it is not blurred. */
static void make_blur(CvvdpLevel *level, const CvvdpParameters *parameters)
{
    const int radius = VX_MIN(level->width, level->height) > CVVDP_BLUR ? CVVDP_BLUR : 0;
    double total = 0;
    for (int i = -radius; i <= radius; i++)
        total += vx_exp(-i * i / 18.0);
    for (int i = 0; i <= radius; i++) {
        const double tap = vx_exp(-i * i / 18.0) / total;
        level->across[i] = (float)tap;
        level->down[i] = (float)(tap * vx_pow(10, parameters->mask_c));
    }
}

/* The polynomial goes through the power at Chebyshev's points, which keeps it within 1e-6. */
static CvvdpPower power_of(double exponent)
{
    enum { COUNT = CVVDP_POWER_TERMS, LOWEST_EIGHT = 13, BIAS = 127 };
    double points[COUNT], terms[COUNT];
    for (int i = 0; i < COUNT; i++) {
        points[i] = 1.5 + vx_cos(M_PI * (i + 0.5) / COUNT) / 2;
        terms[i] = vx_pow(points[i], exponent);
    }
    /* Newton's divided differences, and then their nested form multiplied out. */
    for (int order = 1; order < COUNT; order++) {
        for (int i = COUNT - 1; i >= order; i--)
            terms[i] = (terms[i] - terms[i - 1]) / (points[i] - points[i - order]);
    }
    for (int order = COUNT - 2; order >= 0; order--) {
        for (int i = order; i < COUNT - 1; i++)
            terms[i] -= points[order] * terms[i + 1];
    }
    CvvdpPower power;
    for (int i = 0; i < COUNT; i++)
        power.terms[i] = (float)terms[i];
    for (int i = 0; i < 8; i++) {
        const int eight = LOWEST_EIGHT + i;
        power.octaves[i] = (float)vx_pow(2, i * exponent);
        power.eights[eight % 8] = (float)vx_pow(2, (8 * eight - BIAS) * exponent);
    }
    return power;
}

static CvvdpMasking masking_of(const CvvdpParameters *parameters)
{
    CvvdpMasking masking = {.excitation = power_of(parameters->mask_p),
                            .softness = (float)vx_pow(10, -parameters->d_max)};
    for (int c = 0; c < CHANNELS; c++) {
        double unmasked = 1;
        for (int k = 0; k < CHANNELS; k++) {
            const double weight = vx_pow(2, parameters->xcm_weights[CHANNELS * k + c]);
            masking.weight[c][k] = (float)weight;
            unmasked -= weight * vx_pow(CVVDP_EPSILON, parameters->mask_q[k]);
        }
        masking.inhibition[c] = power_of(parameters->mask_q[c]);
        masking.unmasked[c] = (float)unmasked;
    }
    return masking;
}

void vx_cvvdp_make_tables(const Pass *pass, const CvvdpSensitivities *sensitivities)
{
    CvvdpPlan *plan = pass->plan;
    for (int side = 0; side <= pass->inputs; side++)
        plan->codings[side] = coding_of(pass, side);
    plan->display = display_of(&plan->viewing);
    plan->pq = pq_curve(&pass->format);
    make_taps(plan);
    plan->masking = masking_of(&plan->parameters);
    plan->darkest = sensitivities->luminance[0];
    plan->brightest = sensitivities->luminance[CVVDP_LINES - 1];
    plan->bands = count_bands(plan, &pass->format);
    for (int band = 0; band <= plan->bands; band++) {
        CvvdpLevel *level = &plan->levels[band];
        level->width = VX_CEIL_DIV(pass->format.width[0], 1 << band);
        level->height = VX_CEIL_DIV(pass->format.height[0], 1 << band);
        level->edge = (float)((level->height & 1) - (level->width & 1));
        make_blur(level, &plan->parameters);
        make_lines(level, plan, sensitivities, band);
    }
    for (int c = 0; c < CHANNELS; c++)
        sensitivity_at(plan->base_sensitivity[c], plan, sensitivities, c, BASE_FREQUENCY);
}
