#include "model/built_in.h"

#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "model/model.h"

typedef struct BuiltIn {
    const char *name;
    unsigned display_height;
    double distance; /* in display heights */
    const char *description;
} BuiltIn;

static const BuiltIn built_ins[] = {
    {"vmaf_v0.6.1", 1080, 3, "1080p TV at 3 heights; with enable_transform, a phone"},
    {"vmaf_v0.6.1neg", 1080, 3, "1080p TV at 3 heights, no gain from sharpening"},
    {"vmaf_4k_v0.6.1", 2160, 1.5, "4K TV at 1.5 heights"},
    {"vmaf_4k_v0.6.1neg", 2160, 1.5, "4K TV at 1.5 heights, no gain from sharpening"},
    {"vmaf_b_v0.6.3", 1080, 3, "1080p TV at 3 heights, with confidence intervals"},
    {"vmaf_v1.0.16_3d0h", 1080, 3, "1080p TV at 3 heights"},
    {"vmaf_v1.0.16_5d0h", 1080, 5, "1080p phone at 5 heights"},
    {"vmaf_v1.0.16_1d5h_2160", 2160, 1.5, "4K TV at 1.5 heights"},
    {"vmaf_v1.0.16_3d0h_2160", 2160, 3, "4K TV at 3 heights; scores reach 110"},
    {"vmaf_v1.0.16_hfr_3d0h", 1080, 3, "1080p TV at 3 heights, high frame rate"},
    {"vmaf_v1.0.16_hfr_5d0h", 1080, 5, "1080p phone at 5 heights, high frame rate"},
    {"vmaf_v1.0.16_hfr_1d5h_2160", 2160, 1.5, "4K TV at 1.5 heights, high frame rate"},
    {"vmaf_v1.0.16_hfr_3d0h_2160", 2160, 3,
     "4K TV at 3 heights, high frame rate; scores reach 110"},
    {"hdr_vmaf_v1.1.8_3d0h", 1080, 3, "HDR: 1080p TV at 3 heights"},
    {"hdr_vmaf_v1.1.8_5d0h", 1080, 5, "HDR: 1080p phone at 5 heights"},
    {"hdr_vmaf_v1.1.8_1d5h_2160", 2160, 1.5, "HDR: 4K TV at 1.5 heights"},
    {"hdr_vmaf_v1.1.8_3d0h_2160", 2160, 3, "HDR: 4K TV at 3 heights; scores reach 110"},
    {"hdr_vmaf_v1.1.8_hfr_3d0h", 1080, 3, "HDR: 1080p TV at 3 heights, high frame rate"},
    {"hdr_vmaf_v1.1.8_hfr_5d0h", 1080, 5, "HDR: 1080p phone at 5 heights, high frame rate"},
    {"hdr_vmaf_v1.1.8_hfr_1d5h_2160", 2160, 1.5, "HDR: 4K TV at 1.5 heights, high frame rate"},
    {"hdr_vmaf_v1.1.8_hfr_3d0h_2160", 2160, 3,
     "HDR: 4K TV at 3 heights, high frame rate; scores reach 110"},
    {"vmaf_float_v0.6.1", 1080, 3, "vmaf_v0.6.1 on floating-point features"},
    {"vmaf_float_v0.6.1neg", 1080, 3, "vmaf_v0.6.1neg on floating-point features"},
    {"vmaf_float_4k_v0.6.1", 2160, 1.5, "vmaf_4k_v0.6.1 on floating-point features"},
    {"vmaf_float_b_v0.6.3", 1080, 3, "vmaf_b_v0.6.3 on floating-point features"},
};

#define REMEDY                                                                                     \
    "put %s.json from Netflix/vmaf in a folder, set VMAF_MODEL_DIR to it and build "               \
    "again, or load the file by its path"

static const EmbeddedModel *embedded(const char *name)
{
    const EmbeddedModel *model = vx_embedded_models;
    while (model->name && strcmp(model->name, name) != 0)
        model++;
    return model;
}

VmafxStatus vx_built_in_find(const EmbeddedModel **found, const char *name, VmafxError *error)
{
    *found = embedded(name);
    if ((*found)->text)
        return VMAFX_OK;
    if ((*found)->name)
        return vx_fail(error, VMAFX_ERROR_MODEL, "model '%s' is missing from this build: " REMEDY,
                       name, name);
    Nearest nearest = {.typed = name};
    for (size_t i = 0; i < VX_COUNT(built_ins); i++)
        vx_nearest_offer(&nearest, built_ins[i].name);
    return vx_fail(error, VMAFX_ERROR_NAME, "unknown model '%.200s'; did you mean '%s'?", name,
                   nearest.name);
}

const char *vx_built_in_identify(const char *sha256, unsigned *display_height)
{
    for (size_t i = 0; i < VX_COUNT(built_ins); i++) {
        const EmbeddedModel *model = embedded(built_ins[i].name);
        if (model->name && strcmp(model->sha256, sha256) == 0) {
            *display_height = built_ins[i].display_height;
            return model->name;
        }
    }
    return NULL;
}

static json_t *describe(const BuiltIn *built_in)
{
    const EmbeddedModel *model = embedded(built_in->name);
    char remedy[256];
    vx_format(remedy, sizeof remedy, REMEDY, built_in->name);
    return json_pack(
        "{ss ss si sf sb sb ss* ss*}", "name", built_in->name, "description", built_in->description,
        "display_height", (int)built_in->display_height, "viewing_distance", built_in->distance,
        "default", strcmp(built_in->name, VX_DEFAULT_MODEL) == 0, "available", model->text != NULL,
        "sha256", model->sha256, "remedy", model->text ? NULL : remedy);
}

json_t *vx_models_describe(void)
{
    json_t *models = json_array();
    for (size_t i = 0; i < VX_COUNT(built_ins); i++) {
        if (json_array_append_new(models, describe(&built_ins[i])) != 0) {
            json_decref(models);
            return NULL;
        }
    }
    return json_pack("{so}", "models", models);
}
