#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "vmafx.h"

/* calloc leaves large blocks untouched until they are used, which aligned_alloc and memset would
 * not. The distance to calloc's pointer is kept in the byte before the aligned one. */
void *vx_alloc(size_t bytes)
{
    if (bytes > PTRDIFF_MAX - VX_ALIGNMENT)
        return NULL;
    uint8_t *block = calloc(1, bytes + VX_ALIGNMENT);
    if (!block)
        return NULL;
    const size_t offset = VX_ALIGNMENT - (uintptr_t)block % VX_ALIGNMENT;
    block[offset - 1] = (uint8_t)offset;
    return block + offset;
}

void vx_free(void *memory)
{
    uint8_t *aligned = memory;
    if (aligned)
        free(aligned - aligned[-1]);
}

void vmafx_free(void *memory)
{
    vx_free(memory);
}

bool vx_reserve(void *array, size_t *capacity, size_t count, size_t element_size)
{
    if (count < *capacity)
        return true;
    const size_t wanted = VX_MAX(count + 1, VX_MAX(2 * *capacity, 8));
    void *grown = wanted <= PTRDIFF_MAX / element_size ? vx_alloc(wanted * element_size) : NULL;
    if (!grown)
        return false;
    void *old;
    memcpy(&old, array, sizeof old);
    if (old)
        memcpy(grown, old, *capacity * element_size);
    vx_free(old);
    memcpy(array, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

struct ArenaBlock {
    struct ArenaBlock *next;
};

void *vx_arena_alloc(Arena *arena, size_t bytes)
{
    struct ArenaBlock *block = bytes <= PTRDIFF_MAX ? vx_alloc(VX_ALIGNMENT + bytes) : NULL;
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return (uint8_t *)block + VX_ALIGNMENT;
}

char *vx_arena_string(Arena *arena, const char *text)
{
    const size_t bytes = strlen(text) + 1;
    char *copy = vx_arena_alloc(arena, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

void vx_arena_free(Arena *arena)
{
    while (arena->blocks) {
        struct ArenaBlock *next = arena->blocks->next;
        vx_free(arena->blocks);
        arena->blocks = next;
    }
}
