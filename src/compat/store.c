#include "store.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, MOST_SPARES = 64 };

static Store shared = {.lock = VX_MUTEX, .returned = VX_CONDITION};

Store *vx_store_shared(void)
{
    return &shared;
}

void vx_store_join(Store *store)
{
    vx_lock(&store->lock);
    store->contexts++;
    vx_unlock(&store->lock);
}

Store *vx_store_create(const VmafPicture *shape, unsigned limit, const VmafCudaState *cuda)
{
    Store *store = malloc(sizeof *store);
    if (!store)
        return NULL;
    *store = (Store){.shape = *shape, .limit = limit, .contexts = 1};
    if (cuda && !vx_driver_share(&store->cuda, cuda)) {
        free(store);
        return NULL;
    }
    store->lock = VX_MUTEX;
    store->returned = VX_CONDITION;
    return store;
}

static VmafRef *make_block(Store *store, size_t bytes)
{
    const bool on_device = store->cuda.context != NULL;
    VmafRef *block = calloc(1, sizeof *block + (on_device ? 0 : ALIGNMENT + bytes));
    if (!block)
        return NULL;
    uint8_t *behind = (uint8_t *)(block + 1);
    block->store = store;
    block->bytes = bytes;
    block->data = on_device ? vx_driver_allocate(&store->cuda, bytes)
                            : behind + -(uintptr_t)behind % ALIGNMENT;
    if (block->data)
        return block;
    free(block);
    return NULL;
}

static void free_block(VmafRef *block)
{
    if (vx_block_on_device(block))
        vx_driver_free(&block->store->cuda, block->data);
    free(block);
}

static void unlock_or_destroy(Store *store)
{
    const bool unused = store != &shared && !store->contexts && !store->taken;
    vx_unlock(&store->lock);
    if (!unused)
        return;
    vx_driver_close(&store->cuda);
    vx_condition_free(&store->returned);
    vx_mutex_free(&store->lock);
    free(store);
}

void vx_store_leave(Store *store)
{
    if (!store)
        return;
    vx_lock(&store->lock);
    store->contexts--;
    for (; store->spares; store->spare_count--) {
        VmafRef *block = store->spares;
        store->spares = block->next_spare;
        free_block(block);
    }
    unlock_or_destroy(store);
}

/* The latest one that fits, which is the likeliest to be in the cache. */
static VmafRef *take_spare(Store *store, size_t bytes)
{
    VmafRef **link = &store->spares;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next_spare;
    VmafRef *block = *link;
    if (block) {
        *link = block->next_spare;
        store->spare_count--;
    }
    return block;
}

VmafRef *vx_store_take(Store *store, size_t bytes, bool zeroed)
{
    vx_lock(&store->lock);
    while (store->limit && store->held >= store->limit)
        vx_wait(&store->returned, &store->lock);
    VmafRef *spare = take_spare(store, bytes);
    VmafRef *block = spare ? spare : make_block(store, bytes);
    if (block) {
        block->owners = 1;
        store->held++;
        store->taken++;
    }
    vx_unlock(&store->lock);
    if (spare && zeroed)
        memset(spare->data, 0, bytes);
    return block;
}

typedef struct Wrapping {
    VmafRef block;
    VmafPicture picture;
    ReleasePicture *release;
    void *cookie;
} Wrapping;

VmafRef *vx_block_wrap(const VmafPicture *picture, ReleasePicture *release, void *cookie)
{
    Wrapping *wrapping = malloc(sizeof *wrapping);
    if (wrapping)
        *wrapping = (Wrapping){{.owners = 1}, *picture, release, cookie};
    return (VmafRef *)wrapping;
}

static void unwrap(Wrapping *wrapping)
{
    if (wrapping->release)
        wrapping->release(&wrapping->picture, wrapping->cookie);
    free(wrapping);
}

static void release(void *user)
{
    VmafRef *block = user;
    if (atomic_fetch_sub(&block->owners, 1) > 1)
        return;
    Store *store = block->store;
    if (!store) {
        unwrap(user);
        return;
    }
    vx_lock(&store->lock);
    store->taken--;
    if (store->contexts && store->spare_count < MOST_SPARES) {
        block->next_spare = store->spares;
        store->spares = block;
        store->spare_count++;
    } else {
        free_block(block);
    }
    unlock_or_destroy(store);
}

/* What the engine holds does not count against a pool, so no pool is too small for it. */
void vx_block_return(VmafRef *block)
{
    Store *store = block->store;
    if (store) {
        vx_lock(&store->lock);
        store->held--;
        vx_wake_one(&store->returned);
        vx_unlock(&store->lock);
    }
    release(block);
}

VmafxFrame vx_block_lend(const VmafPicture *picture)
{
    atomic_fetch_add(&picture->ref->owners, 1);
    VmafxFrame frame = VMAFX_INIT(VmafxFrame, .on_device = vx_block_on_device(picture->ref),
                                  .release = release, .user = picture->ref);
    for (int plane = 0; plane < 3; plane++) {
        frame.data[plane] = picture->data[plane];
        frame.stride[plane] = picture->stride[plane];
    }
    return frame;
}
