/* Each kernel is a program of its own, compiled or read from disk when it is first needed. */
#pragma once

#include "gpu/opencl/cards.h"

typedef struct BuiltKernel {
    GpuKernel shape;
    struct BuiltKernel *next;
    void *handle;
    Mutex lock; /* from setting its arguments until it is queued */
} BuiltKernel;

/* The driver's `find` and `price`. What is found is a BuiltKernel. */
VmafxStatus vx_opencl_find(Card *card, const char *name, const GpuKernel **kernel,
                           VmafxError *error);
GpuPrice vx_opencl_price(Card *card, const char *name);
