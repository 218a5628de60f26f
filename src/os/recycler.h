/* Blocks of one size that any thread takes and returns, so that frames cost no allocation. */
#pragma once

#include "base/memory.h"
#include "os/thread.h"

typedef struct Recycler {
    Mutex lock;
    size_t bytes;
    struct Spare *spares;
} Recycler;

void vx_recycler_init(Recycler *recycler, size_t bytes);

/* A new block is zeroed, a used one is as it was returned. NULL: out of memory. */
void *vx_recycler_take(Recycler *recycler);
void vx_recycler_return(Recycler *recycler, void *block);

/* All blocks must be back. `finish`, if given, sees each before it is freed. */
void vx_recycler_free(Recycler *recycler, void (*finish)(void *block));
