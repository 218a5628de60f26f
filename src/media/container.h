/* Containers, bare streams and still images, which FFmpeg reads. */
#pragma once

#include "media/kind.h"

VmafxStatus vx_container_open(Media *media, VmafxError *error);
