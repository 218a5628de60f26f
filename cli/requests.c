/* The lists of models and features, and the presets that add to them. */
#include <string.h>

#include "cli.h"

const char *item_of(const VmafxRequest *request, const char *name)
{
    for (size_t i = request->item_count; i-- > 0;) {
        if (!strcmp(request->items[i].name, name))
            return request->items[i].value;
    }
    return NULL;
}

bool is_trained(const Selection *requests, const char *series)
{
    for (size_t i = 0; i < requests->model_count; i++) {
        if (!strcmp(requests->models[i]->series, series))
            return true;
    }
    return false;
}

VmafxStatus request_model(Selection *requests, const char *text, VmafxError *error)
{
    const size_t count = requests->model_count;
    if (count == MAX_REQUESTS)
        return usage_error(error, "at most %d models fit one run", MAX_REQUESTS);
    const char *taken[MAX_REQUESTS] = {0};
    for (size_t i = 0; i < count; i++)
        taken[i] = requests->models[i]->series;
    VX_TRY(vmafx_parse_model(&requests->models[count], text, taken, count, error));
    const VmafxRequest *model = requests->models[requests->model_count++];

    /* A command line in libvmaf's own words gets libvmaf's refusal, not a name made up for it. */
    if (!model->shorthand && !item_of(model, "name") && strcmp(model->series, "vmaf") != 0)
        return usage_error(error, "two models have the name \"vmaf\": give one :name=OTHER");
    return VMAFX_OK;
}

/* A request without a version leaves the choice to the display. */
VmafxStatus request_default_model(Selection *requests, VmafxError *error)
{
    VX_TRY(request_model(requests, "vmaf_v0.6.1", error));
    requests->models[0]->item_count = 0;
    return VMAFX_OK;
}

VmafxStatus request_feature(Selection *requests, const char *text, VmafxError *error)
{
    if (requests->feature_count == MAX_REQUESTS)
        return usage_error(error, "at most %d features fit one run", MAX_REQUESTS);
    VX_TRY(vmafx_parse_feature(&requests->features[requests->feature_count], text, error));
    requests->feature_count++;
    return VMAFX_OK;
}

VmafxStatus request_learned_model(Selection *requests, const char *path, VmafxError *error)
{
    if (requests->learned_count == MAX_REQUESTS)
        return usage_error(error, "at most %d learned models fit one run", MAX_REQUESTS);
    requests->learned[requests->learned_count++] = path;
    return VMAFX_OK;
}

#define DECIBELS "enable_db=true:clip_db=true"

VmafxStatus request_aom_ctc(Selection *requests, int version, VmafxError *error)
{
    static const char *const features[] = {
        "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5",
        "ciede",
        ("float_ssim=" DECIBELS),
        ("float_ms_ssim=" DECIBELS),
        "psnr_hvs",
    };
    VX_TRY(request_model(requests, "version=vmaf_v0.6.1:name=vmaf", error));
    VX_TRY(request_model(requests, "version=vmaf_v0.6.1neg:name=vmaf_neg", error));
    for (size_t i = 0; i < VX_COUNT(features); i++)
        VX_TRY(request_feature(requests, features[i], error));
    if (version >= 3)
        VX_TRY(request_feature(requests, "cambi", error));
    for (size_t i = 0; version == 7 && i < requests->feature_count; i++) {
        if (!strcmp(requests->features[i]->subject, "float_ssim")) {
            vmafx_free(requests->features[i]);
            return vmafx_parse_feature(&requests->features[i], "float_ssim=scale=1:" DECIBELS,
                                       error);
        }
    }
    return VMAFX_OK;
}

VmafxStatus request_nflx_ctc(Selection *requests, VmafxError *error)
{
    VX_TRY(request_model(requests, "version=vmaf_4k_v0.6.1:name=vmaf", error));
    VX_TRY(request_model(requests, "version=vmaf_4k_v0.6.1neg:name=vmaf_neg", error));
    VX_TRY(request_feature(requests, "psnr=enable_chroma=true:enable_apsnr=true", error));
    VX_TRY(request_feature(requests, "float_ssim=" DECIBELS, error));
    return request_feature(requests, "cambi", error);
}

void free_requests(Selection *requests)
{
    for (size_t i = 0; i < requests->model_count; i++)
        vmafx_free(requests->models[i]);
    for (size_t i = 0; i < requests->feature_count; i++)
        vmafx_free(requests->features[i]);
}
