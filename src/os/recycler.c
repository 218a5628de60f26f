#include "os/recycler.h"

/* Lies before each block, and keeps it aligned. */
typedef struct Spare {
    _Alignas(VX_ALIGNMENT) struct Spare *next;
} Spare;

void vx_recycler_init(Recycler *recycler, size_t bytes)
{
    *recycler = (Recycler){.bytes = bytes};
    recycler->lock = VX_MUTEX;
}

void *vx_recycler_take(Recycler *recycler)
{
    vx_lock(&recycler->lock);
    Spare *spare = recycler->spares;
    if (spare)
        recycler->spares = spare->next;
    vx_unlock(&recycler->lock);
    if (!spare)
        spare = vx_alloc(sizeof *spare + recycler->bytes);
    return spare ? spare + 1 : NULL;
}

void vx_recycler_return(Recycler *recycler, void *block)
{
    Spare *spare = (Spare *)block - 1;
    vx_lock(&recycler->lock);
    spare->next = recycler->spares;
    recycler->spares = spare;
    vx_unlock(&recycler->lock);
}

void vx_recycler_free(Recycler *recycler, void (*finish)(void *block))
{
    if (!recycler->bytes)
        return;
    while (recycler->spares) {
        Spare *spare = recycler->spares;
        recycler->spares = spare->next;
        if (finish)
            finish(spare + 1);
        vx_free(spare);
    }
    vx_mutex_free(&recycler->lock);
    recycler->bytes = 0;
}
