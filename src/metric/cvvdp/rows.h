/* Rings of rows in scratch memory, in which a vector's four channels lie side by side. */
#pragma once

#include "metric/cvvdp/cvvdp.h"
#include "metric/lane_scratch.h"

enum {
    PAIR = 2 * LANES,             /* the pixels that one vector of a coarser row covers */
    EVEN = LANES > 1 ? LANES : 2, /* where loops over pairs may begin */
    MARGIN = 4 * MOST_LANES,      /* floats around a line, which spare lanes read and write */
};

/* The first and the second half of a0 b0 a1 b1 ... */
// clang-format off
#if LANES_ARE_VECTORS
LANE_OP(Real, real_woven_low, (Real a, Real b), v_weave_low_32((vi32)a, (vi32)b))
LANE_OP(Real, real_woven_high, (Real a, Real b), v_weave_high_32((vi32)a, (vi32)b))
#else
LANE_OP(Real, real_woven_low, (Real a, Real b), ((void)b, a))
LANE_OP(Real, real_woven_high, (Real a, Real b), ((void)a, b))
#endif
// clang-format on

/* real_load(at + by), for an aligned `at` and a small constant. A vector as long as a cache line
 * takes two accesses from anywhere else, so a filter leaves half of its taps to the shuffle unit.
 */
VX_INLINE Real real_load_later(const float *at, int by)
{
#if defined(SIMD_AVX512)
    return v_lookup_32(at, v_index_i32() + by);
#else
    return real_load(at + by);
#endif
}

typedef struct Range {
    int begin;
    int end;
} Range;

static inline Range widened(Range range, int by, int length)
{
    return (Range){VX_MAX(range.begin - by, 0), VX_MIN(range.end + by, length)};
}

static inline int rounded_down(int x, int step)
{
    return x - x % step;
}

/* Some columns of the latest `count` rows, for each of several layers. */
typedef struct Rows {
    Quad *data;
    int first_column;
    int count;
    ptrdiff_t pitch;
} Rows;

static inline Rows carve_rows(Carver *carver, Range columns, int count, int layers)
{
    const int first = rounded_down(columns.begin, MOST_LANES);
    const int lines = VX_CEIL_DIV(columns.end - first, MOST_LANES) + 1;
    const size_t pitch = (size_t)(lines | 1) * (MOST_LANES / LANES);
    return (Rows){vx_carve(carver, pitch * (size_t)(count * layers) * sizeof(Quad)), first, count,
                  (ptrdiff_t)pitch};
}

/* x is a multiple of LANES. */
VX_INLINE Quad *row_at(const Rows *rows, int layer, int x, int y)
{
    return rows->data + (layer * rows->count + y % rows->count) * rows->pitch +
           (x - rows->first_column) / LANES;
}

/* For loops that are busy with arithmetic, and can fetch a later loop's row meanwhile. */
VX_INLINE void prefetch_quad(const Quad *row, int i)
{
    for (int at = 0; LANES_ARE_VECTORS && at < (int)sizeof(Quad); at += 64)
        __builtin_prefetch((const char *)(row + i) + at, 0, 2);
}

/* One row with each channel on its own, for filters along it. */
typedef struct Lines {
    float *c[CHANNELS];
} Lines;

static inline Lines carve_lines(Carver *carver, int width)
{
    Lines lines = {0};
    for (int c = 0; c < CHANNELS; c++) {
        float *line = vx_carve(carver, (size_t)row_pitch(width + 2 * MARGIN) * sizeof(float));
        lines.c[c] = line ? line + MARGIN : NULL;
    }
    return lines;
}

typedef enum Edge { EDGE_CLAMP, EDGE_REFLECT, EDGE_MIRROR } Edge;

/* A line that is too short to mirror has taps of 0 out there. */
VX_INLINE int inside(int i, int length, Edge edge)
{
    i = edge == EDGE_MIRROR    ? vx_mirror(i, length)
        : edge == EDGE_REFLECT ? vx_reflect(i, length)
                               : i;
    return VX_CLAMP(i, 0, length - 1);
}

/* Extends a line that starts at column `origin`, where `known` reaches the picture's edges. */
VX_INLINE void extend(float *line, int origin, Range known, int width, int radius, Edge edge)
{
    for (int i = 1; known.begin == 0 && i <= radius; i++)
        line[-i - origin] = line[inside(-i, width, edge) - origin];
    for (int i = width; known.end == width && i < width + radius; i++)
        line[i - origin] = line[inside(i, width, edge) - origin];
}
