/* Runs a kernel's threads on the CPU, one at a time, each on a stack of its own. */
#pragma once

#include "gpu/device.h"

typedef struct Fibres Fibres;

Fibres *fibres_create(int lanes);
void fibres_destroy(Fibres *all);

/* Aborts if the threads of a group disagree about reaching a barrier or a wave operation. */
void fibres_run(Fibres *all, const GpuKernel *kernel, GpuGrid grid, const void *arguments);
