/* Released scores depend on every rounding here. docs/pictures.md has the outline. */
#include "picture/taps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/exact_math.h"

#define PI 3.14159265358979323846
#define SAMPLE (INT64_C(1) << 30) /* the unit of distances */
#define NEGLIGIBLE 0.002          /* of a whole weight */

/* Weights at any scale, whose taps may lie outside the plane. */
typedef struct RawTaps {
    int inputs;
    int outputs;
    int count;
    int32_t *first;
    int64_t *weight;
} RawTaps;

static bool begin_raw(RawTaps *raw, int inputs, int outputs, int count)
{
    *raw = (RawTaps){inputs, outputs, count, vx_alloc((size_t)outputs * sizeof *raw->first),
                     vx_alloc((size_t)outputs * (size_t)count * sizeof *raw->weight)};
    return raw->first && raw->weight;
}

static int64_t *weights_of(const RawTaps *raw, int output)
{
    return raw->weight + (ptrdiff_t)output * raw->count;
}

/* The cubic with B = 0 and C = 0.6, where a whole weight is 6 times 2^54. */
static int64_t cubic(int64_t d)
{
    const int64_t one = 1 << 24;
    const int64_t c = 10066329;
    if (d >= 2 * SAMPLE)
        return 0;
    const int64_t d2 = d * d / SAMPLE;
    const int64_t d3 = d2 * d / SAMPLE;
    if (d < SAMPLE)
        return (12 * one - 6 * c) * d3 + (6 * c - 18 * one) * d2 + 6 * one * SAMPLE;
    return c * (30 * d2 - 6 * d3 - 48 * d + 24 * SAMPLE);
}

static int64_t weight_at(ScaleMethod method, int64_t distance, int64_t whole)
{
    if (method == SCALE_BILINEAR)
        return VX_MAX(SAMPLE - distance, 0) * (whole / SAMPLE);
    if (method != SCALE_LANCZOS)
        return cubic(distance) / ((INT64_C(1) << 54) / whole);
    if (distance == 0 || distance > 3 * SAMPLE)
        return distance == 0 ? whole : 0;
    const double x = (double)distance / SAMPLE;
    return (int64_t)(vx_sin(x * PI) * vx_sin(x * PI / 3) / (x * x * PI * PI / 3) * (double)whole);
}

/* Drops negligible taps: each output's own at the front, and at the back those that all can spare.
 */
static void trim(RawTaps *raw, int64_t whole)
{
    const double limit = NEGLIGIBLE * (double)whole;
    const int count = raw->count;
    int needed = 1;
    for (int i = raw->outputs - 1; i >= 0; i--) {
        int64_t *weight = weights_of(raw, i);
        const int room = i + 1 < raw->outputs ? raw->first[i + 1] - raw->first[i] : count;
        int front = 0;
        for (int64_t lost = 0; front < VX_MIN(room, count - 1); front++) {
            lost += llabs(weight[front]);
            if ((double)lost > limit)
                break;
        }
        memmove(weight, weight + front, (size_t)(count - front) * sizeof *weight);
        memset(weight + count - front, 0, (size_t)front * sizeof *weight);
        raw->first[i] += front;

        int kept = count;
        for (int64_t lost = 0; kept > needed; kept--) {
            lost += llabs(weight[kept - 1]);
            if ((double)lost > limit)
                break;
        }
        needed = kept;
    }
    for (int i = 0; i < raw->outputs; i++)
        memmove(raw->weight + (ptrdiff_t)i * needed, weights_of(raw, i),
                (size_t)needed * sizeof *raw->weight);
    raw->count = needed;
}

static bool raw_filter(RawTaps *raw, int inputs, int outputs, int64_t step, ScaleMethod method)
{
    const bool shrinks = step > 65536;
    const int width = method == SCALE_BILINEAR ? 2 : method == SCALE_LANCZOS ? 6 : 4;
    const int wanted = 1 + (shrinks ? VX_CEIL_DIV(width * inputs, outputs) : width);
    const int count = VX_MAX(VX_MIN(wanted, inputs - 2), 1);
    if (!begin_raw(raw, inputs, outputs, count))
        return false;
    const int octaves = 31 - __builtin_clz((unsigned)VX_MAX(inputs / outputs, 1));
    const int64_t whole = INT64_C(1) << (54 - VX_MIN(octaves, 8));
    for (int i = 0; i < outputs; i++) {
        const int64_t centre = (2 * i + 1) * step - 65536; /* in 2^-17 samples */
        const int64_t first = (centre - INT64_C(65536) * (count - 2)) / (1 << 17);
        raw->first[i] = (int32_t)first;
        for (int j = 0; j < count; j++) {
            const int64_t distance = llabs((first + j) * (1 << 17) - centre) << 13;
            weights_of(raw, i)[j] =
                weight_at(method, shrinks ? distance * outputs / inputs : distance, whole);
        }
    }
    trim(raw, whole);
    return true;
}

