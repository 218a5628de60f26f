#include "base/exact_math.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { STEPS = 32 };

/* 2^(i / STEPS): the nearest double, and what that leaves over. */
static const double powers[STEPS][2] = {
    {0x1.0000000000000p+0, 0x0.0p+0},
    {0x1.059b0d3158574p+0, 0x1.d73e2a475b465p-55},
    {0x1.0b5586cf9890fp+0, 0x1.8a62e4adc610bp-54},
    {0x1.11301d0125b51p+0, -0x1.6c51039449b3ap-54},
    {0x1.172b83c7d517bp+0, -0x1.19041b9d78a76p-55},
    {0x1.1d4873168b9aap+0, 0x1.e016e00a2643cp-54},
    {0x1.2387a6e756238p+0, 0x1.9b07eb6c70573p-54},
    {0x1.29e9df51fdee1p+0, 0x1.612e8afad1255p-55},
    {0x1.306fe0a31b715p+0, 0x1.6f46ad23182e4p-55},
    {0x1.371a7373aa9cbp+0, -0x1.63aeabf42eae2p-54},
    {0x1.3dea64c123422p+0, 0x1.ada0911f09ebcp-55},
    {0x1.44e086061892dp+0, 0x1.89b7a04ef80d0p-59},
    {0x1.4bfdad5362a27p+0, 0x1.d4397afec42e2p-56},
    {0x1.5342b569d4f82p+0, -0x1.07abe1db13cadp-55},
    {0x1.5ab07dd485429p+0, 0x1.6324c054647adp-54},
    {0x1.6247eb03a5585p+0, -0x1.383c17e40b497p-54},
    {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54},
    {0x1.71f75e8ec5f74p+0, -0x1.16e4786887a99p-55},
    {0x1.7a11473eb0187p+0, -0x1.41577ee04992fp-55},
    {0x1.82589994cce13p+0, -0x1.d4c1dd41532d8p-54},
    {0x1.8ace5422aa0dbp+0, 0x1.6e9f156864b27p-54},
    {0x1.93737b0cdc5e5p+0, -0x1.75fc781b57ebcp-57},
    {0x1.9c49182a3f090p+0, 0x1.c7c46b071f2bep-56},
    {0x1.a5503b23e255dp+0, -0x1.d2f6edb8d41e1p-54},
    {0x1.ae89f995ad3adp+0, 0x1.7a1cd345dcc81p-54},
    {0x1.b7f76f2fb5e47p+0, -0x1.5584f7e54ac3bp-56},
    {0x1.c199bdd85529cp+0, 0x1.11065895048ddp-55},
    {0x1.cb720dcef9069p+0, 0x1.503cbd1e949dbp-56},
    {0x1.d5818dcfba487p+0, 0x1.2ed02d75b3707p-55},
    {0x1.dfc97337b9b5fp+0, -0x1.1a5cd4f184b5cp-54},
    {0x1.ea4afa2a490dap+0, -0x1.e9c23179c2893p-54},
    {0x1.f50765b6e4540p+0, 0x1.9d3e12dd8a18bp-54},
};

static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double vx_exp(double x)
{
    if (VX_UNLIKELY(!(fabs(x) < 750)))
        return x < 0 ? 0 : x * INFINITY;

    /* x = steps * ln(2) / STEPS + r. The step's high part is short, so its product is exact. */
    const double rounder = 0x1.8p52;
    const double steps = (x * 0x1.71547652b82fep+5 + rounder) - rounder;
    const double r = (x - steps * 0x1.62e42fef80000p-6) - steps * 0x1.1cf79abc9e3b4p-41;

    const double r2 = r * r;
    const double tail = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720);
    const double expm1_r = r + r2 * ((1.0 / 2 + r * (1.0 / 6)) + r2 * tail);

    const int fraction = (int)steps & (STEPS - 1);
    const int exponent = ((int)steps - fraction) / STEPS;
    const double *power = powers[fraction];
    const double mantissa = power[0] + (power[1] + power[0] * expm1_r);

    /* In two halves, since the whole power may lie outside a double's range. */
    return mantissa * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

double vx_cbrt(double x)
{
    if (x == 0 || !isfinite(x))
        return x;
    int exponent;
    const double fraction = frexp(fabs(x), &exponent);
    const double cube = ldexp(fraction, exponent % 3);
    const double root = vx_pow(cube, 1.0 / 3);

    /* One of Newton's steps, with the residue taken exactly, so that a cube gives its root. */
    const double square = root * root;
    const double residue = fma(square, root, -cube) + fma(root, root, -square) * root;
    return copysign(ldexp(root - residue / (3 * square), exponent / 3), x);
}

/* A number with twice a double's digits. */
typedef struct Wide {
    double high, low;
} Wide;

static Wide wide_add(Wide a, double b)
{
    const double sum = a.high + b;
    const double taken = sum - a.high;
    const double low = (a.high - (sum - taken)) + (b - taken) + a.low;
    return (Wide){sum + low, sum - (sum + low) + low};
}

static Wide wide_multiply(Wide a, Wide b)
{
    const double high = a.high * b.high;
    return (Wide){high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high)};
}

/* sin(x + quarters * pi / 2) */
static double turned_sine(double x, int quarters)
{
    static const double half_pi[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                     -0x1.f1976b7ed8fbcp-110};
    if (!(fabs(x) < 0x1p30))
        return NAN;
    const double turns = round(x / half_pi[0]);
    Wide r = {x, 0};
    for (size_t i = 0; i < VX_COUNT(half_pi); i++) {
        const Wide part = wide_multiply((Wide){-turns, 0}, (Wide){half_pi[i], 0});
        r = wide_add(wide_add(r, part.high), part.low);
    }
    quarters += (int)turns;

    /* Taylor's series, from the inside out: of the cosine, or of the sine over r. */
    const Wide square = wide_multiply(r, r);
    Wide series = {1, 0};
    for (int n = quarters & 1 ? 22 : 23; n > 1; n -= 2) {
        const double divisor = -n * (n - 1);
        const Wide inverse = {1 / divisor, fma(-1 / divisor, divisor, 1) / divisor};
        series = wide_add(wide_multiply(wide_multiply(series, square), inverse), 1);
    }
    const Wide value = quarters & 1 ? series : wide_multiply(series, r);
    return (quarters & 2 ? -1 : 1) * (value.high + value.low);
}

double vx_sin(double x)
{
    return x == 0 ? x : turned_sine(x, 0);
}

double vx_cos(double x)
{
    return turned_sine(x, 1);
}
