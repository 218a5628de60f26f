/* Tells pictures apart at the speed of memory. It is no defence against anyone. */
#pragma once

#include "base/picture.h"

uint64_t vx_hash_planes(const void *const data[3], const ptrdiff_t stride[3], const Format *stored);
