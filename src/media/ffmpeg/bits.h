/* Reads the first fields of a header. Past its end it gives zeros, and says so. */
#pragma once

#include "base/common.h"

typedef struct Bits {
    const uint8_t *next;
    const uint8_t *end;
    bool escaped; /* a 3 after two zero bytes is not part of it */
    bool overrun;
    int zeros;
    int left; /* in `byte` */
    uint8_t byte;
} Bits;

static inline unsigned vx_bit(Bits *bits)
{
    if (!bits->left) {
        if (bits->escaped && bits->zeros >= 2 && bits->next < bits->end && *bits->next == 3) {
            bits->next++;
            bits->zeros = 0;
        }
        bits->overrun |= bits->next >= bits->end;
        bits->byte = bits->overrun ? 0 : *bits->next++;
        bits->zeros = bits->byte ? 0 : bits->zeros + 1;
        bits->left = 8;
    }
    return bits->byte >> --bits->left & 1;
}

/* Of more than 32, the last 32. */
static inline uint32_t vx_bits(Bits *bits, unsigned count)
{
    uint32_t value = 0;
    while (count-- && !bits->overrun)
        value = value << 1 | vx_bit(bits);
    return value;
}

static inline uint32_t vx_exp_golomb(Bits *bits)
{
    unsigned zeros = 0;
    while (zeros < 31 && !vx_bit(bits))
        zeros++;
    return (1U << zeros) - 1 + vx_bits(bits, zeros);
}
