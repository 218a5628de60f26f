/* Keeps a value in a register here. Left alone, compilers reorder long sums and spill. */
#pragma once

#if defined(SIMD_NEON)
#define PIN(vector) __asm__ volatile("" : "+w"(vector))
#else
#define PIN(vector) __asm__ volatile("" : "+v"(vector))
#endif

/* Only has the value computed by here. Among hundreds of them, GCC copies registers for a PIN. */
#if defined(SIMD_NEON)
#define SETTLE(vector) __asm__ volatile("" : : "w"(vector))
#else
#define SETTLE(vector) __asm__ volatile("" : : "v"(vector))
#endif
