#include "model/viewing.h"

#include <string.h>

#include "base/text.h"
#include "model/built_in.h"

bool vx_model_is_v1(const VmafxModel *model)
{
    return model->known_as && strstr(model->known_as, VX_V1_MODELS);
}

bool vx_model_is_for_high_rates(const VmafxModel *model)
{
    return model->known_as && strstr(model->known_as, "_hfr_");
}

VmafxStatus vx_model_for(VmafxModel **suited, const VmafxModel *asked, const Viewing *viewing,
                         VmafxError *error)
{
    const bool large = viewing->longer_side >= VIEWING_4K_SIDE;
    char v1[64];
    vx_format(v1, sizeof v1, VX_V1_MODELS "%s%s",
              vx_is_high_rate(viewing->frame_rate) ? "hfr_" : "",
              viewing->phone ? "5d0h"
              : large        ? "1d5h_2160"
                             : "3d0h");
    VmafxModelConfig config =
        VMAFX_INIT(VmafxModelConfig, .name = asked->name, .disable_clip = asked->disable_clip,
                   .enable_transform = asked->enable_transform);
    if (asked->choice == MODEL_ANY_V1) {
        config.version = v1;
    } else if (asked->choice == MODEL_DEFAULT && viewing->has_screen) {
        config.version = large ? "vmaf_4k_v0.6.1" : VX_DEFAULT_MODEL;
        config.enable_transform |= viewing->phone;
    } else {
        return vx_model_copy(suited, asked, error);
    }
    VX_TRY(vmafx_model_load(suited, &config, error));
    (*suited)->choice = asked->choice;
    return vx_model_copy_options(*suited, asked, error);
}
