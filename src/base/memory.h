/* Allocation. All of it is zeroed, and NULL means out of memory. */
#pragma once

#include "base/common.h"

#define VX_ALIGNMENT 64

void *vx_alloc(size_t bytes); /* aligned to VX_ALIGNMENT; for vx_free */
void vx_free(void *memory);

/* Makes room for one more element in a growing array, whose pointer is at `array`. */
bool vx_reserve(void *array, size_t *capacity, size_t count, size_t element_size);

/* Blocks that are freed together. Starts as {0}; not for several threads at once. */
typedef struct Arena {
    struct ArenaBlock *blocks;
} Arena;

void *vx_arena_alloc(Arena *arena, size_t bytes); /* aligned to VX_ALIGNMENT */
char *vx_arena_string(Arena *arena, const char *text);
void vx_arena_free(Arena *arena);

/* Divides a block into aligned pieces. With a NULL base it only adds up their size, so that one
 * function can both measure and lay out a kernel's scratch memory. */
typedef struct Carver {
    uint8_t *base;
    size_t used;
} Carver;

static inline void *vx_carve(Carver *carver, size_t bytes)
{
    void *piece = carver->base ? carver->base + carver->used : NULL;
    carver->used += VX_ROUND_UP(bytes, VX_ALIGNMENT);
    return piece;
}
