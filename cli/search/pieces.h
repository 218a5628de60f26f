/* Which pieces of a long title stand for all of it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { TRAIT_MOTION, TRAIT_DETAIL, TRAIT_BRIGHTNESS, TRAIT_COUNT };

typedef struct Piece {
    uint32_t first_frame;
    double traits[TRAIT_COUNT];
    double key; /* for sorting */
} Piece;

/* Moves `wanted` of the pieces to the front, in the order of time. Each stands for equally many. */
void choose_pieces(Piece *pieces, size_t count, size_t wanted);
