/* Householder reduction, then implicit QR. Its rounding and the order of its results reach the
 * score, so no other solver can stand in for it. */
#include <math.h>

#include "metric/speed/eigenvalues.h"

enum { N = SPEED_ORDER, MOST_SWEEPS = 500 };

typedef struct Tridiagonal {
    float *d; /* the diagonal */
    float e[N - 1];
} Tridiagonal;

static float hypotenuse(float a, float b)
{
    return sqrtf(a * a + b * b);
}

/* Clears column k below the subdiagonal, and returns the element left on it. The matrix stays
 * exactly symmetric, so rows are read in place of columns. */
static float reflect(SpeedMatrix a, int k)
{
    const float alpha = a[k][k + 1];
    float squares = 0;
    for (int i = k + 2; i < N; i++)
        squares += a[k][i] * a[k][i];
    const float norm = sqrtf(squares);
    if (norm == 0)
        return alpha;

    const float beta = alpha >= 0 ? -hypotenuse(alpha, norm) : hypotenuse(alpha, norm);
    const float tau = (beta - alpha) / beta;
    float u[N], q[N] = {0};
    u[k + 1] = 1;
    for (int i = k + 2; i < N; i++)
        u[i] = a[k][i] / (alpha - beta);
    for (int j = k + 1; j < N; j++) {
        for (int i = k + 1; i < N; i++)
            q[i] += tau * a[j][i] * u[j];
    }
    float along = 0;
    for (int j = k + 1; j < N; j++)
        along += q[j] * u[j];
    for (int i = k + 1; i < N; i++)
        q[i] += -0.5F * tau * along * u[i];
    for (int i = k + 1; i < N; i++) {
        for (int j = k + 1; j < N; j++)
            a[i][j] -= q[i] * u[j] + u[i] * q[j];
    }
    return beta;
}

static void deflate(Tridiagonal *t, int first, int last)
{
    for (int i = first; i < last; i++) {
        if (fabsf(t->e[i]) < SPEED_EPSILON * (fabsf(t->d[i]) + fabsf(t->d[i + 1])))
            t->e[i] = 0;
    }
}

static float wilkinson_shift(const Tridiagonal *t, int first, int last)
{
    const float delta = (t->d[last - 1] - t->d[last]) / 2, off = t->e[last - 1];
    float shift = t->d[last] - fabsf(off);
    if (delta != 0) {
        const float eta = off * (off / (fabsf(delta) + hypotenuse(delta, off)));
        shift = delta > 0 ? t->d[last] - eta : t->d[last] + eta;
    }
    return SPEED_EPSILON * fabsf(shift) > fabsf(t->d[first]) + fabsf(t->e[first]) ? 0 : shift;
}

typedef struct Rotation {
    float c;
    float s;
} Rotation;

static Rotation rotation(float x, float y)
{
    if (y == 0)
        return (Rotation){1, 0};
    const bool steep = fabsf(y) > fabsf(x);
    const float t = steep ? -x / y : -y / x;
    const float r = (float)(1 / sqrt((double)(1 + t * t)));
    return steep ? (Rotation){r * t, r} : (Rotation){r, r * t};
}

static void sweep(Tridiagonal *t, int first, int last)
{
    float *d = t->d, *e = t->e;
    float x = d[first] - wilkinson_shift(t, first, last), y = e[first];
    for (int k = first; k < last; k++) {
        const Rotation turn = rotation(x, y);
        const float c = turn.c, s = turn.s;
        if (k > first)
            e[k - 1] = c * x - s * y;
        const float p = d[k], o = e[k], q = d[k + 1];
        const float g = s * p + c * o, h = s * o + c * q;
        d[k] = c * (c * p - s * o) + s * (s * q - c * o);
        x = e[k] = c * g - s * h;
        d[k + 1] = s * g + c * h;
        if (k < last - 1) {
            y = -s * e[k + 1];
            e[k + 1] *= c;
        }
    }
}

void vx_speed_eigenvalues(SpeedMatrix matrix, float eigenvalues[SPEED_ORDER])
{
    Tridiagonal t = {eigenvalues, {0}};
    for (int k = 0; k < N - 2; k++)
        t.e[k] = reflect(matrix, k);
    t.e[N - 2] = matrix[N - 1][N - 2];
    for (int i = 0; i < N; i++)
        eigenvalues[i] = matrix[i][i];

    deflate(&t, 0, N - 1);
    int last = N - 1;
    for (int sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
        while (last > 0 && t.e[last - 1] == 0)
            last--;
        if (last == 0)
            return;
        int first = last - 1;
        while (first > 0 && t.e[first - 1] != 0)
            first--;
        sweep(&t, first, last);
        deflate(&t, first, last);
    }
}
