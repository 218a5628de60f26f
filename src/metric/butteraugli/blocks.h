/*
 * How Butteraugli keeps rows on the CPU, and blurs them.
 *
 * A tile's row is cut into LANES stretches of equal length, and vector x holds sample x of each.
 * So a sample's neighbours to the side are whole aligned vectors, like those above and below, and
 * a filter loads each just once for several outputs. The vectors before and after a row, its
 * margins, are copies of its other end moved by one lane.
 *
 * A block is ROWS such rows, column by column: one run of memory that a stage reads in order.
 */
#pragma once

#include "metric/butteraugli/butteraugli.h"
#include "picture/lane_rows.h"

#if LANES_ARE_VECTORS
#include "simd/blocks.h"
#include "simd/pin.h"
#else
#define PIN(value) (void)0
#endif

enum {
    ROWS = 8,
    RUN = 4,                         /* outputs side by side that share their loads */
    DOWN_RUN = LANES == 8 ? 4 : ROWS /* the same one above the other; AVX2 has few registers */
};

/* base + offset, but the compiler forgets that, and so reaches what lies around it by constant
 * offsets. Left alone, it computes each address ahead of the loop, and runs out of registers. */
VX_INLINE Real *anchor(const Real *base, ptrdiff_t offset)
{
    Real *place = (Real *)base + offset;
    __asm__ volatile("" : "+r"(place));
    return place;
}

/* One vector more, so that the same column of different blocks takes different cache sets. */
static inline ptrdiff_t block_stride(int length, int margin)
{
    return (length + 2 * margin) * ROWS + 1;
}

/* The latest blocks of a plane. A step that takes in rows y on writes this plane's y - lag on. */
typedef struct Ring {
    Real **blocks; /* NULL where it has given one back */
    int count;
    int lag;
    Real *blank; /* a block that stands for rows outside the picture, and for those not needed */
} Ring;

static inline Real **ring_slot(const Ring *ring, int y)
{
    return &ring->blocks[y / ROWS % ring->count];
}

static inline Real *ring_block(const Ring *ring, int y)
{
    return *ring_slot(ring, y);
}

/* The blocks that no ring holds. The last that was read is the next to be written, since it is
 * still in the cache. All have margins of LINE_RADIUS. */
typedef struct Spares {
    Real **blocks;
    int count;
} Spares;

/* Lane l of to[x * ROWS] gets from[l * length + x]. The length is a multiple of 4. */
static inline void cut_into_lanes(Real *to, const float *from, int length)
{
#if LANES_ARE_VECTORS
    const ptrdiff_t stretch = length * (ptrdiff_t)sizeof(float);
    const ptrdiff_t blocks[] = {0, 4 * stretch, 8 * stretch, 12 * stretch};
    for (ptrdiff_t x = 0; x < length; x += 4) {
        Real four[4];
        VX_UNROLL
        for (int i = 0; i < 4; i++)
            four[i] = (Real)v_load_blocks((const uint8_t *)(from + x) + i * stretch, blocks);
        real_store_transposed((float *)(to + x * ROWS), ROWS * LANES, 0, four);
    }
#else
    for (ptrdiff_t x = 0; x < length; x++)
        to[x * ROWS] = from[x];
#endif
}

/* Gives a block `margin` columns on each side. Beyond the tile they hold `outside`. */
static inline void fill_margins(Real *block, int length, int margin, float outside)
{
    const Mask first = first_lanes(1), before_last = first_lanes(LANES - 1);
    Real *end = block + length * ROWS;
    for (ptrdiff_t i = 0; i < margin * ROWS; i++) {
        block[-1 - i] = real_select(first, real(outside), real_load((float *)&end[-1 - i] - 1));
        end[i] = real_select(before_last, real_load((float *)&block[i] + 1), real(outside));
    }
}

/* `count` sums of a blur, before their weights. Sample i of their line, counted from the first
 * that they read, is i rows down from rows[0][at], or i columns across. */
VX_INLINE void blur_run(Blur blur, bool down, Real *const *rows, ptrdiff_t at, int count,
                        Real *sums)
{
    const int radius = blur_radius(blur);
    Real line[ROWS + 2 * LOW_RADIUS];
#define FETCH(i)                                                                                   \
    line[i] = down ? rows[i][at] : rows[0][at + (i)*ROWS];                                         \
    PIN(line[i])
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        FETCH(radius + i);
        sums[i] = line[radius + i];
    }
    VX_UNROLL
    for (int k = 1; k <= radius; k++) {
        FETCH(radius - k);
        FETCH(radius + count - 1 + k);
        VX_UNROLL
        for (int i = 0; i < count; i++) {
            sums[i] = add_taps(sums[i], blur, k, line[radius + i - k], line[radius + i + k]);
            PIN(sums[i]);
        }
    }
#undef FETCH
}
