/* Which GPUs the machine shows, found without starting any vendor's run time. */
#pragma once

#include <stdbool.h>

typedef enum GpuVendor { VENDOR_AMD, VENDOR_INTEL, VENDOR_NVIDIA } GpuVendor;

typedef struct DeviceFile {
    char path[32];
} DeviceFile;

/* Whether GPU memory is shared by Win32 handles, in place of descriptors. */
#ifdef _WIN32
#define VX_SHARES_HANDLES true
#else
#define VX_SHARES_HANDLES false
#endif

/* Whether there may be a GPU of that vendor, and the file through which programs reach it, if the
 * system has one. */
bool vx_find_gpu(GpuVendor vendor, DeviceFile *file);
