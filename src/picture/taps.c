/* Released scores depend on every rounding here. docs/pictures.md has the outline. */
#include "picture/taps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846
#define SAMPLE (INT64_C(1) << 30) /* the unit of distances */
#define NEGLIGIBLE 0.002          /* of a whole weight */

/* Weights at any scale, whose taps may lie outside the plane. */
typedef struct Draft {
    int inputs;
    int outputs;
    int count;
    int32_t *first;
    int64_t *weight;
} Draft;

static bool begin_draft(Draft *draft, int inputs, int outputs, int count)
{
    *draft = (Draft){inputs, outputs, count, vx_alloc((size_t)outputs * sizeof *draft->first),
                     vx_alloc((size_t)outputs * (size_t)count * sizeof *draft->weight)};
    return draft->first && draft->weight;
}

static int64_t *weights_of(const Draft *draft, int output)
{
    return draft->weight + (ptrdiff_t)output * draft->count;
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
    return (int64_t)(sin(x * PI) * sin(x * PI / 3) / (x * x * PI * PI / 3) * (double)whole);
}

/* Drops negligible taps: each output's own at the front, and at the back those that all can spare.
 */
static void trim(Draft *draft, int64_t whole)
{
    const double limit = NEGLIGIBLE * (double)whole;
    const int count = draft->count;
    int needed = 1;
    for (int i = draft->outputs - 1; i >= 0; i--) {
        int64_t *weight = weights_of(draft, i);
        const int room = i + 1 < draft->outputs ? draft->first[i + 1] - draft->first[i] : count;
        int front = 0;
        for (int64_t lost = 0; front < VX_MIN(room, count - 1); front++) {
            lost += llabs(weight[front]);
            if ((double)lost > limit)
                break;
        }
        memmove(weight, weight + front, (size_t)(count - front) * sizeof *weight);
        memset(weight + count - front, 0, (size_t)front * sizeof *weight);
        draft->first[i] += front;

        int kept = count;
        for (int64_t lost = 0; kept > needed; kept--) {
            lost += llabs(weight[kept - 1]);
            if ((double)lost > limit)
                break;
        }
        needed = kept;
    }
    for (int i = 0; i < draft->outputs; i++)
        memmove(draft->weight + (ptrdiff_t)i * needed, weights_of(draft, i),
                (size_t)needed * sizeof *draft->weight);
    draft->count = needed;
}

static bool draft_filter(Draft *draft, int inputs, int outputs, int64_t step, ScaleMethod method)
{
    const bool shrinks = step > 65536;
    const int width = method == SCALE_BILINEAR ? 2 : method == SCALE_LANCZOS ? 6 : 4;
    const int wanted = 1 + (shrinks ? VX_CEIL_DIV(width * inputs, outputs) : width);
    const int count = VX_MAX(VX_MIN(wanted, inputs - 2), 1);
    if (!begin_draft(draft, inputs, outputs, count))
        return false;
    const int octaves = 31 - __builtin_clz((unsigned)VX_MAX(inputs / outputs, 1));
    const int64_t whole = INT64_C(1) << (54 - VX_MIN(octaves, 8));
    for (int i = 0; i < outputs; i++) {
        const int64_t centre = (2 * i + 1) * step - 65536; /* in 2^-17 samples */
        const int64_t first = (centre - INT64_C(65536) * (count - 2)) / (1 << 17);
        draft->first[i] = (int32_t)first;
        for (int j = 0; j < count; j++) {
            const int64_t distance = llabs((first + j) * (1 << 17) - centre) << 13;
            weights_of(draft, i)[j] =
                weight_at(method, shrinks ? distance * outputs / inputs : distance, whole);
        }
    }
    trim(draft, whole);
    return true;
}

static bool draft_copy(Draft *draft, int inputs, int outputs)
{
    if (!begin_draft(draft, inputs, outputs, 1))
        return false;
    for (int i = 0; i < outputs; i++) {
        draft->first[i] = i;
        draft->weight[i] = SAMPLE;
    }
    return true;
}

