/*
 * Rows are blurred in 16-bit lanes, which hold them unless the frames differ by half their range.
 * The spans that saturate, and everything above 14 bits, are done in 32-bit lanes.
 */
#include "metric/motion/motion.h"
#include "simd/simd.h"

enum { NARROW_DEPTH = 14 };
_Static_assert(VMAFX_MAX_SIDE <= 1 << 16, "a 32-bit lane adds up a row's values");

/* Each loop needs all the registers, so none is inlined beside another. */
#define OWN_REGISTERS static __attribute__((noinline))

typedef struct Movement {
    Plane earlier;
    Plane later;
    int width;
    int height;
    int depth;
    MotionRows rows;
} Movement;

/* The sum over pixels `from` to `to` of row y, from the frames themselves. */
OWN_REGISTERS uint64_t wide_span(const Movement *movement, int y, int from, int to)
{
    const int width = movement->width, depth = movement->depth;
    int32_t *row = movement->rows.wide;
    const uint8_t *a[MOTION_TAPS], *b[MOTION_TAPS];
    for (int k = 0; k < MOTION_TAPS; k++) {
        a[k] = vx_row(movement->earlier, vx_mirror(y + k - MOTION_RADIUS, movement->height));
        b[k] = vx_row(movement->later, vx_mirror(y + k - MOTION_RADIUS, movement->height));
    }
    vi32 p[MOTION_TAPS];
    for (int next = VX_MAX(from - MOTION_RADIUS, 0); next < to + MOTION_RADIUS; next += LANES32) {
        const int x = VX_MIN(next, width - LANES32);
        VX_UNROLL
        for (int k = 0; k < MOTION_TAPS; k++)
            p[k] = v_load_samples(a[k], x, depth > 8) - v_load_samples(b[k], x, depth > 8);
        v_store_i32(row + x, MOTION_BLUR_32(vi32, vu32, p, depth));
    }
    VX_FILL_MARGINS(row, width, MOTION_RADIUS, vx_mirror);

    vi32 sum = {0};
    for (int x = from; x < to; x += LANES32) {
        VX_UNROLL
        for (int k = 0; k < MOTION_TAPS; k++)
            p[k] = v_load_i32(row + x + k - MOTION_RADIUS);
        sum += v_first_lanes(v_abs_i32(MOTION_BLUR_32(vi32, vu32, p, 16)), to - x);
    }
    return v_sum_u32((vu32)sum);
}

#if defined(SIMD_NEON)

VX_INLINE vi16 blur_down(vi16 far, vi16 near, vi16 centre, int depth)
{
    int32x4_t low = vmull_n_s16(vget_low_s16(S16(far)), MOTION_FAR);
    int32x4_t high = vmull_high_n_s16(S16(far), MOTION_FAR);
    low = vmlal_n_s16(low, vget_low_s16(S16(near)), MOTION_NEAR);
    high = vmlal_high_n_s16(high, S16(near), MOTION_NEAR);
    low = vmlal_n_s16(low, vget_low_s16(S16(centre)), MOTION_CENTRE);
    high = vmlal_high_n_s16(high, S16(centre), MOTION_CENTRE);
    if (depth == 8)
        return (vi16)vqrshrn_high_n_s32(vqrshrn_n_s32(low, 8), high, 8);
    const int32x4_t shift = vdupq_n_s32(-depth);
    return v_pack_i16((vi32)vrshlq_s32(low, shift), (vi32)vrshlq_s32(high, shift));
}

VX_INLINE vi16 blur_across(const int16_t *at)
{
    const int16_t taps[] = {MOTION_FAR, MOTION_NEAR, MOTION_CENTRE, MOTION_NEAR, MOTION_FAR};
    int32x4_t low = {0}, high = {0};
    VX_UNROLL
    for (int k = 0; k < MOTION_TAPS; k++) {
        const int16x8_t samples = vld1q_s16(at + k - MOTION_RADIUS);
        low = vmlal_n_s16(low, vget_low_s16(samples), taps[k]);
        high = vmlal_high_n_s16(high, samples, taps[k]);
    }
    return (vi16)vrshrn_high_n_s32(vrshrn_n_s32(low, 16), high, 16);
}

