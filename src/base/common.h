/* Small things that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VX_MAX(a, b) ((a) > (b) ? (a) : (b))
#define VX_CLAMP(x, low, high) VX_MIN(VX_MAX(x, low), high)
#define VX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define VX_CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define VX_ROUND_UP(a, b) (VX_CEIL_DIV(a, b) * (b))

/* Inlined even into large callers, so that constant arguments specialise the body. */
#define VX_INLINE static inline __attribute__((always_inline))
#define VX_UNLIKELY(x) __builtin_expect(!!(x), 0)

/* Given a count, clang unrolls before inlining has made the bounds constant, and keeps the loop. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define VX_UNROLL _Pragma("clang loop unroll(full)")
#else
#define VX_UNROLL _Pragma("GCC unroll 32")
#endif
