/*
 * Butteraugli at one pixel, in float32, for every form. At each of two sizes:
 *
 *     cones -> channels X, Y, B -> four bands of each -> differences -> masked by activity
 *
 * p is a value of the reference, and q the distorted picture's. Channel B is only ever subtracted,
 * so its bands are taken once, of p - q.
 */
#pragma once

#include "picture/lanes.h"

enum { CHANNEL_X, CHANNEL_Y, CHANNEL_B, CHANNELS };

/* Floats of which at most one is negative compare as their bits do. That takes one instruction on
 * GPUs and NEON, and relieves AVX2's adders. At 512 bits, Intel has more ports for floats. */
#if defined(SIMD_AVX512)
LANE_OP(Real, lesser, (Real a, Real b), real_min(a, b))
LANE_OP(Real, greater, (Real a, Real b), real_max(a, b))
#elif LANES_ARE_VECTORS
LANE_OP(Real, lesser, (Real a, Real b), v_min_i32(real_bits(a), real_bits(b)))
LANE_OP(Real, greater, (Real a, Real b), v_max_i32(real_bits(a), real_bits(b)))
#else
LANE_OP(Real, lesser, (Real a, Real b), real_from_bits(VX_MIN(real_bits(a), real_bits(b))))
LANE_OP(Real, greater, (Real a, Real b), real_from_bits(VX_MAX(real_bits(a), real_bits(b))))
#endif

/* ---- Blurs: down, then across. Samples outside the picture count as 0. ---- */

typedef enum Blur { BLUR_LOW, BLUR_MID, BLUR_HIGH, BLUR_ACTIVITY, BLURS } Blur;

enum {
    NEAR_RADIUS = 2, /* of the surroundings to which a cone adapts */
    LOW_RADIUS = 16,
    MID_RADIUS = 7,
    HIGH_RADIUS = 3,
    ACTIVITY_RADIUS = 6,
    MASK_RADIUS = 3,
    LINE_RADIUS = 4,
    NEAR_TAPS = 2 * NEAR_RADIUS + 1,
};

/* Each column and each row has these weights. Weight `blur` is 1 over the sum of that blur's taps
 * that lie inside the picture. The near blur has taps of its own there, since it mirrors. */
enum { WEIGHT_NEAR = BLURS, WEIGHTS = WEIGHT_NEAR + NEAR_TAPS };

/* The columns or the rows of one size. Weight w of position i is weights[w * pitch + i]. */
typedef struct Axis {
    int length;
    int pitch; /* a multiple of 16; the weights past the length are 0 */
    const float *weights;
} Axis;

VX_INLINE float axis_weight(const Axis *axis, int weight, int at)
{
    return at >= 0 && at < axis->length ? axis->weights[weight * axis->pitch + at] : 0.0f;
}

/* exp(-k^2 / (2 sigma^2)) from k = 1 on, for sigmas of 7.156, 3.225, 1.564 and 2.7. */
GPU_CONSTANT float blur_taps[BLURS][LOW_RADIUS] = {
    {0.99028331f, 0.961696029f, 0.915872633f, 0.855364621f, 0.783405066f, 0.703623533f,
     0.619745314f, 0.535309672f, 0.453435808f, 0.376656473f, 0.306827277f, 0.245110229f,
     0.192020595f, 0.147520736f, 0.111141756f, 0.0821145922f},
    {0.953060329f, 0.825052559f, 0.648759365f, 0.463368475f, 0.300614625f, 0.177147314f,
     0.0948199704f},
    {0.815165043f, 0.441552341f, 0.158931479f},
    {0.933712125f, 0.760067225f, 0.539407492f, 0.333739787f, 0.180021748f, 0.0846579894f},
};

VX_INLINE int blur_radius(Blur blur)
{
    return blur == BLUR_LOW    ? LOW_RADIUS
           : blur == BLUR_MID  ? MID_RADIUS
           : blur == BLUR_HIGH ? HIGH_RADIUS
                               : ACTIVITY_RADIUS;
}