VX_INLINE vi32 add_sizes(vi32 sum, vi16 values)
{
    return (vi32)vpadalq_s16(S32(sum), S16(v_abs_i16(values)));
}

#else

/* Saturates. The centre's partner in its pair brings the rounding constant. */
VX_INLINE vi16 blur_down(vi16 far, vi16 near, vi16 centre, int depth)
{
    const vi16 outer = v_set_pair(MOTION_FAR, MOTION_NEAR), inner = v_set_pair(MOTION_CENTRE, 1);
    const vi16 half = v_set_i16((int16_t)(1 << (depth - 1)));
    const vi32 low =
        v_dot2_add(v_dot2(v_zip_low_16(far, near), outer), v_zip_low_16(centre, half), inner);
    const vi32 high =
        v_dot2_add(v_dot2(v_zip_high_16(far, near), outer), v_zip_high_16(centre, half), inner);
    return v_pack_i16(low >> depth, high >> depth);
}

/* Neighbours are already paired in memory, so even and odd pixels need no shuffle. */
VX_INLINE vi16 blur_across(const int16_t *at)
{
    const vi16 left = v_load_i16(at - 2), middle = v_load_i16(at), right = v_load_i16(at + 2);
    vi32 even = v_set_i32(1 << 15), odd = even;
    even = v_dot2_add(even, left, v_set_pair(MOTION_FAR, MOTION_NEAR));
    even = v_dot2_add(even, middle, v_set_pair(MOTION_CENTRE, MOTION_NEAR));
    even = v_dot2_add(even, right, v_set_pair(MOTION_FAR, 0));
    odd = v_dot2_add(odd, left, v_set_pair(0, MOTION_FAR));
    odd = v_dot2_add(odd, middle, v_set_pair(MOTION_NEAR, MOTION_CENTRE));
    odd = v_dot2_add(odd, right, v_set_pair(MOTION_NEAR, MOTION_FAR));
    return v_blend_odd_16((vi16)(even >> 16), (vi16)odd);
}

VX_INLINE vi32 add_sizes(vi32 sum, vi16 values)
{
    return sum + v_dot2(v_abs_i16(values), v_set_i16(1));
}

#endif

VX_INLINE vi16 load_difference(const uint8_t *a, const uint8_t *b, ptrdiff_t x, int depth)
{
    if (depth > 8)
        return v_load_i16(a + 2 * x) - v_load_i16(b + 2 * x);
    return (vi16)(v_load_u8_as_16(a + x) - v_load_u8_as_16(b + x));
}

/* Takes row y + 2 into the ring and blurs its columns. Lists where the vectors that may have
 * saturated start, and returns their number. */
VX_INLINE int narrow_columns_at(Movement *movement, int y, int depth)
{
    int16_t **ring = movement->rows.differences;
    int16_t *const r0 = ring[1], *const r1 = ring[2], *const r2 = ring[3], *const r3 = ring[4];
    int16_t *const newest = ring[0], *const blurred = movement->rows.narrow;
    ring[0] = r0, ring[1] = r1, ring[2] = r2, ring[3] = r3, ring[4] = newest;

    const int source = vx_mirror(y + MOTION_RADIUS, movement->height);
    const uint8_t *a = vx_row(movement->earlier, source), *b = vx_row(movement->later, source);
    /* A row is about a page, and the processor's own prefetching stops at each. */
    const int ahead = VX_MIN(source + 2, movement->height - 1);
    const uint8_t *next_a = vx_row(movement->earlier, ahead),
                  *next_b = vx_row(movement->later, ahead);
    int *const saturated = movement->rows.saturated;
    int count = 0;
    const ptrdiff_t last = movement->width - LANES16;
    for (ptrdiff_t next = 0; next < last + LANES16; next += LANES16) {
        const ptrdiff_t x = VX_MIN(next, last);
        v_prefetch(next_a + (x << (depth > 8)), V_BYTES);
        v_prefetch(next_b + (x << (depth > 8)), V_BYTES);
        const vi16 difference = load_difference(a, b, x, depth);
        const vi16 far = v_load_i16(r0 + x) + difference;
        const vi16 near = v_load_i16(r1 + x) + v_load_i16(r3 + x);
        const vi16 value = blur_down(far, near, v_load_i16(r2 + x), depth);
        v_store_i16(newest + x, difference);
        v_store_i16(blurred + x, value);
        /* Adding 1 wraps the upper limit round to lie beside the lower one. */
        if (VX_UNLIKELY(v_any_16(v_greater_i16(v_set_i16(INT16_MIN + 2), value + 1))))
            saturated[count++] = (int)x;
    }
    return count;
}

