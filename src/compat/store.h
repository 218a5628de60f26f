/* The memory of pictures: blocks that are counted, lent to the engine, and used again. */
#pragma once

#include <stdatomic.h>

#include "compat.h"
#include "os/thread.h"

struct VmafRef {
    atomic_uint owners;  /* the caller, and the engine while it reads */
    struct Store *store; /* NULL: the planes are the caller's */
    VmafRef *next_spare;
    size_t bytes;
    uint8_t *data;
};

typedef struct Store {
    Mutex lock;
    Condition returned;
    VmafPicture shape;  /* of a pool's pictures */
    VmafCudaState cuda; /* its context is NULL for host memory */
    unsigned limit;     /* of blocks that the caller holds; 0: none */
    unsigned held;
    unsigned taken;    /* blocks that have an owner */
    unsigned contexts; /* spares are kept only while one uses the store */
    VmafRef *spares;
    unsigned spare_count;
} Store;

/* vmaf_picture_alloc has no context, so its blocks come from one store for the whole process. */
Store *vx_store_shared(void);
void vx_store_join(Store *store);

/* A pool for one context. `cuda` is NULL for host memory. */
Store *vx_store_create(const VmafPicture *shape, unsigned limit, const VmafCudaState *cuda);

/* Frees the spares. A pool goes once its last block is back. NULL is fine. */
void vx_store_leave(Store *store);

/* A block for the caller, who gives it up with vx_block_return. NULL if out of memory. */
VmafRef *vx_store_take(Store *store, size_t bytes, bool zeroed);
void vx_block_return(VmafRef *block);

/* A block that stands for the caller's planes, and calls `release`, if any, when it goes. */
typedef int ReleasePicture(VmafPicture *picture, void *cookie);
VmafRef *vx_block_wrap(const VmafPicture *picture, ReleasePicture *release, void *cookie);

/* A frame that keeps the picture's block alive until the engine releases it. */
VmafxFrame vx_block_lend(const VmafPicture *picture);

static inline bool vx_block_on_device(const VmafRef *block)
{
    return block->store && block->store->cuda.context;
}