static bool raw_copy(RawTaps *raw, int inputs, int outputs)
{
    if (!begin_raw(raw, inputs, outputs, 1))
        return false;
    for (int i = 0; i < outputs; i++) {
        raw->first[i] = i;
        raw->weight[i] = SAMPLE;
    }
    return true;
}

/* The input that a tap reads: outside the plane, the nearest. */
static int input_of(const RawTaps *raw, int output, int tap)
{
    return VX_CLAMP(raw->first[output] + tap, 0, raw->inputs - 1);
}

/* Brings an output's weights to a sum of 2^bits, each carrying its rounding error to the next. */
static void normalise(const RawTaps *raw, int output, int bits, int first, int16_t *to)
{
    const int64_t *weight = weights_of(raw, output);
    int64_t sum = 0;
    for (int j = 0; j < raw->count; j++)
        sum += weight[j];
    const int64_t unit = VX_MAX((sum + (1 << (bits - 1))) >> bits, 1);
    int64_t carried = 0;
    for (int j = 0; j < raw->count; j++) {
        const int input = input_of(raw, output, j);
        carried += weight[j];
        if (j + 1 < raw->count && input_of(raw, output, j + 1) == input)
            continue;
        const int64_t rounded = (carried + (carried < 0 ? -(unit / 2) : unit / 2)) / unit;
        to[input - first] = (int16_t)rounded;
        carried -= rounded * unit;
    }
}

static bool fill_tables(ScaleTaps *taps, const RawTaps *raw, Axis axis, Arena *arena)
{
    int count = 2;
    for (int i = 0; i < raw->outputs; i++) {
        const int span = input_of(raw, i, raw->count - 1) + 1 - (input_of(raw, i, 0) & ~1);
        count = VX_MAX(count, VX_ROUND_UP(span, 2));
    }
    const int padded = VX_ROUND_UP(raw->outputs, TAPS_PADDING);
    int32_t *first = vx_arena_alloc(arena, (size_t)padded * sizeof *first);
    int16_t *weight = vx_arena_alloc(arena, (size_t)padded * (size_t)count * sizeof *weight);
    if (!first || !weight)
        return false;
    for (int i = 0; i < padded; i++)
        first[i] = input_of(raw, VX_MIN(i, raw->outputs - 1), 0) & ~1;
    for (int i = 0; i < raw->outputs; i++)
        normalise(raw, i, axis == AXIS_ACROSS ? ACROSS_WEIGHT_BITS : DOWN_WEIGHT_BITS, first[i],
                  weight + (ptrdiff_t)i * count);
    *taps = (ScaleTaps){raw->inputs, raw->outputs, count, first, weight};
    return true;
}

static bool end_raw(RawTaps *raw, bool begun, ScaleTaps *taps, Axis axis, Arena *arena)
{
    const bool filled = begun && fill_tables(taps, raw, axis, arena);
    vx_free(raw->first);
    vx_free(raw->weight);
    return filled;
}

bool vx_scaling_taps(ScaleTaps *taps, Axis axis, int inputs, int outputs, ScaleMethod method,
                     Arena *arena)
{
    const int64_t step = (INT64_C(65536) * inputs + outputs / 2) / outputs;
    RawTaps raw;
    const bool begun = llabs(step - 65536) < 10 ? raw_copy(&raw, inputs, outputs)
                                                : raw_filter(&raw, inputs, outputs, step, method);
    return end_raw(&raw, begun, taps, axis, arena);
}

bool vx_widening_taps(ScaleTaps *taps, int inputs, int outputs, Arena *arena)
{
    static const int phases[2][4] = {{1, 110, 18, -1}, {-3, 50, 86, -5}};
    RawTaps raw;
    const bool begun = begin_raw(&raw, inputs, outputs, 4);
    for (int i = 0; begun && i < outputs; i++) {
        raw.first[i] = i / 2 - 1;
        for (int j = 0; j < 4; j++)
            weights_of(&raw, i)[j] = phases[i & 1][j] * SAMPLE;
    }
    return end_raw(&raw, begun, taps, AXIS_ACROSS, arena);
}

Tap vx_tap_of(const ScaleTaps *taps, int output, int tap)
{
    if (output >= taps->outputs)
        return (Tap){0};
    const int16_t *weight = taps->weight + (ptrdiff_t)output * taps->count;
    for (int j = 0; j < taps->count && !weight[j]; j++)
        tap++;
    return tap < taps->count ? (Tap){taps->first[output] + tap, weight[tap]} : (Tap){0};
}
