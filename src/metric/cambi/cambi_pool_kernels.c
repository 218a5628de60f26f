/* CAMBI's pooling on a GPU. Mostly all values but 0 are pooled, and their total is at hand. */
#include "metric/cambi/cambi_gpu.h"

/* A thread for each digit, or as many turns as that takes. */
enum { THREADS = VX_MIN(CAMBI_DIGITS, GPU_MAX_THREADS), TURNS = CAMBI_DIGITS / THREADS };

typedef struct PoolLocal {
    uint32_t tally[CAMBI_DIGITS];
    uint32_t digit;
    uint32_t wanted;
} PoolLocal;

/* The leading digits of the last pooled value, and how many values with those are pooled. */
VX_INLINE uint32_t known_digits(GpuThread t, const CambiPool *pool, PoolLocal *local, int rounds,
                                uint32_t *wanted)
{
    uint32_t known = 0;
    for (int round = 0; round < rounds; round++) {
        uint32_t above = 0;
        GPU_UNROLL
        for (int turn = 0; turn < TURNS; turn++) {
            uint32_t all;
            const uint32_t digit = CAMBI_DIGITS - 1 - turn * THREADS - t.index;
            const uint32_t here = pool->tally[round][digit];
            const uint32_t higher = above + gpu_group_scan32(t, here, &all);
            if (higher < *wanted && higher + here >= *wanted) {
                local->digit = digit;
                local->wanted = *wanted - higher;
            }
            above += all;
        }
        gpu_barrier(t);
        known = known << CAMBI_DIGIT_BITS | local->digit;
        *wanted = local->wanted;
    }
    return known;
}

GPU_KERNEL(cambi_pool, CambiPoolArguments, PoolLocal, THREADS)
{
    const CambiScale *scale = &args->scale[t.group_y];
    CambiPool *pool = args->pools + t.group_z * CAMBI_SCALES + t.group_y;
    uint64_t *result = args->sums + t.group_z * CAMBI_SCALES + t.group_y;
    const uint32_t first = t.group_x * THREADS + t.index, count = pool->count;
    const bool summing = args->round == CAMBI_KEY_DIGITS;
    if (count <= scale->pooled && summing && first == 0)
        *result = pool->total;
    if (count <= scale->pooled || first - t.index >= count)
        return;

    uint32_t wanted = scale->pooled;
    const uint32_t known = known_digits(t, pool, local, args->round, &wanted);
    const int unknown_bits = (CAMBI_KEY_DIGITS - args->round) * CAMBI_DIGIT_BITS;
    const float *values = args->values + t.group_z * args->picture_step + scale->start;
    if (summing) {
        const float last = gpu_bits_float(CAMBI_KEY_ORIGIN + known);
        uint64_t sum = first == 0 ? wanted * vx_cambi_in_units(last) : 0;
        for (uint32_t i = first; i < count; i += args->groups * THREADS)
            sum += values[i] > last ? vx_cambi_in_units(values[i]) : 0;
        gpu_group_add(t, result, &sum, 1);
        return;
    }
    GPU_UNROLL
    for (int turn = 0; turn < TURNS; turn++)
        local->tally[turn * THREADS + t.index] = 0;
    gpu_barrier(t);
    for (uint32_t i = first; i < count; i += args->groups * THREADS) {
        const uint32_t key = gpu_float_bits(values[i]) - CAMBI_KEY_ORIGIN;
        if (key >> unknown_bits == known)
            gpu_atomic_add32(
                &local->tally[(key >> (unknown_bits - CAMBI_DIGIT_BITS)) % CAMBI_DIGITS], 1);
    }
    gpu_barrier(t);
    GPU_UNROLL
    for (int turn = 0; turn < TURNS; turn++) {
        const int digit = turn * THREADS + t.index;
        if (local->tally[digit])
            gpu_atomic_add32(&pool->tally[args->round][digit], local->tally[digit]);
    }
}
