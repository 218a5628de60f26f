/* SHA-256 (FIPS 180-4), which identifies models and compiled kernels. */
#pragma once

#include "base/common.h"

void vx_sha256(const void *data, size_t size, char hex[65]);
