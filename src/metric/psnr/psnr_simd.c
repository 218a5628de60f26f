#include "metric/psnr/psnr.h"
#include "simd/simd.h"

/* An unsigned 32-bit lane holds 128 pairs of squares of 12-bit errors, and more of 8-bit ones. */
enum { NARROW_BITS = 12, RUN_BYTES = 128 * V_BYTES };

typedef struct Squares {
    vi32 low;   /* squares of whole errors, or of their low bytes */
    vi32 cross; /* low byte times high byte */
    vi32 high;
    vu16 seen; /* the bits of every error */
} Squares;

typedef enum Width { BYTES, NARROW_WORDS, WIDE_WORDS } Width;

VX_INLINE void add_squares(Squares *sums, vu8 a, vu8 b, Width width)
{
    if (width == BYTES) {
#if defined(SIMD_NEON)
        const uint8x16_t error = vabdq_u8(U8(a), U8(b));
        const uint8x8_t low = vget_low_u8(error);
        const uint32x4_t half = vpadalq_u16(U32(sums->low), vmull_u8(low, low));
        sums->low = (vi32)vpadalq_u16(half, vmull_high_u8(error, error));
#else
        const vi8 subtract = (vi8)v_set_u16(0xFF01);
        const vi16 first = v_dot2_bytes(v_zip_low_8(a, b), subtract);
        const vi16 second = v_dot2_bytes(v_zip_high_8(a, b), subtract);
        sums->low += v_dot2(first, first) + v_dot2(second, second);
#endif
        return;
    }
    const vu16 error = v_max_u16((vu16)a, (vu16)b) - v_min_u16((vu16)a, (vu16)b);
    if (width == NARROW_WORDS) {
        sums->low += v_dot2((vi16)error, (vi16)error);
        sums->seen |= error;
        return;
    }
    const vi16 low = (vi16)(error & 255), high = (vi16)(error >> 8);
    sums->low += v_dot2(low, low);
    sums->cross += v_dot2(low, high);
    sums->high += v_dot2(high, high);
}

VX_INLINE Squares square_run(const uint8_t *a, const uint8_t *b, size_t bytes, Width width)
{
    Squares sums = {0};
    size_t at = 0;
    for (; at + V_BYTES <= bytes; at += V_BYTES)
        add_squares(&sums, v_load_u8(a + at), v_load_u8(b + at), width);
    if (at < bytes)
        add_squares(&sums, v_load_part(a + at, bytes - at), v_load_part(b + at, bytes - at), width);
    return sums;
}

static uint64_t run_error(const uint8_t *a, const uint8_t *b, size_t bytes, int depth)
{
    if (depth == 8)
        return v_sum_u32((vu32)square_run(a, b, bytes, BYTES).low);
    if (depth <= NARROW_BITS) {
        const Squares sums = square_run(a, b, bytes, NARROW_WORDS);
        if (v_is_zero((vu8)(sums.seen >> NARROW_BITS)))
            return v_sum_u32((vu32)sums.low);
    }
    const Squares sums = square_run(a, b, bytes, WIDE_WORDS);
    return v_sum_u32((vu32)sums.low) + (v_sum_u32((vu32)sums.cross) << 9) +
           (v_sum_u32((vu32)sums.high) << 16);
}

uint64_t SIMD_NAME(vx_psnr_row)(const uint8_t *reference, const uint8_t *distorted, int width,
                                int depth)
{
    const size_t bytes = (size_t)width << (depth > 8);
    uint64_t sum = 0;
    for (size_t at = 0; at < bytes; at += RUN_BYTES)
        sum += run_error(reference + at, distorted + at, VX_MIN(bytes - at, RUN_BYTES), depth);
    return sum;
}
