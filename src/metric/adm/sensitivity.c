#include "metric/adm/sensitivity.h"

#include <math.h>

#include "base/exact_math.h"

/* Every rounding to float below is part of the metric's definition. */

float vx_adm_pixels_per_degree(double distance, int display_height)
{
    return (float)(distance * display_height * M_PI / 180);
}

static float watson_factor(float pixels_per_degree, int level, double orientation, double amplitude)
{
    const double ratio = (double)(2 << level) * 0.401F * orientation / pixels_per_degree;
    const float decades = (float)vx_log10(ratio);
    const double exponent = 0.466F * decades * decades;
    const float step = (float)(2.0 * 0.495F * vx_pow(10, exponent) / amplitude);
    return 1 / step;
}

Sensitivity vx_adm_watson(float pixels_per_degree, int level)
{
    static const Sensitivity amplitudes[ADM_LEVELS] = {
        {0.67234F, 0.72709F}, {0.41317F, 0.49428F}, {0.22727F, 0.28688F}, {0.11792F, 0.15214F}};
    return (Sensitivity){
        watson_factor(pixels_per_degree, level, 1, amplitudes[level].straight),
        watson_factor(pixels_per_degree, level, 0.534F, amplitudes[level].diagonal)};
}

/* The share of a frequency's contrast that passes the eye's optics. */
static float optical_transfer(float frequency)
{
    static const float shares[] = {0.424838596301290F, 0.572435103936480F, 0.000167576239164937F,
                                   0.00255872352306433F};
    static const float decays[] = {0.028F, 0.37F, 37, 360};
    float transfer = 0;
    for (size_t i = 0; i < VX_COUNT(shares); i++)
        transfer = (float)(transfer + shares[i] * vx_exp((double)(-decays[i] * frequency)));
    return transfer;
}

Sensitivity vx_adm_barten(float pixels_per_degree, int level, double scale, double diagonal_scale)
{
    const float frequency = pixels_per_degree / (float)(2 << level);
    const double seventh = frequency / 7;
    const float high_loss =
        (float)(1 + vx_pow((double)(0.382407725F * frequency), (double)2.9807415F));
    const float low_loss = (float)(1 / vx_pow(1 - vx_exp(-(seventh * seventh)), (double)1.147156F));
    const float neural = (float)(7.25679541F / sqrt((double)(high_loss * low_loss)));
    const float factor = neural * optical_transfer(frequency) * 30.1219521F;
    return (Sensitivity){(float)(factor * scale), (float)(factor * diagonal_scale)};
}

// clang-format off
static const struct {
    int display_height;
    int distance;
    Sensitivity factors[2][ADM_LEVELS];
} blends[] = {
    {1080, 3, {
      {{0.01183F, 0.004302F}, {0.025026F, 0.011778F}, {0.04295F, 0.023918F}, {0.058621F, 0.035901F}},
      {{0.011249F, 0.004097F}, {0.022606F, 0.010921F}, {0.03593F, 0.02143F}, {0.045673F, 0.031313F}}}},
    {1080, 5, {
      {{0.004212F, 0.000984F}, {0.014809F, 0.005852F}, {0.029642F, 0.0146F}, {0.047464F, 0.027574F}},
      {{0.004052F, 0.000927F}, {0.013939F, 0.005544F}, {0.026298F, 0.013415F}, {0.038833F, 0.024515F}}}},
    {2160, 3, {
      {{0.00226F, 0.000479F}, {0.01183F, 0.004302F}, {0.025026F, 0.011778F}, {0.04295F, 0.023918F}},
      {{0.002166F, 0.000447F}, {0.011249F, 0.004097F}, {0.022606F, 0.010921F}, {0.03593F, 0.02143F}}}},
    {2160, 5, {
      {{0.000092F, 0.00005F}, {0.004212F, 0.000984F}, {0.014809F, 0.005852F}, {0.029642F, 0.0146F}},
      {{0.000077F, 0.000045F}, {0.004052F, 0.000927F}, {0.013939F, 0.005544F}, {0.026298F, 0.013415F}}}},
    {720, 5, {
      {{0.010144F, 0.003463F}, {0.022561F, 0.010282F}, {0.040309F, 0.021839F}, {0.05672F, 0.034641F}},
      {{0.009689F, 0.003302F}, {0.020577F, 0.009579F}, {0.034162F, 0.019661F}, {0.044523F, 0.030318F}}}},
};
// clang-format on

const Sensitivity *vx_adm_blend(int blend, double distance, int display_height)
{
    if (display_height == 2160 && distance == 1.5) /* looks the same as the first table's */
        return blends[0].factors[blend];
    for (size_t i = 0; i < VX_COUNT(blends); i++)
        if (blends[i].display_height == display_height && blends[i].distance == distance)
            return blends[i].factors[blend];
    return NULL;
}
