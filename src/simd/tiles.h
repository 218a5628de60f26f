/*
 * AMX's eight tiles, each of 16 rows of 64 bytes. An instruction holds its tiles' numbers, so each
 * operation is a choice that the compiler makes once the numbers are constants.
 */
#pragma once

#include "simd/simd.h"

enum { TILE_ROWS = 16, TILE_ROW_BYTES = 64 };

/* Tiles 0 to 2 take sums, 3 and 4 data, and 5 to 7 coefficients. */
enum { SUM_TILES = 3, DATA_TILES = 2, TAP_TILES = 3 };

typedef struct TileShapes {
    uint8_t palette;
    uint8_t reserved[15];
    uint16_t row_bytes[16];
    uint8_t rows[16];
} TileShapes;

/* Returns the thread's own shapes, which a host program may expect to find again. */
VX_INLINE TileShapes tiles_begin(void)
{
    TileShapes before, ours = {.palette = 1};
    for (int i = 0; i < SUM_TILES + DATA_TILES + TAP_TILES; i++) {
        ours.row_bytes[i] = TILE_ROW_BYTES;
        ours.rows[i] = TILE_ROWS;
    }
    __asm__ volatile("sttilecfg %0\n\tldtilecfg %1" : "=m"(before) : "m"(ours));
    return before;
}

VX_INLINE void tiles_end(TileShapes before)
{
    __asm__ volatile("ldtilecfg %0" : : "m"(before));
}

// clang-format off
#define TILE_LOAD(tile) __asm__ volatile("tileloadd (%0,%1), %%tmm" #tile : : "r"(from), "r"(stride), "m"(*(const char(*)[])from))
#define TILE_STORE(tile) __asm__ volatile("tilestored %%tmm" #tile ", (%1,%2)" : "=m"(*(char(*)[TILE_ROWS * TILE_ROW_BYTES])to) : "r"(to), "r"((ptrdiff_t)TILE_ROW_BYTES))
#define TILE_CLEAR(tile) __asm__ volatile("tilezero %%tmm" #tile ::)
#define TILE_ADD(sum, left, right) __asm__ volatile("tdpbuud %%tmm" #right ", %%tmm" #left ", %%tmm" #sum ::)
// clang-format on

#define TILE_EITHER(number, first, second, otherwise)                                              \
    if ((number) == 0) {                                                                           \
        first;                                                                                     \
    } else if ((number) == 1) {                                                                    \
        second;                                                                                    \
    } else {                                                                                       \
        otherwise;                                                                                 \
    }

VX_INLINE void tile_load_data(int data, const void *from, ptrdiff_t stride)
{
    TILE_EITHER(data, TILE_LOAD(3), TILE_LOAD(4), )
}

VX_INLINE void tile_load_taps(int taps, const void *from)
{
    const ptrdiff_t stride = TILE_ROW_BYTES;
    TILE_EITHER(taps, TILE_LOAD(5), TILE_LOAD(6), TILE_LOAD(7))
}

VX_INLINE void tile_clear(int sum)
{
    TILE_EITHER(sum, TILE_CLEAR(0), TILE_CLEAR(1), TILE_CLEAR(2))
}

VX_INLINE void tile_store(void *to, int sum)
{
    TILE_EITHER(sum, TILE_STORE(0), TILE_STORE(1), TILE_STORE(2))
}

#define TILE_IN_ORDER(s, d, t) TILE_EITHER(taps_first, TILE_ADD(s, d, t), TILE_ADD(s, t, d), )
#define TILE_WITH_TAPS(s, d)                                                                       \
    TILE_EITHER(taps, TILE_IN_ORDER(s, d, 5), TILE_IN_ORDER(s, d, 6), TILE_IN_ORDER(s, d, 7))
#define TILE_WITH_DATA(s) TILE_EITHER(data, TILE_WITH_TAPS(s, 3), TILE_WITH_TAPS(s, 4), )

/* Adds a product of unsigned bytes. Row k of the right factor has its rows 4k to 4k + 3, woven. */
VX_INLINE void tile_add_product(int sum, int data, int taps, bool taps_first)
{
    TILE_EITHER(sum, TILE_WITH_DATA(0), TILE_WITH_DATA(1), TILE_WITH_DATA(2))
}
