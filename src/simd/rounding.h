/*
 * Float arithmetic that rounds toward zero, by way of the thread's rounding mode.
 *
 * Compilers move arithmetic freely across a change of the mode, in both directions, but not into or
 * out of a call that they cannot see through. So both the function that changes the mode and the
 * one that it calls to compute are V_OPAQUE, and the first has no float arithmetic of its own.
 */
#pragma once

#include <fenv.h>

#include "simd/simd.h"

#if __has_attribute(noipa)
#define V_OPAQUE static __attribute__((noipa))
#else
#define V_OPAQUE static __attribute__((noinline))
#endif

/* Changes the thread's rounding mode, and returns what v_restore_rounding takes. */
VX_INLINE unsigned v_round_toward_zero(void)
{
#if defined(SIMD_NEON)
    const unsigned before = (unsigned)fegetround();
    fesetround(FE_TOWARDZERO);
#else
    const unsigned before = _mm_getcsr(); /* fesetround would also set the slow x87 word */
    _mm_setcsr(before | _MM_ROUND_TOWARD_ZERO);
#endif
    return before;
}

VX_INLINE void v_restore_rounding(unsigned before)
{
#if defined(SIMD_NEON)
    fesetround((int)before);
#else
    _mm_setcsr(before);
#endif
}