OWN_REGISTERS int narrow_columns(Movement *movement, int y)
{
    if (movement->depth == 8)
        return narrow_columns_at(movement, y, 8);
    if (movement->depth == 10)
        return narrow_columns_at(movement, y, 10);
    return narrow_columns_at(movement, y, VX_MAX(movement->depth, 9));
}

/* Signed, since the size of a saturated -32768 stays negative until its span is taken away. */
OWN_REGISTERS int64_t narrow_span(const int16_t *row, ptrdiff_t from, ptrdiff_t to)
{
    vi32 sum = {0};
    ptrdiff_t x = from;
    for (; x + LANES16 <= to; x += LANES16)
        sum = add_sizes(sum, blur_across(row + x));
    if (x < to) {
        const vi16 index = (vi16)(v_index_i32() * 0x20002 + 0x10000);
        const vm16 inside = v_greater_i16(v_set_i16((int16_t)(to - x)), index);
        sum = add_sizes(sum, v_keep_16(inside, blur_across(row + x)));
    }
    return v_sum_i32(sum);
}

static uint64_t mixed_row(Movement *movement, int y)
{
    const int count = narrow_columns(movement, y);
    const int *saturated = movement->rows.saturated;
    int16_t *row = movement->rows.narrow;
    VX_FILL_MARGINS(row, movement->width, MOTION_RADIUS, vx_mirror);
    uint64_t total = narrow_span(row, 0, movement->width);
    for (int i = 0; i < count; i++) {
        const int from = VX_MAX(saturated[i] - MOTION_RADIUS, 0);
        while (i + 1 < count && saturated[i + 1] < saturated[i] + LANES16 + 2 * MOTION_RADIUS)
            i++;
        const int to = VX_MIN(saturated[i] + LANES16 + MOTION_RADIUS, movement->width);
        total += wide_span(movement, y, from, to) - narrow_span(row, from, to);
    }
    return total;
}

/* Leaves the ring as the row before `first` would. */
static void fill_ring(Movement *movement, int first)
{
    for (int k = 1; k < MOTION_TAPS; k++) {
        const int source = vx_mirror(first + k - 1 - MOTION_RADIUS, movement->height);
        const uint8_t *a = vx_row(movement->earlier, source), *b = vx_row(movement->later, source);
        for (int next = 0; next < movement->width; next += LANES16) {
            const int x = VX_MIN(next, movement->width - LANES16);
            v_store_i16(movement->rows.differences[k] + x,
                        load_difference(a, b, x, movement->depth));
        }
    }
}

void SIMD_NAME(vx_motion_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                  void *sums)
{
    const Format *format = &pass->format;
    if (format->width[0] < LANES16) {
        vx_motion_measure_c(pass, frames, part, scratch, sums);
        return;
    }
    Movement movement = {.earlier = frames->reference[pass->reference_history]->plane[0],
                         .later = frames->reference[0]->plane[0],
                         .width = format->width[0],
                         .height = format->height[0],
                         .depth = format->depth,
                         .rows = vx_motion_rows(&(Carver){scratch, 0}, format->width[0])};
    const int start = vx_part_start(movement.height, part, pass->parts);
    const int end = vx_part_start(movement.height, part + 1, pass->parts);
    const bool narrow = movement.depth <= NARROW_DEPTH;
    if (narrow)
        fill_ring(&movement, start);
    for (int y = start; y < end; y++) {
        *(uint64_t *)sums +=
            narrow ? mixed_row(&movement, y) : wide_span(&movement, y, 0, movement.width);
        vx_watch_row(frames, vx_row(movement.later, y), format);
    }
}