/* A blur starts as the centre's sample, adds these for k = 1, 2, ..., and ends times its weight. */
VX_INLINE Real add_taps(Real sum, Blur blur, int k, Real before, Real after)
{
    return real_scale_add(before + after, blur_taps[blur][k - 1], sum);
}

VX_INLINE Real near_blur(const Real *samples, const Real *taps)
{
    Real sum = samples[0] * taps[0];
    VX_UNROLL
    for (int k = 1; k < NEAR_TAPS; k++)
        sum = real_fma(samples[k], taps[k], sum);
    return sum;
}

/* ---- One picture ---- */

#define DARK_CONE 1.7557483643287353 /* the first two cones' response to black */
#define DARK_BLUE_CONE 12.226454707163354

VX_INLINE Real mean_of_square(Real upper_left, Real upper_right, Real lower_left, Real lower_right)
{
    return ((upper_left + upper_right) + (lower_left + lower_right)) * 0.25f;
}

/* Each is a long chain, so the CPU takes several through each step together. */
enum { MOST_ADAPTED = 8 };

/* 19.245 ln(level + 9.971) - 23.160. The series is a fit whose error is below float32's rounding.
 */
VX_INLINE void felt_levels(const Real *levels, int count, Real *felt)
{
    enum { ROOT_OF_HALF = 0x3F3504F3, EXPONENT_BITS = -(1 << 23), LAST_TERM = 8 };
    const float series[] = {-23.1604614f, 19.2450104f,  -9.62268829f, 6.41546202f, -4.80203915f,
                            3.82644367f,  -3.34977841f, 3.14965296f,  -1.89418507f};
    Whole exponent[MOST_ADAPTED];
    Real fraction[MOST_ADAPTED];
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        const Whole bits = real_bits(levels[i] + 9.9710635769299145f);
        exponent[i] = (bits - (int)ROOT_OF_HALF) & (int)EXPONENT_BITS;
        fraction[i] = real_from_bits(bits - exponent[i]) - 1.0f;
        felt[i] = real(series[LAST_TERM]);
    }
    VX_UNROLL
    for (int term = LAST_TERM - 1; term >= 0; term--) {
        VX_UNROLL
        for (int i = 0; i < count; i++)
            felt[i] = real_fma(felt[i], fraction[i], real(series[term]));
    }
    VX_UNROLL
    for (int i = 0; i < count; i++)
        felt[i] =
            real_scale_add(real_from_whole(exponent[i]),
                           (float)(19.245013259874995 * 0.69314718055994531 / 8388608), felt[i]);
}

VX_INLINE Real at_least_dark(int cone, Real response)
{
    return greater(response, real(cone < 2 ? (float)DARK_CONE : (float)DARK_BLUE_CONE));
}

VX_INLINE Real adapted_to(int cone, Real response, Real level, Real felt)
{
    return at_least_dark(cone, response * greater(real_divide(felt, level), real(0.0001f)));
}

VX_INLINE Real adapted_cone(int cone, Real response, Real surroundings)
{
    const Real level = at_least_dark(cone, surroundings);
    Real felt;
    felt_levels(&level, 1, &felt);
    return adapted_to(cone, response, level, felt);
}

VX_INLINE Real limited(Real x, float limit)
{
    return lesser(real_max(x, real(-limit)), real(limit));
}

VX_INLINE Real less_dead_zone(Real x, float limit)
{
    return x - limited(x, limit);
}

VX_INLINE Real lifted(Real x, float limit)
{
    return x + limited(x, limit);
}

VX_INLINE Real with_knee(Real x, float limit)
{
    const Real below = limited(x, limit);
    return real_scale_add(x - below, 0.724216145665f, below);
}

VX_INLINE Real mid_band(int channel, Real blurred)
{
    return channel == CHANNEL_X   ? less_dead_zone(blurred, 0.29f)
           : channel == CHANNEL_Y ? lifted(blurred, 0.1f)
                                  : blurred;
}

