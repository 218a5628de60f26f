/* A picture reduced to a few numbers, by which frames are matched. */
#pragma once

#include "base/picture.h"

typedef struct GpuProgram GpuProgram;

enum { SIGNATURE_CELLS = 384 };

#define SIGNATURE_CONTRAST 800.0F     /* the RMS of the cells; distances then fit 31 bits */
#define SIGNATURE_LEAST_CONTRAST 3.0F /* in 8-bit steps: flatter pictures say nothing */

/* The exact sums of small luma patches. */
typedef struct Patches {
    int32_t sum[SIGNATURE_CELLS];
} Patches;

/* Their means, at zero mean and a fixed contrast: a fade or another range does not change it. */
typedef struct Signature {
    _Alignas(16) int16_t cell[SIGNATURE_CELLS];
    float level; /* one 8-bit step of the picture, in those units */
} Signature;

/* False if the picture is too small. */
bool vx_has_signature(const Format *format);

void vx_sum_patches(Patches *patches, Plane luma, const Format *format);

/* The same for `count` planes that lie `step` bytes apart on a device. It writes every sum. */
void vx_sum_patches_on_gpu(Patches *patches, Plane luma, size_t step, int count,
                           const Format *format, GpuProgram *program);

void vx_sign(Signature *signature, const Patches *patches, int depth);
