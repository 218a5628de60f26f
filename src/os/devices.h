/* Which GPUs the machine shows, found without starting any vendor's run time. */
#pragma once

#include <stdbool.h>

typedef enum GpuVendor { VENDOR_AMD, VENDOR_INTEL, VENDOR_NVIDIA } GpuVendor;

typedef struct DeviceFile {
    char path[32];
} DeviceFile;

/* Whether there may be a GPU of that vendor, and the file through which programs reach it. */
bool vx_find_gpu(GpuVendor vendor, DeviceFile *file);
