/*
 * Products of byte matrices, for the devices of which vx_gpu_has_matrices() is true. Kernels that
 * use them stand under GPU_HAS_MATRICES.
 *
 * gpu_matrix_add(t, c, a, b) is c + a b, for unsigned bytes a (16 by 32) and b (32 by 8). All 32
 * lanes of the wave take part. With lane = 4 g + q, its word i holds:
 *     of a, row g + 8 (i % 2), four columns from 4 q + 16 (i / 2)
 *     of b, column g, four rows from 4 q + 16 i
 *     of c, row g + 8 (i / 2), column 2 q + i % 2
 */
#pragma once

#define GPU_MATRIX_LANES 32

#if defined(__CUDACC__)
#define GPU_HAS_MATRICES

VX_INLINE GpuWords4 gpu_matrix_add(GpuThread, GpuWords4 c, GpuWords4 a, GpuWords2 b)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c.word[0]), "+r"(c.word[1]), "+r"(c.word[2]), "+r"(c.word[3])
                 : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "r"(b.word[0]),
                   "r"(b.word[1]));
#else
    GPU_UNROLL
    for (int i = 0; i < 4; i++) {
        asm volatile(
            "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(c.word[i % 2 * 2]), "+r"(c.word[i % 2 * 2 + 1])
            : "r"(a.word[i]), "r"(b.word[i / 2]));
    }
#endif
    return c;
}

#elif !defined(GPU_ON_DEVICE)
#define GPU_HAS_MATRICES

static inline GpuWords4 gpu_matrix_add(GpuThread t, GpuWords4 c, GpuWords4 a, GpuWords2 b)
{
    const int g = t.lane / 4, q = t.lane % 4;
    uint64_t columns[8];
    const EmulatedExchange *offers =
        vx_emulator_exchange(t.native, b.word[0] | (uint64_t)b.word[1] << 32);
    for (int k = 0; k < 8; k++)
        columns[k] = offers->value[8 * q + k];
    for (int lower = 0; lower < 2; lower++) {
        offers = vx_emulator_exchange(t.native, a.word[lower] | (uint64_t)a.word[2 + lower] << 32);
        for (int k = 0; k < 8; k++) {
            const uint64_t row = offers->value[4 * g + k % 4];
            uint32_t *sum = &c.word[2 * lower + k / 4];
            *sum = gpu_dot4_uu((uint32_t)row, (uint32_t)columns[k], *sum);
            *sum = gpu_dot4_uu((uint32_t)(row >> 32), (uint32_t)(columns[k] >> 32), *sum);
        }
    }
    return c;
}

#endif