/* Of what the mid band leaves: strong detail in luminance hides detail in red and green. */
VX_INLINE Real unhidden_rest(Real rest_x, Real rest_y)
{
    const Real part =
        real_divide(real((float)(46 * (1 - 0.653020556257))), real_fma(rest_y, rest_y, real(46)));
    return rest_x * (part + 0.653020556257f);
}

typedef struct FineBands {
    Real high, ultra;
} FineBands;

VX_INLINE FineBands fine_bands(int channel, Real rest, Real blurred)
{
    if (channel == CHANNEL_X) {
        const FineBands x = {less_dead_zone(blurred, 1.5f), less_dead_zone(rest - blurred, 0.04f)};
        return x;
    }
    const Real high = with_knee(blurred, 28.4691806922f);
    const FineBands y = {lifted(high * 2.155f, 0.132f),
                         with_knee(rest - high, 5.19175294647f) * 2.69313763794f};
    return y;
}

/* Before its blur. Never negative. */
VX_INLINE Real fine_activity(FineBands x, FineBands y)
{
    const Real colour = (x.ultra + x.high) * 2.5f, luminance = (y.ultra + y.high) * 0.4f;
    const Real length = real_sqrt(real_fma(colour, colour, luminance * luminance));
    /* The last number is the float32 root of the one before it. */
    return real_sqrt(real_line(length, 6.19424080439f, 78.1125105f)) - 8.83812809f;
}

/* ---- Differences. The low band's make one sum, and the others add to a second, in this order:
 * mid_error, high_error, add_lines for each plane of LinePlane. ---- */

VX_INLINE Real add_square(Real sum, Real x, float weight)
{
    return real_fma(x * weight, x, sum);
}

/* x, y and b are p - q. */
VX_INLINE Real low_error(Real x, Real y, Real b)
{
    Real sum = x * (float)(29.2353797994 * 33.832837186260 * 33.832837186260) * x;
    sum = add_square(sum, y, (float)(0.844626970982 * 14.458268100570 * 14.458268100570));
    return add_square(sum, real_scale_add(y, -0.362267051518f, b),
                      (float)(0.703646627719 * 49.87984651440 * 49.87984651440));
}

VX_INLINE Real mid_error(Real x, Real y, Real b)
{
    return add_square(add_square(x * 2150.0f * x, y, 10.6195433239f), b, 16.2176043152f);
}

/* The step that brings q between a and b. */
VX_INLINE Real step_between(Real q, Real a, Real b)
{
    return real_min(real_max(q, real_min(a, b)), real_max(a, b)) - q;
}

VX_INLINE Real add_high_error(Real sum, int channel, Real p, Real q)
{
    const Real step = step_between(q, p * 0.4f, p), difference = p - q;
    return real_scale_add(real_fma(step, step, difference * difference),
                          channel == CHANNEL_X ? 320.0f : (float)(0.8 * 1.50815703118), sum);
}

/* The planes whose differences also count along lines; add the channel, X or Y. */
typedef enum LinePlane {
    LINES_MID = 0,
    LINES_HIGH = 2,
    LINES_ULTRA = 4,
    LINE_PLANES = 6
} LinePlane;

/* For each plane, twice its norm N, and the factors of the difference and of the step: twice
 * N k sqrt(u) / 8.5, times the roots of 0.5 and 0.33. */
GPU_CONSTANT float line_factors[LINE_PLANES][3] = {
    {2018005.38f, 9324087.0f, 7574924.0f}, {260524112.0f, 80718280.0f, 65575844.0f},
    {16102.3164f, 68172.5f, 55383.5977f},  {8997069.0f, 1980796.38f, 1609206.62f},
    {10.0f, 4.37272358f, 3.55241752f},     {143.560059f, 4.99930096f, 4.06145144f},
};

/* What a pixel adds to each line through it. */
VX_INLINE Real line_term(int plane, Real p, Real q)
{
    const Real step = step_between(q, p * 0.55f, p * 1.05f);
    return real_divide(
        real_scale_add(step, line_factors[plane][2], (p - q) * line_factors[plane][1]),
        (real_abs(p) + real_abs(q)) + line_factors[plane][0]);
}

