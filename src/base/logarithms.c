/* Logarithms and powers, by the published method of Arm's Optimized Routines. The order of the
 * operations, and which are fused, decide the last bit: tests/unit/exact_math.c holds them. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/exact_math.h"
#include "base/logarithm_tables.h"

#define LN2_HIGH 0x1.62e42fefa38p-1
#define LN2_LOW 0x1.ef35793c7673p-45

typedef struct Sum {
    double high, low;
} Sum;

VX_INLINE uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* x = 2^exponent * mantissa, where the mantissa lies in one of the equal intervals of an octave. */
typedef struct Parts {
    double exponent, mantissa;
    size_t interval;
} Parts;

VX_INLINE Parts split(double x, double octave_start, int interval_bits)
{
    const int boost = x < 0x1p-1022 ? 52 : 0;
    const uint64_t bits = bits_of(boost ? x * 0x1p52 : x);
    const int64_t above = (int64_t)(bits - bits_of(octave_start));
    const uint64_t mantissa = bits - ((uint64_t)(above >> 52) << 52);
    Parts parts = {.exponent = (double)((above >> 52) - boost),
                   .interval =
                       (size_t)(above >> (52 - interval_bits) & ((1 << interval_bits) - 1))};
    memcpy(&parts.mantissa, &mantissa, sizeof mantissa);
    return parts;
}

VX_INLINE bool is_ordinary(double x)
{
    return x > 0 && x < INFINITY;
}

static double extraordinary_log(double x)
{
    return x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

VX_INLINE double line(const double *c, double r)
{
    return fma(r, c[1], c[0]);
}

VX_INLINE double parabola(const double *c, double r)
{
    return fma(r * r, c[2], line(c, r));
}

VX_INLINE double cubic(const double *c, double r)
{
    return fma(r * r, line(c + 2, r), line(c, r));
}

static double log_near_1(double r)
{
    const double *c = log_series_near_1;
    const double cube = r * (r * r);
    double series = c[10];
    for (int i = 7; i > 0; i -= 3)
        series = fma(cube, series, parabola(c + i, r));
    const double head = fma(-r, 0x1p27, fma(r, 0x1p27, r)); /* its square is exact */
    const double high = fma(head * head, c[0], r);
    const double low = fma(c[0] * (r - head), head + r, fma(head * head, c[0], r - high));
    return fma(cube, series, low) + high;
}

double vx_log(double x)
{
    if (!is_ordinary(x))
        return extraordinary_log(x);
    if (x >= 1 - 0x1p-4 && x < 1 + 0x1.09p-4)
        return log_near_1(x - 1);
    const Parts parts = split(x, 0x1.6p-1, 7);
    const double *centre = log_centres[parts.interval];
    const double r = fma(parts.mantissa, centre[0], -1);
    const double coarse = fma(parts.exponent, LN2_HIGH, centre[1]);
    const double high = coarse + r;
    const double low = fma(parts.exponent, LN2_LOW, coarse - high + r);
    return fma(r * (r * r), cubic(log_series + 1, r), fma(r * r, log_series[0], low)) + high;
}

/* Not always the nearest double, but the one that libvmaf's decibels have. */
double vx_log10(double x)
{
    if (!is_ordinary(x))
        return extraordinary_log(x);
    const Parts parts = split(x, x < 1 ? 0.5 : 1, 0);
    const double small =
        parts.exponent * 0x1.9fef311f12b36p-42 + 0x1.bcb7b1526e50ep-2 * vx_log(parts.mantissa);
    return small + parts.exponent * 0x1.34413509f6p-2;
}

VX_INLINE Sum over_ln2(double r)
{
    const double high = r * 0x1.71547652p+0;
    return (Sum){high, fma(r, 0x1.705fc2eefa2p-33, fma(r, 0x1.71547652p+0, -high))};
}

VX_INLINE double log2_near_1(double r)
{
    const double *c = log2_series_near_1;
    const Sum first = over_ln2(r);
    const double square = r * r;
    const double high = fma(square, line(c, r), first.high);
    const double low = first.low + fma(square, line(c, r), first.high - high);
    return high + fma(square * square, fma(square * square, cubic(c + 6, r), cubic(c + 2, r)), low);
}

VX_INLINE double binary_log(double x)
{
    if (!is_ordinary(x))
        return extraordinary_log(x);
    if (x >= 1 - 0x1.5b51p-5 && x < 1 + 0x1.6ab2p-5)
        return log2_near_1(x - 1);
    const Parts parts = split(x, 0x1.6p-1, 6);
    const double *centre = log2_centres[parts.interval];
    const double r = fma(parts.mantissa, centre[0], -1);
    const Sum first = over_ln2(r);
    const double coarse = parts.exponent + centre[1];
    const double high = coarse + first.high;
    const double square = r * r;
    const double series = fma(square * square, line(log2_series + 4, r), cubic(log2_series, r));
    return fma(square, series, coarse - high + first.high + first.low) + high;
}

/* SpEED takes thousands a frame, too many for each fma to be a call. */
#if defined(__x86_64__)
__attribute__((target("fma"))) static double binary_log_with_fma(double x)
{
    return binary_log(x);
}
#endif

double vx_log2(double x)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("fma"))
        return binary_log_with_fma(x);
