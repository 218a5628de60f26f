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

/* {a, b, c, d}[index & 3] */
VX_INLINE vf32 v_lookup_4(float a, float b, float c, float d, vi32 index)
{
#if defined(SIMD_AVX512)
    return _mm512_permutevar_ps(_mm512_setr4_ps(a, b, c, d), (VI)index);
#elif defined(SIMD_AVX2)
    return _mm256_permutevar_ps((vf32){a, b, c, d, a, b, c, d}, (VI)index);
#else
    return (vf32)v_shuffle_bytes((vu8)(vf32){a, b, c, d},
                                 (vu8)((index & 3) * 0x04040404 + 0x03020100));
#endif
}

/* table[index & 7] */
VX_INLINE vf32 v_lookup_8(const float *table, vi32 index)
{
#if defined(SIMD_AVX512)
    return _mm512_permutexvar_ps((VI)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
#elif defined(SIMD_AVX2)
    return _mm256_permutevar8x32_ps(v_load_f32(table), (VI)index);
#else
    const vi32 bytes = (index & 7) * 0x04040404 + 0x03020100;
    return (vf32)vqtbl2q_u8(vld1q_u8_x2((const uint8_t *)table), U8(bytes));
#endif
}

/* table[index & 31] */
VX_INLINE vf32 v_lookup_32(const float *table, vi32 index)
{
#if defined(SIMD_AVX512)
    return _mm512_permutex2var_ps(v_load_f32(table), (VI)index, v_load_f32(table + 16));
#elif defined(SIMD_AVX2)
    vf32 eighth[4];
    VX_UNROLL
    for (int i = 0; i < 4; i++)
        eighth[i] = _mm256_permutevar8x32_ps(v_load_f32(table + 8 * i), (VI)index);
    const vf32 odd = (vf32)(index << 28);
    return _mm256_blendv_ps(_mm256_blendv_ps(eighth[0], eighth[1], odd),
                            _mm256_blendv_ps(eighth[2], eighth[3], odd), (vf32)(index << 27));
#else
    index &= 31;
    return (vf32){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}
