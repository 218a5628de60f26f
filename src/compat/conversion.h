/* The colours of pictures. Only a client that is known to be new has room for them. */
#pragma once

#include "picture.h"

VmafxVideo vx_picture_video(const VmafPicture *picture);
bool vx_same_video(const VmafxVideo *a, const VmafxVideo *b);

/* Not 0 if the model has a conversion target. */
unsigned vx_compat_target_of(const VmafModel *model);

/* Adds a model, unless its target is not that of the context's other models. */
int vx_compat_add_model(VmafContext *context, const VmafModel *model);

/* Refuses a pair that libvmaf would not convert to the context's target. */
int vx_compat_check_for_target(const VmafContext *context, const VmafPicture *reference,
                               const VmafPicture *distorted);