#endif
    return binary_log(x);
}

static Sum long_log(double x)
{
    const double *c = pow_log_series;
    const Parts parts = split(x, 0x1.69555p-1, 7);
    const double *centre = pow_centres[parts.interval];
    const double r = fma(parts.mantissa, centre[0], -1);
    const double coarse = fma(parts.exponent, LN2_HIGH, centre[1]);
    const double linear = coarse + r;
    const double second = r * (c[0] * r);
    const double high = linear + second;
    const double lost = fma(parts.exponent, LN2_LOW, centre[2]) + (coarse - linear + r) +
                        fma(c[0] * r, r, -second) + (linear - high + second);
    const double series = fma(second, fma(second, line(c + 5, r), line(c + 3, r)), line(c + 1, r));
    const double low = fma(r * second, series, lost);
    return (Sum){high + low, high - (high + low) + low};
}

static double long_exp(Sum x)
{
    if (!(fabs(x.high) < 750))
        return x.high < 0 ? 0 : INFINITY;
    const double steps = fma(x.high, 0x1.71547652b82fep+7, 0x1.8p52) - 0x1.8p52;
    const double r =
        fma(steps, -0x1.cf79abc9e3b3ap-47, fma(steps, -0x1.62e42fefap-8, x.high)) + x.low;
    const double *power = pow_powers[(int)steps & 127];
    const double square = r * r;
    const double excess = fma(square * square, line(pow_exp_series + 2, r),
                              fma(square, line(pow_exp_series, r), power[1] + r));
    return ldexp(fma(power[0], excess, power[0]), (int)steps >> 7);
}

/* For any pair but an ordinary x and a finite y. */
static double extraordinary_pow(double x, double y, double (*ordinary)(double, double))
{
    if (y == 0 || x == 1 || (x == -1 && isinf(y)))
        return 1;
    if (isnan(x) || isnan(y))
        return NAN;
    const double sign = signbit(x) && fabs(fmod(y, 2)) == 1 ? -1 : 1;
    if (x == 0 || isinf(x) || isinf(y))
        return sign * ((fabs(x) > 1) == (y > 0) ? INFINITY : 0);
    return y == floor(y) ? sign * ordinary(-x, y) : NAN;
}

static double ordinary_pow(double x, double y)
{
    const Sum log = long_log(x);
    const double high = y * log.high;
    return long_exp((Sum){high, fma(y, log.low, fma(y, log.high, -high))});
}

double vx_pow(double x, double y)
{
    return is_ordinary(x) && isfinite(y) ? ordinary_pow(x, y)
                                         : extraordinary_pow(x, y, ordinary_pow);
}

static double ordinary_powf(double x, double y)
{
    const double *c = powf_log2_series;
    const Parts parts = split(x, 0x1.66p-1, 4);
    const double *centre = powf_centres[parts.interval];
    const double r = fma(parts.mantissa, centre[0], -1);
    const double lower = fma(fma(c[2], r, c[3]), r * r, fma(c[4], r, centre[1] + parts.exponent));
    const double octaves = y * fma(fma(c[0], r, c[1]), (r * r) * (r * r), lower);
    if (!(fabs(octaves) < 200))
        return octaves < 0 ? 0 : INFINITY;

    c = powf_exp2_series;
    const double nearest = (octaves + 0x1.8p47) - 0x1.8p47; /* in 32nds */
    const double rest = octaves - nearest;
    const int steps = (int)(nearest * 128);
    const double growth = fma(fma(c[0], rest, c[1]), rest * rest, fma(c[2], rest, 1));
    return ldexp(growth * pow_powers[steps & 127][0], steps >> 7);
}

float vx_powf(float x, float y)
{
    return (float)(is_ordinary(x) && isfinite(y) ? ordinary_powf(x, y)
                                                 : extraordinary_pow(x, y, ordinary_powf));
}
