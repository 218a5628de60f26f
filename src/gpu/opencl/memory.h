/* Device memory is coarse-grained shared virtual memory, which the host never touches. Pinned
 * memory is a buffer that stays mapped. */
#pragma once

#include "gpu/opencl/cards.h"

/* `kind` is GPU_MEMORY or GPU_PINNED. */
VmafxStatus vx_opencl_allocate(Card *card, GpuObject kind, size_t bytes, void **memory,
                               VmafxError *error);
void vx_opencl_free(Card *card, void *memory); /* takes NULL too */

enum { OPENCL_MOST_REACHED = GPU_MAX_ARGUMENT_BYTES / sizeof(void *) };

/* A driver must be told which memory a kernel reaches through its arguments. This lists the
 * allocations that any word of them points into, and returns their number. */
size_t vx_opencl_reached(Card *card, const void *arguments, size_t bytes,
                         void *reached[OPENCL_MOST_REACHED]);
