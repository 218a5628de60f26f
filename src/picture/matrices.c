#include "picture/matrices.h"

#include "picture/description.h"

const Matrix vx_lms_of_light = {{{1688 / 4096.0, 2146 / 4096.0, 262 / 4096.0},
                                 {683 / 4096.0, 2951 / 4096.0, 462 / 4096.0},
                                 {99 / 4096.0, 309 / 4096.0, 3688 / 4096.0}}};

Matrix vx_matrix_product(Matrix a, Matrix b)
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

Matrix vx_matrix_inverse(Matrix a)
{
    double determinant = 0;
    for (int j = 0; j < 3; j++)
        determinant += a.m[0][j] * cofactor(&a, 0, j);
    Matrix result;
    for (int i = 0; i < 9; i++)
        result.m[i / 3][i % 3] = cofactor(&a, i % 3, i / 3) / determinant;
    return result;
}

void vx_matrix_round(float to[3][3], Matrix from)
{
    for (int i = 0; i < 9; i++)
        to[i / 3][i % 3] = (float)from.m[i / 3][i % 3];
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
    const Matrix back = vx_matrix_inverse(columns);
    double share[3];
    for (int i = 0; i < 3; i++)
        share[i] = back.m[i][0] * d65[0] + back.m[i][1] * d65[1] + back.m[i][2] * d65[2];
    return vx_matrix_product(columns, vx_matrix_diagonal(share));
}

Matrix vx_gamut_change(unsigned from, unsigned to)
{
    if (from == to)
        return vx_matrix_identity();
    return vx_matrix_product(vx_matrix_inverse(xyz_of_light(to)), xyz_of_light(from));
}
