#include "os/recycler.h"

/* Lies before each block, and keeps it aligned. */
typedef struct Spare {
    _Alignas(VX_ALIGNMENT) struct Spare *next;
} Spare;

void vx_recycler_init(Recycler *recycler, size_t bytes)
{
    *recycler = (Recycler){.bytes = bytes};
    pthread_mutex_init(&recycler->lock, NULL);
}

void *vx_recycler_take(Recycler *recycler)
{
    pthread_mutex_lock(&recycler->lock);
    Spare *spare = recycler->spares;
    if (spare)
        recycler->spares = spare->next;
    pthread_mutex_unlock(&recycler->lock);
    if (!spare)
        spare = vx_alloc(sizeof *spare + recycler->bytes);
    return spare ? spare + 1 : NULL;
}

void vx_recycler_return(Recycler *recycler, void *block)
{
    Spare *spare = (Spare *)block - 1;
    pthread_mutex_lock(&recycler->lock);
    spare->next = recycler->spares;
    recycler->spares = spare;
    pthread_mutex_unlock(&recycler->lock);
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
    pthread_mutex_destroy(&recycler->lock);
    recycler->bytes = 0;
}
