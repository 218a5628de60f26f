/* Works out a lighting's numbers, in float64. */
#include "picture/lighting.h"

#include <string.h>

#include "base/exact_math.h"
#include "picture/levels.h"
#include "picture/matrices.h"
#include "picture/recolour.h"

static Levels shifted_levels(const Colours *colours, int plane, int own_depth, int depth)
{
    const Levels own = vx_levels(colours, plane, own_depth);
    const int factor = 1 << (depth - own_depth);
    return (Levels){own.zero * factor, own.span * factor};
}

SampleRange vx_sample_range(const Colours *colours, int plane, int own_depth, int depth)
{
    const Levels levels = shifted_levels(colours, plane, own_depth, depth);
    return (SampleRange){(float)levels.zero, (float)(1 / levels.span)};
}

static void set_signal(Lighting *how, const Colours *colours, int own_depth, int depth)
{
    const SampleRange luma = vx_sample_range(colours, 0, own_depth, depth);
    how->luma_scale = luma.scale;
    how->luma_offset = -luma.zero * luma.scale;
    how->rgb = colours->matrix == MATRIX_IDENTITY;
    if (how->rgb)
        return;
    const LumaWeights k = vx_luma_weights(colours->matrix);
    const double green = 1 - k.red - k.blue;
    const Levels chroma = shifted_levels(colours, 1, own_depth, depth);
    const double span = chroma.span;
    how->chroma_zero = (int)chroma.zero;
    how->red_of_cr = (float)(2 * (1 - k.red) / span);
    how->blue_of_cb = (float)(2 * (1 - k.blue) / span);
    how->green_of_cr = (float)(-2 * (1 - k.red) * k.red / green / span);
    how->green_of_cb = (float)(-2 * (1 - k.blue) * k.blue / green / span);
}

static void set_gamma(Lighting *how, unsigned transfer)
{
    /* The power of a mantissa. */
    static const struct {
        double exponent;
        float terms[GAMMA_TERMS];
    } fits[] = {
        {2.2,
         {0.016772069F, -0.111007787F, 0.950380683F, 0.167483985F, -0.0259227734F, 0.00229398138F}},
        {2.4,
         {0.0258411542F, -0.160252452F, 0.801975548F, 0.377662867F, -0.0494219624F,
          0.00419509318F}},
        {2.8,
         {0.0159765426F, -0.0902694091F, 0.291607976F, 0.827353477F, -0.048318617F,
          0.00365018845F}},
    };
    const int which = transfer == TRANSFER_GAMMA22 ? 0 : transfer == TRANSFER_GAMMA28 ? 2 : 1;
    memcpy(how->gamma, fits[which].terms, sizeof how->gamma);
    for (int exponent = 1; exponent > 2 - OCTAVES; exponent--)
        how->power[octave_place(exponent)] = (float)vx_pow(2, exponent * fits[which].exponent);
}

static void set_pq(Lighting *how)
{
    enum { LOWEST_BASE = -8 }; /* 1e-11 cd/m² */
    for (int exponent = 0; exponent >= LOWEST_BASE; exponent--)
        how->power[octave_place(exponent)] = (float)(100 * vx_pow(2, exponent / PQ_M1));
    for (int exponent = -1; exponent > -OCTAVES; exponent--)
        how->pq_root[octave_place(exponent)] = (float)(1 - vx_pow(2, (exponent + 1) / PQ_M2));
    how->pq_root[octave_place(-OCTAVES)] = PQ_K;
}

static void set_mix(Lighting *how, unsigned primaries, LightMix mix)
{
    Matrix matrix = vx_gamut_change(primaries, mix.primaries);
    if (mix.matrix) {
        Matrix own;
        memcpy(own.m, mix.matrix, sizeof own.m);
        matrix = vx_matrix_product(own, matrix);
    }
    vx_matrix_round(how->mix, matrix);
    how->mixes = mix.matrix || primaries != mix.primaries;
    for (int c = 0; c < 3; c++) {
        how->bias[c] = (float)mix.bias[c];
        how->mixes |= how->bias[c] != 0;
    }
}

Lighting vx_lighting(const Colours *colours, const Format *format, int own_depth, LightMix mix)
{
    const bool grey = !format->width[1] || !format->height[1];
    Lighting how = {.width = format->width[0],
                    .height = format->height[0],
                    .chroma_width = grey ? 0 : format->width[1],
                    .chroma_height = format->height[1],
                    .shift_x = format->chroma != VMAFX_CHROMA_444,
                    .shift_y = format->chroma == VMAFX_CHROMA_420,
                    .deep = format->depth > 8,
                    .curve = vx_curve_kind(colours->transfer)};
    set_signal(&how, colours, own_depth, format->depth);
    if (how.curve == CURVE_PQ)
        set_pq(&how);
    else
        set_gamma(&how, colours->transfer);
    set_mix(&how, colours->primaries, mix);
    return how;
}
