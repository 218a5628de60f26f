/* Keeps a value in a register here. Left alone, compilers reorder long sums and spill. */
#pragma once

#if defined(SIMD_NEON)
#define PIN(vector) __asm__ volatile("" : "+w"(vector))
#else
#define PIN(vector) __asm__ volatile("" : "+v"(vector))
#endif
