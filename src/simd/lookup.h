/* Tables that fit registers. */
#pragma once

#include "simd/simd.h"

/* table[index & 15] */
VX_INLINE vf32 v_lookup_16(const float *table, vi32 index)
{
#if defined(SIMD_AVX512)
    return _mm512_permutexvar_ps((VI)index, v_load_f32(table));
#elif defined(SIMD_AVX2)
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(v_load_f32(table), (VI)index),
                            _mm256_permutevar8x32_ps(v_load_f32(table + 8), (VI)index),
                            (vf32)(index << 28));
#else
    const vi32 bytes = (index & 15) * 0x04040404 + 0x03020100;
    return (vf32)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table), U8(bytes));
#endif
}
