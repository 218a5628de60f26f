/* Works out a recolouring's numbers, in float64. */
#include "picture/recolour.h"

#include "picture/levels.h"

Matrix vx_planes_of_signal(unsigned matrix)
{
    if (!matrix)
        return vx_matrix_identity();
    if (matrix == MATRIX_IDENTITY)
        return (Matrix){{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}};
    const LumaWeights k = vx_luma_weights(matrix);
    const double green = 1 - k.red - k.blue;
    const double cb = 0.5 / (1 - k.blue);
    const double cr = 0.5 / (1 - k.red);
    return (Matrix){{{k.red, green, k.blue},
                     {-k.red * cb, -green * cb, 0.5},
                     {0.5, -green * cr, -k.blue * cr}}};
}

/* The samples, less their zeros, from R', G' and B'. */
static Matrix samples_of_signal(const Colours *colours, int depth, float zero[3])
{
    double span[3];
    for (int plane = 0; plane < 3; plane++) {
        const Levels levels = vx_levels(colours, plane, depth);
        span[plane] = levels.span;
        zero[plane] = (float)levels.zero;
    }
    return vx_matrix_product(vx_matrix_diagonal(span), vx_planes_of_signal(colours->matrix));
}

CurveKind vx_curve_kind(unsigned transfer)
{
    switch (transfer) {
    case TRANSFER_LINEAR:
        return CURVE_LINEAR;
    case TRANSFER_PACKED:
        return CURVE_PACKED;
    case TRANSFER_SRGB:
        return CURVE_SRGB;
    case TRANSFER_PQ:
        return CURVE_PQ;
    case TRANSFER_HLG:
        return CURVE_HLG;
    default:
        return CURVE_POWER;
    }
}

Curve vx_curve_of(unsigned transfer, bool to_light)
{
    if (vx_curve_kind(transfer) != CURVE_POWER)
        return (Curve){.kind = vx_curve_kind(transfer)};
    /* BT.709 means BT.1886's display, never the camera's curve. */
    const double gamma = transfer == TRANSFER_GAMMA22   ? 2.2
                         : transfer == TRANSFER_GAMMA28 ? 2.8
                                                        : 2.4;
    return (Curve){CURVE_POWER, (float)(to_light ? gamma : 1 / gamma)};
}

Recolouring vx_recolouring(const ColourChange *change, int depth)
{
    const Colours *from = &change->from;
    const Colours *to = &change->to;
    Recolouring how = {.highest = (float)((1 << depth) - 1)};
    const Matrix to_signal = vx_matrix_inverse(samples_of_signal(from, depth, how.zero));
    const Matrix to_samples = samples_of_signal(to, depth, how.offset);
    if (!from->transfer) {
        how.reach = from->matrix ? REACH_MATRIX : REACH_RANGE;
        vx_matrix_round(how.weight, vx_matrix_product(to_samples, to_signal));
        return how;
    }
    how.reach = REACH_LIGHT;
    vx_matrix_round(how.to_signal, to_signal);
    how.to_light = vx_curve_of(from->transfer, true);
    vx_matrix_round(how.gamut, vx_gamut_change(from->primaries, to->primaries));
    how.from_light = vx_curve_of(to->transfer, false);
    vx_matrix_round(how.weight, to_samples);
    return how;
}
