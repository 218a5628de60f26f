/* The names of numbered files, such as "dpx/%06d.dpx". */
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "os/path.h"

typedef struct Pattern {
    char before[VX_PATH_BYTES];
    char after[256];
    int digits; /* at least; zeros fill them */
} Pattern;

/* False unless the last part of the name has one %d or %0Nd. There, "%%" is a percent sign. */
bool vx_pattern_parse(Pattern *pattern, const char *name);
void vx_pattern_name(const Pattern *pattern, uint64_t number, char path[VX_PATH_BYTES]);

/* The files that it matches. It fails if there is none, or a gap. */
VmafxStatus vx_pattern_find(const Pattern *pattern, const char *name, uint64_t *first,
                            uint64_t *count, VmafxError *error);
