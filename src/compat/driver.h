/* The little of the CUDA driver that pictures in device memory need. vmafx.h takes such pictures
 * but does not allocate them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct VmafCudaState {
    void *context;
    bool retained; /* the context is device 0's primary one, and ours to release */
} VmafCudaState;

/* NULL, or the reason for failing. */
const char *vx_driver_open(VmafCudaState *cuda, void *borrowed_context);

/* Makes a copy that may outlive `cuda`, and is closed by itself. */
bool vx_driver_share(VmafCudaState *copy, const VmafCudaState *cuda);
void vx_driver_close(const VmafCudaState *cuda);

void *vx_driver_allocate(const VmafCudaState *cuda, size_t bytes); /* zeroed; NULL on failure */
void vx_driver_free(const VmafCudaState *cuda, void *memory);

/* Runs after what is queued on the default stream, and waits for the copy. */
bool vx_driver_download(const VmafCudaState *cuda, void *to, const void *from, size_t bytes);
