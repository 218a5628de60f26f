/* Works out a recolouring's numbers, in float64. */
#include "picture/recolour.h"

typedef struct Matrix {
    double m[3][3];
} Matrix;

static const Matrix identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static Matrix product(Matrix a, Matrix b)
{
    Matrix result = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            result.m[i][j] = a.m[i][0] * b.m[0][j] + a.m[i][1] * b.m[1][j] + a.m[i][2] * b.m[2][j];
    }
    return result;
}

static double cofactor(const Matrix *a, int i, int j)
{
    const double *upper = a->m[(i + 1) % 3];
    const double *lower = a->m[(i + 2) % 3];
    return upper[(j + 1) % 3] * lower[(j + 2) % 3] - upper[(j + 2) % 3] * lower[(j + 1) % 3];
}

static Matrix inverse(Matrix a)
{
    double determinant = 0;
    for (int j = 0; j < 3; j++)
        determinant += a.m[0][j] * cofactor(&a, 0, j);
    Matrix result;
    for (int i = 0; i < 9; i++)
        result.m[i / 3][i % 3] = cofactor(&a, i % 3, i / 3) / determinant;
    return result;
}

static Matrix diagonal(const double values[3])
{
    return (Matrix){{{values[0], 0, 0}, {0, values[1], 0}, {0, 0, values[2]}}};
}

static void round_to_float(float to[3][3], Matrix from)
{
    for (int i = 0; i < 9; i++)
        to[i / 3][i % 3] = (float)from.m[i / 3][i % 3];
}

/* The planes from R', G' and B'. Without a matrix, each plane stays itself. */
static Matrix planes_of_signal(unsigned matrix)
{
    if (!matrix)
        return identity;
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
    const bool full = colours->range == VMAFX_RANGE_FULL;
    const int step = 1 << (depth - 8);
    double span[3];
    for (int plane = 0; plane < 3; plane++) {
        const bool chroma = plane && colours->matrix != MATRIX_IDENTITY;
        span[plane] = full ? 256 * step - 1 : (chroma ? 224 : 219) * step;
        zero[plane] = (float)((chroma ? 128 : 16 * !full) * step);
    }
    return product(diagonal(span), planes_of_signal(colours->matrix));
}

static Matrix xyz_of_light(unsigned primaries)
{
    /* x and y of red, green and blue. */
    static const double corners[][2][3] = {
        [PRIMARIES_BT709] = {{0.640, 0.300, 0.150}, {0.330, 0.600, 0.060}},
        [PRIMARIES_BT470BG] = {{0.640, 0.290, 0.150}, {0.330, 0.600, 0.060}},
        [PRIMARIES_SMPTE170M] = {{0.630, 0.310, 0.155}, {0.340, 0.595, 0.070}},
        [PRIMARIES_BT2020] = {{0.708, 0.170, 0.131}, {0.292, 0.797, 0.046}},
        [PRIMARIES_P3] = {{0.680, 0.265, 0.150}, {0.320, 0.690, 0.060}},
    };
    const double d65[3] = {0.3127 / 0.3290, 1, (1 - 0.3127 - 0.3290) / 0.3290};
    Matrix columns;
    for (int i = 0; i < 3; i++) {
        columns.m[0][i] = corners[primaries][0][i];
        columns.m[1][i] = corners[primaries][1][i];
        columns.m[2][i] = 1 - columns.m[0][i] - columns.m[1][i];
    }
    const Matrix back = inverse(columns);
    double share[3];
    for (int i = 0; i < 3; i++)
        share[i] = back.m[i][0] * d65[0] + back.m[i][1] * d65[1] + back.m[i][2] * d65[2];
    return product(columns, diagonal(share));
}

static Curve curve_of(unsigned transfer, bool to_light)
{
    switch (transfer) {
    case TRANSFER_LINEAR:
        return (Curve){.kind = CURVE_LINEAR};
    case TRANSFER_PACKED:
        return (Curve){.kind = CURVE_PACKED};
    case TRANSFER_SRGB:
        return (Curve){.kind = CURVE_SRGB};
    case TRANSFER_PQ:
        return (Curve){.kind = CURVE_PQ};
    case TRANSFER_HLG:
        return (Curve){.kind = CURVE_HLG};
    default:
        break;
    }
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
    const Matrix to_signal = inverse(samples_of_signal(from, depth, how.zero));
    const Matrix to_samples = samples_of_signal(to, depth, how.offset);
    if (!from->transfer) {
        how.reach = from->matrix ? REACH_MATRIX : REACH_RANGE;
        round_to_float(how.weight, product(to_samples, to_signal));
        return how;
    }
    how.reach = REACH_LIGHT;
    round_to_float(how.to_signal, to_signal);
    how.to_light = curve_of(from->transfer, true);
    round_to_float(how.gamut, from->primaries ? product(inverse(xyz_of_light(to->primaries)),
                                                        xyz_of_light(from->primaries))
                                              : identity);
    how.from_light = curve_of(to->transfer, false);
    round_to_float(how.weight, to_samples);
    return how;
}
