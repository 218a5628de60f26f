/* The form in which a pair of videos is compared. */
#pragma once

#include "picture/convert.h"

/* Refuses a description that contradicts itself, or that cannot be scored. */
VmafxStatus vx_video_check(const VmafxVideo *video, VmafxError *error);

/* The reference's size and chroma, at the greater depth. It depends on no other pair. `reference`
 * may be NULL. */
Target vx_pair_target(const VmafxVideo *reference, const VmafxVideo *distorted, ScaleMethod method);

/* For metrics that read light: the pair's own target where that leaves both sides' colours and
 * chroma alone, so that its pictures are shared; otherwise one `as_decoded`. */
Target vx_light_target(Target usual, const VmafxVideo *reference, const VmafxVideo *distorted);
