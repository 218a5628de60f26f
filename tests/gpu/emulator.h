/* A back end that runs the kernels' own source on the CPU. Its memory is the heap's, so that
 * sanitizers see every access, and it starts out as garbage. */
#pragma once

#include "gpu/device.h"

/* Each device has waves of another width. */
#define EMULATOR_DEVICES 3
extern const int emulator_lanes[EMULATOR_DEVICES];
extern const GpuDriver emulator_driver;

/* The kernels compiled for it; NULL past the last one. */
const GpuKernel *emulator_kernel(size_t position);
