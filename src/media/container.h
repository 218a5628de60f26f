/* Containers, bare streams and still images, which FFmpeg reads. */
#pragma once

#include "media/kind.h"

VmafxStatus vx_container_open(Media *media, VmafxError *error);

/* Fails if a module would not load for want of memory or descriptors. */
VmafxStatus vx_blame_machine_for_module(const char *reason, VmafxError *error);
