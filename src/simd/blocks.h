/* A load and a store whose blocks each have a place of their own. */
#pragma once

#include "simd/simd.h"

/* Block i is at byte `at[i]` from `from`. */
VX_INLINE vu8 v_load_blocks(const uint8_t *from, const ptrdiff_t *at)
{
#if defined(SIMD_NEON)
    return v_load_u8(from + at[0]);
#else
    const __m256i two =
        _mm256_loadu2_m128i((const __m128i_u *)(from + at[1]), (const __m128i_u *)(from + at[0]));
#if defined(SIMD_AVX512)
    const __m512i three =
        _mm512_inserti32x4(_mm512_castsi256_si512(two), X86_LOAD_QUARTER(from + at[2]), 2);
    return (vu8)_mm512_inserti32x4(three, X86_LOAD_QUARTER(from + at[3]), 3);
#else
    return (vu8)two;
#endif
#endif
}

/* Block i goes to `step` floats after the one before. None of the stores takes a shuffle. */
VX_INLINE void v_store_blocks_f32(float *to, ptrdiff_t step, vf32 a)
{
#if defined(SIMD_AVX512)
    _mm_storeu_ps(to, _mm512_castps512_ps128(a));
    _mm_storeu_ps(to + step, _mm512_extractf32x4_ps(a, 1));
    _mm_storeu_ps(to + 2 * step, _mm512_extractf32x4_ps(a, 2));
    _mm_storeu_ps(to + 3 * step, _mm512_extractf32x4_ps(a, 3));
#elif defined(SIMD_AVX2)
    _mm256_storeu2_m128(to + step, to, a);
#else
    (void)step;
    v_store_f32(to, a);
#endif
}