/* The input that a tap reads: outside the plane, the nearest. */
static int input_of(const Draft *draft, int output, int tap)
{
    return VX_CLAMP(draft->first[output] + tap, 0, draft->inputs - 1);
}

/* Brings an output's weights to a sum of 2^bits, each carrying its rounding error to the next. */
static void normalise(const Draft *draft, int output, int bits, int first, int16_t *to)
{
    const int64_t *weight = weights_of(draft, output);
    int64_t sum = 0;
    for (int j = 0; j < draft->count; j++)
        sum += weight[j];
    const int64_t unit = VX_MAX((sum + (1 << (bits - 1))) >> bits, 1);
    int64_t carried = 0;
    for (int j = 0; j < draft->count; j++) {
        const int input = input_of(draft, output, j);
        carried += weight[j];
        if (j + 1 < draft->count && input_of(draft, output, j + 1) == input)
            continue;
        const int64_t rounded = (carried + (carried < 0 ? -(unit / 2) : unit / 2)) / unit;
        to[input - first] = (int16_t)rounded;
        carried -= rounded * unit;
    }
}

static bool fill_tables(Taps *taps, const Draft *draft, Axis axis, Arena *arena)
{
    const int kept_bits = axis == AXIS_ACROSS ? ~1 : ~0;
    int count = 2;
    for (int i = 0; i < draft->outputs; i++) {
        const int span =
            input_of(draft, i, draft->count - 1) + 1 - (input_of(draft, i, 0) & kept_bits);
        count = VX_MAX(count, VX_ROUND_UP(span, 2));
    }
    const int padded = VX_ROUND_UP(draft->outputs, TAPS_PADDING);
    int32_t *first = vx_arena_alloc(arena, (size_t)padded * sizeof *first);
    int16_t *weight = vx_arena_alloc(arena, (size_t)padded * (size_t)count * sizeof *weight);
    if (!first || !weight)
        return false;
    for (int i = 0; i < padded; i++)
        first[i] = input_of(draft, VX_MIN(i, draft->outputs - 1), 0) & kept_bits;
    for (int i = 0; i < draft->outputs; i++)
        normalise(draft, i, axis == AXIS_ACROSS ? ACROSS_WEIGHT_BITS : DOWN_WEIGHT_BITS, first[i],
                  weight + (ptrdiff_t)i * count);
    *taps = (Taps){draft->inputs, draft->outputs, count, first, weight};
    return true;
}

static bool end_draft(Draft *draft, bool drafted, Taps *taps, Axis axis, Arena *arena)
{
    const bool filled = drafted && fill_tables(taps, draft, axis, arena);
    vx_free(draft->first);
    vx_free(draft->weight);
    return filled;
}

bool vx_scaling_taps(Taps *taps, Axis axis, int inputs, int outputs, ScaleMethod method,
                     Arena *arena)
{
    const int64_t step = (INT64_C(65536) * inputs + outputs / 2) / outputs;
    Draft draft;
    const bool drafted = llabs(step - 65536) < 10
                             ? draft_copy(&draft, inputs, outputs)
                             : draft_filter(&draft, inputs, outputs, step, method);
    return end_draft(&draft, drafted, taps, axis, arena);
}

bool vx_widening_taps(Taps *taps, int inputs, int outputs, Arena *arena)
{
    static const int phases[2][4] = {{1, 110, 18, -1}, {-3, 50, 86, -5}};
    Draft draft;
    const bool drafted = begin_draft(&draft, inputs, outputs, 4);
    for (int i = 0; drafted && i < outputs; i++) {
        draft.first[i] = i / 2 - 1;
        for (int j = 0; j < 4; j++)
            weights_of(&draft, i)[j] = phases[i & 1][j] * SAMPLE;
    }
    return end_draft(&draft, drafted, taps, AXIS_ACROSS, arena);
}
