/* Aligned memory whose bounds a sanitizer knows to the byte. */
#pragma once

#include <stdlib.h>

#ifdef _WIN32
#define posix_memalign(block, alignment, bytes)                                                    \
    (!(*(block) = _aligned_malloc((bytes) + 1, alignment)))
#define free_aligned _aligned_free
#else
#define free_aligned free
#endif
