/* Colour matrices, in float64. */
#pragma once

typedef struct Matrix {
    double m[3][3];
} Matrix;

static inline Matrix vx_matrix_diagonal(const double values[3])
{
    return (Matrix){{{values[0], 0, 0}, {0, values[1], 0}, {0, 0, values[2]}}};
}

static inline Matrix vx_matrix_identity(void)
{
    return vx_matrix_diagonal((const double[]){1, 1, 1});
}

Matrix vx_matrix_product(Matrix a, Matrix b);
Matrix vx_matrix_inverse(Matrix a);
void vx_matrix_round(float to[3][3], Matrix from);

/* BT.2100's cone responses L, M and S from linear light in the primaries of BT.2020. */
extern const Matrix vx_lms_of_light;

/* Linear light in one set of supported primaries from that in another. */
Matrix vx_gamut_change(unsigned from, unsigned to);
