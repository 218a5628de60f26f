/*
 * VIF's first filter as products of byte matrices.
 *
 * A window of 32 samples gives 16 outputs, and with 16 bits each it fills a tile. Data and taps
 * have two bytes, so the terms have the weights 1, 256 and 65536, and there is a banded matrix for
 * each of those digits. The vector units put the digits together while the tiles make the next.
 */
#pragma once

#include "metric/vif/simd_tile.h"
#include "simd/tiles.h"

#ifndef BUSY_SLICES
#define BUSY_SLICES 7
#endif

enum { DIGITS = TAP_TILES, MOST_WINDOWS = 6, MOST_DIGITS = 16, SLICES = TILE_ROWS / 2 };

typedef struct Bands {
    uint8_t down[DIGITS][TILE_ROWS][TILE_ROW_BYTES];
    uint8_t across[DIGITS][TILE_ROWS][TILE_ROW_BYTES];
} Bands;

static void fill_bands(Bands *bands)
{
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int output = 0; output < TILE_ROWS; output++) {
            for (int k = 0; k < TILE_ROW_BYTES; k++) {
                const int tap = tap_at(0, k / 2 - VIF_RADIUS(0) - output);
                const uint8_t byte = (uint8_t)(tap << 8 * (k % 2) >> 8 * digit);
                bands->down[digit][output][k] = byte;
                bands->across[digit][k / 4][4 * output + k % 4] = byte;
            }
        }
    }
}

VX_INLINE void load_bands(const Bands *bands, bool down)
{
    VX_UNROLL
    for (int digit = 0; digit < DIGITS; digit++)
        tile_load_taps(digit, down ? bands->down[digit] : bands->across[digit]);
}

/* The sums of one weight. Each is below 2^24, and below 2^16 in a number's highest digit. */
typedef struct Digit {
    vi32 zeros;
    vi32 rows[TILE_ROWS];
} Digit;

/* One set for the tiles to fill, and one for the vector units to read. */
typedef struct Digits {
    Digit set[2][MOST_DIGITS];
} Digits;

VX_INLINE void clear_digits(Digits *digits)
{
    for (int i = 0; i < 2 * MOST_DIGITS; i++)
        digits->set[i % 2][i / 2].zeros = (vi32){0};
}

/* A load from an earlier address shifts for nothing, since the bytes that come in are zeros. */
VX_INLINE vi32 raised(const Digit *digit, int row, int bytes)
{
#ifdef SHIFT_IN_UNITS
    return digit->rows[row] << 8 * bytes;
#endif
    return v_load_i32((const uint8_t *)digit + (size_t)(1 + row) * V_BYTES - bytes);
}

/* The filter of words, from its three digits. Samples of 8 bits lack the first. */
VX_INLINE vi32 sum_of_words(const Digit *digits, int row, bool has_first)
{
    const vi32 upper = raised(digits + 1, row, 1) + raised(digits + 2, row, 2);
    return has_first ? upper + digits[0].rows[row] : upper;
}

/* The filter of two limbs, rounded by 16 bits, from its five digits. */
VX_INLINE vi32 sum_of_limbs(const Digit *digits, int row)
{
    const vu32 low = (vu32)(digits[0].rows[row] + raised(digits + 1, row, 1) + HALF);
    return (vi32)(low >> 16) + sum_of_words(digits + 2, row, true);
}

typedef enum Content { BYTES, WORDS } Content;

/* A high limb follows its low one, and adds its first digit to that one's last. */
typedef struct Window {
    size_t offset; /* from the turn's data */
    Content content;
    int first_digit;
} Window;

/* What the tiles do during one turn of a loop: a constant. A step makes one digit of one window. */
typedef struct Turn {
    Window windows[MOST_WINDOWS];
    int count;
    ptrdiff_t stride;
    bool down;
} Turn;

/* -1 if the step has nothing to do. */
VX_INLINE int digit_of(const Turn *turn, int step)
{
    if (step < 0 || step >= DIGITS * turn->count)
        return -1;
    const Window *window = &turn->windows[step / DIGITS];
    return window->content == BYTES && step % DIGITS == 0 ? -1
                                                          : window->first_digit + step % DIGITS;
}

/* Loads one window ahead and stores one step behind, so that no step waits. */
VX_INLINE void take_step(const Turn *turn, const uint8_t *data, Digit *digits, int step)
{
    const int window = step / DIGITS, digit = digit_of(turn, step), last = digit_of(turn, step - 1);
    if (step == 0)
        tile_load_data(0, data + turn->windows[0].offset, turn->stride);
    if (digit >= 0 && digit != last)
        tile_clear(digit % SUM_TILES);
    if (digit >= 0)
        tile_add_product(digit % SUM_TILES, window % DATA_TILES, step % DIGITS, turn->down);
    if (last >= 0 && last != digit)
        tile_store(digits[last].rows, last % SUM_TILES);
    if (step % DIGITS == 0 && window + 1 < turn->count)
        tile_load_data((window + 1) % DATA_TILES, data + turn->windows[window + 1].offset, turn->stride);
}

/* The steps to take beside two rows of vector work. The last rows give the stores time to end. */
VX_INLINE void take_slice(const Turn *turn, const void *data, Digit *digits, int slice)
{
    const int steps = DIGITS * turn->count + 1;
    const int end = VX_MIN((slice + 1) * steps / BUSY_SLICES, steps);
    const int step = slice * steps / BUSY_SLICES;
    if (step < end)
        take_step(turn, data, digits, step);
    if (step + 1 < end)
        take_step(turn, data, digits, step + 1);
    if (step + 2 < end)
        take_step(turn, data, digits, step + 2);
}

_Static_assert(3 * BUSY_SLICES > DIGITS * MOST_WINDOWS, "a slice has at most three steps");

/* Unrolled before any function is inlined, since the compiler needs minutes to do it after. */
#define FOR_SLICES(function, ...)                                                                  \
    (function(__VA_ARGS__, 0), function(__VA_ARGS__, 1), function(__VA_ARGS__, 2),                 \
     function(__VA_ARGS__, 3), function(__VA_ARGS__, 4), function(__VA_ARGS__, 5),                 \
     function(__VA_ARGS__, 6), function(__VA_ARGS__, 7))
