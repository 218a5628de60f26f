/* The OpenCL back end, which needs nothing but a card's driver. */
#pragma once

#include "gpu/device.h"

extern const GpuDriver vx_opencl_driver;
