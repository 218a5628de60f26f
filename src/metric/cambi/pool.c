/* The sum of the largest banding values, by radix selection: their bits order as they do. */
#include <string.h>

#include "metric/cambi/pool.h"

static uint32_t digit_of(float value, int shift)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ((VX_MAX(bits, CAMBI_KEY_ORIGIN) - CAMBI_KEY_ORIGIN) >> shift) % CAMBI_DIGITS;
}

/* The digit of the last value that is wanted. Those with a higher one are taken off `wanted`. */
static uint32_t boundary_digit(const float *values, size_t count, int shift, size_t *wanted)
{
    /* Neighbours mostly have the same digit, and one table would make each wait for the last. */
    enum { TABLES = 4 };
    uint32_t tally[CAMBI_DIGITS][TABLES] = {0};
    for (size_t i = 0; i < count; i++)
        tally[digit_of(values[i], shift)][i % TABLES]++;

    uint32_t digit = CAMBI_DIGITS - 1;
    for (; digit > 0; digit--) {
        size_t here = 0;
        for (int table = 0; table < TABLES; table++)
            here += tally[digit][table];
        if (here >= *wanted)
            break;
        *wanted -= here;
    }
    return digit;
}

uint64_t vx_cambi_sum_largest(float *values, size_t count, size_t wanted)
{
    uint64_t sum = 0;
    for (int shift = (CAMBI_KEY_DIGITS - 1) * CAMBI_DIGIT_BITS; shift >= 0;
         shift -= CAMBI_DIGIT_BITS) {
        const uint32_t boundary = boundary_digit(values, count, shift, &wanted);
        size_t undecided = 0;
        for (size_t i = 0; i < count; i++) {
            const float value = values[i];
            const uint32_t digit = digit_of(value, shift);
            sum += vx_cambi_in_units(value) & -(uint64_t)(digit > boundary);
            values[undecided] = value;
            undecided += digit == boundary;
        }
        count = undecided;
    }
    return sum + wanted * vx_cambi_in_units(values[0]);
}