/* The terms around a pixel: row r and column c from it is rows[LINE_RADIUS + r][c * step]. */
typedef struct Around {
    const Real *const *rows;
    int step;
} Around;

enum { MIRRORED = 1, TRANSPOSED = 2 };

/* The terms at an offset and at its negative, after a `turn` of those two flags. */
VX_INLINE Real opposite_terms(Around around, int turn, int down, int right)
{
    const int row = turn & TRANSPOSED ? right : down;
    const int column =
        (turn & TRANSPOSED ? down : right) * (turn & MIRRORED ? -1 : 1) * around.step;
    const Real one = around.rows[LINE_RADIUS + row][column];
    const Real other = around.rows[LINE_RADIUS - row][-column];
    /* The same bits either way. Lines are mostly additions, so the multipliers take a share. */
    return LANES_ARE_VECTORS && down != 2 ? real_scale_add(one, 1, other) : one + other;
}

VX_INLINE Real plus_square(Real sum, Real line)
{
    return real_fma(line, line, sum);
}

/* The squares of 16 lines of 5 pixels. */
VX_INLINE Real sparse_lines(Around a)
{
    const Real centre = a.rows[LINE_RADIUS][0];
    Real sum[2];
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        const int axis = i * TRANSPOSED;
        const Real straight =
            centre + opposite_terms(a, axis, 0, 2) + opposite_terms(a, axis, 0, 4);
        sum[i] = plus_square(straight * straight,
                             centre + opposite_terms(a, i, 2, 2) + opposite_terms(a, i, 3, 3));
        VX_UNROLL
        for (int turn = axis; turn <= axis + MIRRORED; turn++) {
            const Real inner = centre + opposite_terms(a, turn, 1, 2);
            sum[i] = plus_square(sum[i], inner + opposite_terms(a, turn, 1, 4));
            sum[i] = plus_square(sum[i], inner + opposite_terms(a, turn, 2, 3));
            sum[i] = plus_square(sum[i], inner + opposite_terms(a, turn, 2, 4));
        }
    }
    return sum[0] + sum[1];
}

/* The squares of 12 lines of 7 or 9 pixels, of which the four next to the axes count twice. */
VX_INLINE Real dense_lines(Around a)
{
    const Real centre = a.rows[LINE_RADIUS][0];
    const Real crosses[2] = {centre + opposite_terms(a, 0, 1, 1),
                             centre + opposite_terms(a, MIRRORED, 1, 1)};
    Real once = real(0), twice = real(0);
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        const int axis = i * TRANSPOSED;
        const Real inner = centre + opposite_terms(a, axis, 0, 1);
        once =
            plus_square(once, inner + opposite_terms(a, axis, 0, 2) +
                                  (opposite_terms(a, axis, 0, 3) + opposite_terms(a, axis, 0, 4)));
        once =
            plus_square(once, crosses[i] + opposite_terms(a, i, 2, 2) + opposite_terms(a, i, 3, 3));
        VX_UNROLL
        for (int turn = axis; turn <= axis + MIRRORED; turn++) {
            const Real knight = opposite_terms(a, turn, 1, 2);
            twice = plus_square(
                twice,
                inner + knight + (opposite_terms(a, turn, 1, 3) + opposite_terms(a, turn, 1, 4)));
            once = plus_square(once,
                               crosses[turn & MIRRORED] + knight + opposite_terms(a, turn, 2, 3));
        }
    }
    return real_scale_add(twice, 2, once);
}

VX_INLINE Real add_lines(Real sum, bool dense, Around around)
{
    return sum + (dense ? dense_lines(around) : sparse_lines(around));
}

/* ---- Masking, by the reference's activity ---- */

/* Stands for the activity outside the picture: above any other, and its square is finite. */
#define NO_ACTIVITY 1e12f

/* The three least activities among a pixel and its neighbours, rising. */
typedef struct Calmest {
    Real least[3];
} Calmest;

VX_INLINE Calmest calmest_of(Real activity)
{
    const Calmest calmest = {{activity, activity + activity, activity + activity}};
    return calmest;
}

