/* IEEE binary16. */
#pragma once

#include "simd/simd.h"

/* Stores the bits of LANES32 numbers, rounded to nearest even. */
VX_INLINE void v_store_halves(uint16_t *to, vf32 a)
{
#if defined(SIMD_AVX512)
    _mm256_storeu_si256((__m256i_u *)to, _mm512_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
#elif defined(SIMD_AVX2)
    __m128i halves; /* every processor with AVX2 has F16C, which the compiler is not told */
    __asm__("vcvtps2ph $0, %1, %0" : "=x"(halves) : "x"(a));
    _mm_storeu_si128((__m128i_u *)to, halves);
#else
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(F32(a))));
#endif
}
