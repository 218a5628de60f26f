/* SHA-256 (FIPS 180-4), which identifies a model in the receipt. */
#pragma once

#include "base/common.h"

void vx_sha256(const void *data, size_t size, char hex[65]);
