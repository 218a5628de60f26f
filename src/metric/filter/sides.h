/* For kernels that treat the reference and the distorted inputs alike. */
#pragma once

#include "metric/metric.h"

/* Side 0 is the reference, and side 1 + i is input i. */
static inline const Picture *vx_picture_of_side(const Frames *frames, int side, int age)
{
    return side ? &frames->distorted[age][side - 1] : frames->reference[age];
}

/* vx_require_size for a metric that needs least x least samples of luma, or of chroma. */
static inline VmafxStatus vx_require_plane_size(const Pass *pass, bool chroma, int least,
                                                VmafxError *error)
{
    const VmafxChroma layout = pass->format.chroma;
    return vx_require_size(pass, least << (chroma && layout != VMAFX_CHROMA_444),
                           least << (chroma && layout == VMAFX_CHROMA_420), error);
}
