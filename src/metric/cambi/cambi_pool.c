/* The sum of the largest banding values, by radix selection: their bits order as they do. */
#include <string.h>

#include "metric/cambi/cambi.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 3 * DIGIT_BITS };

/* Values are 0 or from 0.5 to below 2^14, so 27 bits tell them apart. */
static uint32_t digit_of(float value, int shift)
{
    const uint32_t below_half = 0x3E800000;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ((VX_MAX(bits, below_half) - below_half) >> shift) % DIGITS;
}

static uint64_t in_units(float value)
{
    return (uint64_t)(int64_t)(value * CAMBI_UNIT);
}

/* The digit of the last value that is wanted. Those with a higher one are taken off `wanted`. */
static uint32_t boundary_digit(const float *values, size_t count, int shift, size_t *wanted)
{
    /* Neighbours mostly have the same digit, and one table would make each wait for the last. */
    enum { TABLES = 4 };
    uint32_t tally[DIGITS][TABLES] = {0};
    for (size_t i = 0; i < count; i++)
        tally[digit_of(values[i], shift)][i % TABLES]++;

    uint32_t digit = DIGITS - 1;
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
    for (int shift = KEY_BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        const uint32_t boundary = boundary_digit(values, count, shift, &wanted);
        size_t undecided = 0;
        for (size_t i = 0; i < count; i++) {
            const float value = values[i];
            const uint32_t digit = digit_of(value, shift);
            sum += in_units(value) & -(uint64_t)(digit > boundary);
            values[undecided] = value;
            undecided += digit == boundary;
        }
        count = undecided;
    }
    return sum + wanted * in_units(values[0]);
}
