#include "gpu/module.h"

const GpuDriver *vmafx_gpu_driver(const char *version)
{
    return strcmp(version, VX_VERSION) == 0 ? vx_module_driver() : NULL;
}
