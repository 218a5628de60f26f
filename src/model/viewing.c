#include "model/viewing.h"

#include <string.h>

#include "base/text.h"
#include "model/built_in.h"

bool vx_model_is_v1(const VmafxModel *model)
{
    return model->known_as &&
           (strstr(model->known_as, VX_V1_MODELS) || strstr(model->known_as, VX_HDR_MODELS));
}

bool vx_model_is_for_high_rates(const VmafxModel *model)
{
    return model->known_as && strstr(model->known_as, "_hfr_");
}

static bool is_large(const Viewing *viewing)
{
    return !viewing->phone && viewing->longer_side >= VIEWING_4K_SIDE;
}

static ModelName v1_for(const Viewing *viewing)
{
    ModelName name;
    vx_format(name.text, sizeof name.text, "%s%s%s", viewing->hdr ? VX_HDR_MODELS : VX_V1_MODELS,
              vx_is_high_rate(viewing->frame_rate) ? "hfr_" : "",
              viewing->phone      ? "5d0h"
              : is_large(viewing) ? "1d5h_2160"
                                  : "3d0h");
    return name;
}

ModelName vx_hdr_counterpart(const VmafxModel *model, Viewing viewing)
{
    viewing.hdr = true;
    ModelName name = v1_for(&viewing);
    if (model->known_as && strstr(model->known_as, VX_V1_MODELS))
        vx_format(name.text, sizeof name.text, VX_HDR_MODELS "%s",
                  model->known_as + strlen(VX_V1_MODELS));
    return name;
}

/* As in libvmaf, the default for PQ heeds neither the size nor the rate; but it heeds a screen. */
static Viewing heeded_by(const VmafxModel *asked, Viewing viewing)
{
    if (asked->choice == MODEL_DEFAULT) {
        viewing.hdr = viewing.called_pq;
        viewing.frame_rate = 0;
        viewing.longer_side *= viewing.has_screen;
    }
    return viewing;
}

unsigned vx_target_for(const VmafxModel *asked, const Viewing *viewing)
{
    const Viewing heeded = heeded_by(asked, *viewing);
    if (asked->choice == MODEL_NAMED || !heeded.hdr)
        return asked->target.display;
    return is_large(&heeded) ? 2160 : 1080;
}

VmafxStatus vx_model_for(VmafxModel **suited, const VmafxModel *asked, const Viewing *viewing,
                         VmafxError *error)
{
    const Viewing heeded = heeded_by(asked, *viewing);
    const ModelName v1 = v1_for(&heeded);
    VmafxModelConfig config =
        VMAFX_INIT(VmafxModelConfig, .name = asked->name, .disable_clip = asked->disable_clip,
                   .enable_transform = asked->enable_transform);
    if (asked->choice == MODEL_ANY_V1 || (asked->choice == MODEL_DEFAULT && heeded.hdr)) {
        config.version = v1.text;
    } else if (asked->choice == MODEL_DEFAULT && viewing->has_screen) {
        config.version = is_large(viewing) ? "vmaf_4k_v0.6.1" : VX_DEFAULT_MODEL;
        config.enable_transform |= viewing->phone;
    } else {
        return vx_model_copy(suited, asked, error);
    }
    VX_TRY(vmafx_model_load(suited, &config, error));
    (*suited)->choice = asked->choice;
    return vx_model_copy_options(*suited, asked, error);
}
