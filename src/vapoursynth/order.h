/* What a script asks of the filter, and the contexts that are started from it. */
#pragma once

#include "base/memory.h"
#include "os/thread.h"
#include "vapoursynth/clip.h"

typedef struct Order {
    Clip clips[2]; /* the reference and the distorted one */
    VSMap *arguments;
    VSCore *core;
    unsigned threads;

    Mutex lock; /* for the remarks */
    struct Remark *remarks;
    Arena arena;
} Order;

/* Free it even if this fails. */
VmafxStatus vx_order_read(Order *order, const VSMap *arguments, VSCore *core, const VSAPI *api,
                          VmafxError *error);
void vx_order_free(Order *order);

/* `needs` may be NULL. Destroy the context even if this fails. */
VmafxStatus vx_order_start(Order *order, VmafxContext **context, VmafxNeeds *needs,
                           VmafxError *error);

/* Logs new warnings and notes. A script's log handler must not run on the library's threads, since
 * it needs Python's lock, whose holder may be waiting for them to end. */
void vx_order_tell(Order *order);