VX_INLINE Calmest with_neighbour(Calmest c, Real activity)
{
    const Calmest next = {{lesser(c.least[0], activity),
                           lesser(c.least[1], greater(c.least[0], activity)),
                           lesser(c.least[2], greater(c.least[1], activity))}};
    return next;
}

/* The weights of the two sums of differences. */
typedef struct Visibility {
    Real low, detail;
} Visibility;

VX_INLINE Visibility visibility_at(Calmest c)
{
    const Real z =
        real_scale_add(c.least[2], 0.25f, real_scale_add(c.least[1], 0.3f, c.least[0] * 0.45f));
    const Real low =
        real_divide(real(0.505054525019f), real_line(z, 3.87449418804f, 0.20025578522f)) + 1.0f;
    const Real detail =
        real_divide(real(2.5485944793f), real_line(z, 0.451936922203f, 0.829591754942f)) + 1.0f;
    const Visibility visibility = {low * low, detail * detail};
    return visibility;
}

/* The map of one size. `activity` is p - q. */
VX_INLINE Real masked_error(Visibility visibility, Real low, Real detail, Real activity)
{
    const Real sum =
        real_fma(visibility.detail, add_square(detail, activity, 10), visibility.low * low);
    return real_sqrt(sum) * (float)(1 / (17.83 * 0.79079917404));
}

VX_INLINE Real both_sizes(Real full, Real halved)
{
    return real_scale_add(halved, 0.5f, full * 0.85f);
}

/* ---- Sums of the map's powers ---- */

/*
 * No one fixed point spans the twelfth powers. So a run of POOL_ROWS pixels, down from a multiple
 * of that, is divided by the power of two above its largest, and adds to the sums of that octave.
 * A run adds less than 2^30, and the largest frame has 2^25 runs.
 */
enum { POOL_ROWS = 8, POWERS = 4, MAP_OCTAVES = 64, FIRST_OCTAVE = -24, POWER_BITS = 27 };

typedef struct RunPowers {
    Real largest;
    Whole octave;      /* the divisor is 2^(FIRST_OCTAVE + octave) */
    Whole sum[POWERS]; /* of powers 2, 3, 6 and 12, in units of 2^-POWER_BITS */
} RunPowers;

VX_INLINE RunPowers powers_of_run(const Real *map)
{
    RunPowers run;
    run.largest = map[0];
    VX_UNROLL
    for (int i = 1; i < POOL_ROWS; i++)
        run.largest = real_max(run.largest, map[i]);
    /* No light comes near the upper end. */
    const Whole exponent =
        real_bits(real_max(real_min(run.largest, real(0x1p38f)), real(0x1p-25f))) >> 23;
    const Real scale = real_from_bits((253 - exponent) << 23);
    run.octave = exponent - (126 + (int)FIRST_OCTAVE);

    Real sum[POWERS] = {real(0), real(0), real(0), real(0)};
    VX_UNROLL
    for (int i = 0; i < POOL_ROWS; i++) {
        const Real x = map[i] * scale, square = x * x, cube = square * x;
        const Real normal_cube = real_max(cube, real(0x1p-30f)); /* keeps subnormals away */
        const Real sixth = normal_cube * normal_cube;
        sum[0] = sum[0] + square;
        sum[1] = sum[1] + cube;
        sum[2] = sum[2] + sixth;
        sum[3] = plus_square(sum[3], sixth);
    }
    VX_UNROLL
    for (int i = 0; i < POWERS; i++)
        run.sum[i] = real_round(sum[i] * (float)(1 << POWER_BITS));
    return run;
}

/* The largest value is kept for each band of this many rows, which no strip divides. */
enum { BAND_ROWS = 32 };

/* One input's sums: MAP_OCTAVES x POWERS words, and then 32 bits for each band's largest float. */
VX_INLINE int sum_words(int height)
{
    return MAP_OCTAVES * POWERS + VX_CEIL_DIV(height, 2 * BAND_ROWS);
}
