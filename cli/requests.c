/* The values of --model and --feature, and the presets that stand for them. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "os/path.h"

/* Cuts the next item off at a colon, in place; `\:` stands for a colon. NULL after the last. */
static char *next_item(char **rest)
{
    char *item = *rest;
    if (!item)
        return NULL;
    char *in = item;
    char *out = item;
    for (; *in && *in != ':'; in++) {
        in += in[0] == '\\' && in[1] == ':';
        *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return item;
}

/* Ends `text` at the first `separator` and gives what follows; NULL if there is none. */
static char *split(char *text, char separator)
{
    char *at = strchr(text, separator);
    if (at)
        *at++ = '\0';
    return at;
}

static bool has_key(const char *item, const char *key)
{
    const size_t length = strlen(key);
    return !strncmp(item, key, length) && (!item[length] || item[length] == '=');
}

static const char *const model_keys[] = {"version", "path", "name", "disable_clip",
                                         "enable_transform"};

static bool take_shorthand(ModelRequest *model, const char *item)
{
    for (size_t i = 0; i < COUNT(model_keys); i++) {
        if (has_key(item, model_keys[i]))
            return false;
    }
    const bool file = has_extension(item, "json") || has_extension(item, "pkl");
    if (!*item || (strchr(item, '=') && !file))
        return false;
    if (file || strchr(item, '/') || (strncmp(item, "vmaf_", 5) != 0 && vx_path_exists(item)))
        model->config.path = item;
    else
        model->config.version = item;
    model->shorthand = true;
    return true;
}

static VmafxStatus take_model_item(ModelRequest *model, char *item, VmafxError *error)
{
    VmafxModelConfig *config = &model->config;
    const char *value = split(item, '=');
    const bool set = !value || !strcmp(value, "true");
    if (!strcmp(item, "disable_clip"))
        config->disable_clip |= set;
    else if (!strcmp(item, "enable_transform"))
        config->enable_transform |= set;
    else if (!value || !*value)
        return usage_error(error, "the item \"%s\" of --model needs a value, as in version=NAME",
                           item);
    else if (!strcmp(item, "version"))
        config->version = value;
    else if (!strcmp(item, "path"))
        config->path = value;
    else if (!strcmp(item, "name"))
        config->name = value;
    else if (!strchr(item, '.'))
        return usage_error(error,
                           "--model has no item \"%s\"; it knows version, path, name, "
                           "disable_clip, enable_transform and EXTRACTOR.OPTION",
                           item);
    else if (model->overload_count == MAX_OPTIONS)
        return usage_error(error, "a model takes at most %d options", MAX_OPTIONS);
    else {
        char *option = split(item, '.');
        split(option, '.');
        model->extractors[model->overload_count] = item;
        model->overloads[model->overload_count++] = (VmafxOption){option, value};
    }
    return VMAFX_OK;
}

const char *model_label(const ModelRequest *model)
{
    return model->config.version ? model->config.version : model->config.path;
}

static bool name_is_taken(const Requests *requests, const ModelRequest *model, const char *name)
{
    for (const ModelRequest *other = requests->models; other < model; other++) {
        if (!strcmp(other->config.name, name))
            return true;
    }
    return false;
}

bool is_trained(const Requests *requests, const char *series)
{
    return name_is_taken(requests, requests->models + requests->model_count, series);
}

VmafxStatus request_model(Requests *requests, const char *text, VmafxError *error)
{
    if (requests->model_count == MAX_REQUESTS)
        return usage_error(error, "at most %d models fit one run", MAX_REQUESTS);
    ModelRequest *model = &requests->models[requests->model_count++];
    *model = (ModelRequest){.text = strdup(text), .config = {.size = sizeof model->config}};
    if (!model->text)
        return out_of_memory(error);
    char *rest = model->text;
    for (char *item; (item = next_item(&rest));) {
        if (item != model->text || !take_shorthand(model, item))
            TRY(take_model_item(model, item, error));
    }
    if (!model_label(model))
        return usage_error(error, "--model \"%s\" needs version=NAME or path=FILE", text);
    if (!model->config.name) {
        const bool second = model->shorthand && name_is_taken(requests, model, "vmaf");
        model->config.name = second ? model_label(model) : "vmaf";
    }
    if (name_is_taken(requests, model, model->config.name))
        return usage_error(error, "two models have the name \"%s\": give one :name=OTHER",
                           model->config.name);
    return VMAFX_OK;
}

static VmafxStatus parse_feature(FeatureRequest *feature, const char *text, VmafxError *error)
{
    free(feature->text);
    *feature = (FeatureRequest){.text = strdup(text)};
    if (!feature->text)
        return out_of_memory(error);
    char *rest = split(feature->text, '=');
    for (char *item; (item = next_item(&rest));) {
        const char *value = split(item, '=');
        if (!*item || !value || !*value)
            return usage_error(
                error, "--feature \"%s\": options go as EXTRACTOR=option=value:option=value", text);
        if (feature->option_count == MAX_OPTIONS)
            return usage_error(error, "a feature takes at most %d options", MAX_OPTIONS);
        feature->options[feature->option_count++] = (VmafxOption){item, value};
    }
    return VMAFX_OK;
}

VmafxStatus request_feature(Requests *requests, const char *text, VmafxError *error)
{
    if (requests->feature_count == MAX_REQUESTS)
        return usage_error(error, "at most %d features fit one run", MAX_REQUESTS);
    return parse_feature(&requests->features[requests->feature_count++], text, error);
}

#define DECIBELS "enable_db=true:clip_db=true"

VmafxStatus request_aom_ctc(Requests *requests, const char *version, VmafxError *error)
{
    static const char *const features[] = {
        "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5",
        "ciede",
        ("float_ssim=" DECIBELS),
        ("float_ms_ssim=" DECIBELS),
        "psnr_hvs",
    };
    if (version[0] != 'v' || version[1] < '1' || version[1] > '7' || strcmp(version + 2, ".0") != 0)
        return usage_error(error, "--aom_ctc takes v1.0 to v7.0, not \"%s\"", version);
    TRY(request_model(requests, "version=vmaf_v0.6.1:name=vmaf", error));
    TRY(request_model(requests, "version=vmaf_v0.6.1neg:name=vmaf_neg", error));
    for (size_t i = 0; i < COUNT(features); i++)
        TRY(request_feature(requests, features[i], error));
    if (version[1] >= '3')
        TRY(request_feature(requests, "cambi", error));
    for (size_t i = 0; version[1] == '7' && i < requests->feature_count; i++) {
        if (!strcmp(requests->features[i].text, "float_ssim"))
            return parse_feature(&requests->features[i], "float_ssim=scale=1:" DECIBELS, error);
    }
    return VMAFX_OK;
}

VmafxStatus request_nflx_ctc(Requests *requests, const char *version, VmafxError *error)
{
    if (strcmp(version, "v1.0") != 0)
        return usage_error(error, "--nflx_ctc takes v1.0, not \"%s\"", version);
    TRY(request_model(requests, "version=vmaf_4k_v0.6.1:name=vmaf", error));
    TRY(request_model(requests, "version=vmaf_4k_v0.6.1neg:name=vmaf_neg", error));
    TRY(request_feature(requests, "psnr=enable_chroma=true:enable_apsnr=true", error));
    TRY(request_feature(requests, "float_ssim=" DECIBELS, error));
    return request_feature(requests, "cambi", error);
}

void free_requests(Requests *requests)
{
    for (size_t i = 0; i < requests->model_count; i++)
        free(requests->models[i].text);
    for (size_t i = 0; i < requests->feature_count; i++)
        free(requests->features[i].text);
}
