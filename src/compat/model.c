#include <stdlib.h>
#include <string.h>

#include "compat.h"

typedef struct ModelOrigin {
    const char *version;
    const char *path;
} ModelOrigin;

static int fill(VmafModel *model, const VmafModelConfig *config, ModelOrigin source,
                bool collection)
{
    if (!model)
        return -ENOMEM;
    /* This interface predicts with the model as it was loaded, so no choice can be left open. */
    if (!config || (!source.version && !source.path) ||
        (source.version && !strcmp(source.version, "v1")))
        return -EINVAL;
    model->name = strdup(config->name ? config->name : "vmaf");
    if (!model->name)
        return -ENOMEM;
    const VmafxModelConfig native_config = VMAFX_INIT(
        VmafxModelConfig, .version = source.version, .path = source.path, .name = model->name,
        .disable_clip = config->flags & VMAF_MODEL_FLAG_DISABLE_CLIP,
        .enable_transform = config->flags & VMAF_MODEL_FLAG_ENABLE_TRANSFORM);
    VmafxError error;
    const VmafxStatus status = vmafx_model_load(&model->native, &native_config, &error);
    if (status != VMAFX_OK)
        return vx_compat_result(NULL, status, &error);
    if ((vmafx_model_member_count(model->native) > 0) == collection)
        return 0;

    /* Only a warning: programs try one kind and then the other. */
    vx_compat_log(
        NULL, VMAF_LOG_LEVEL_WARNING, "'%s' is %s", source.version ? source.version : source.path,
        collection ? "a single model, not a collection" : "a collection, not a single model");
    return -EINVAL;
}

static void empty(VmafModel *model)
{
    vmafx_model_destroy(model->native);
    free(model->name);
}

void vmaf_model_destroy(VmafModel *model)
{
    if (model)
        empty(model);
    free(model);
}

void vmaf_model_collection_destroy(VmafModelCollection *collection)
{
    if (collection)
        empty(&collection->members);
    free(collection);
}

static int load(VmafModel **model, const VmafModelConfig *config, ModelOrigin source,
                bool collection)
{
    if (!model)
        return -EINVAL;
    *model = calloc(1, sizeof **model);
    const int result = fill(*model, config, source, collection);
    if (result != 0) {
        vmaf_model_destroy(*model);
        *model = NULL;
    }
    return result;
}

static int load_collection(VmafModel **model, VmafModelCollection **collection,
                           const VmafModelConfig *config, ModelOrigin source)
{
    if (!collection)
        return -EINVAL;
    *collection = NULL;
    int result = load(model, config, source, true);
    if (result != 0)
        return result;
    *collection = calloc(1, sizeof **collection);
    result = fill(*collection ? &(*collection)->members : NULL, config, source, true);
    if (result != 0) {
        vmaf_model_destroy(*model);
        vmaf_model_collection_destroy(*collection);
        *model = NULL;
        *collection = NULL;
    }
    return result;
}

int vmaf_model_load(VmafModel **model, VmafModelConfig *config, const char *version)
{
    return load(model, config, (ModelOrigin){.version = version}, false);
}

int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *config, const char *path)
{
    return load(model, config, (ModelOrigin){.path = path}, false);
}

int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *config, const char *version)
{
    return load_collection(model, collection, config, (ModelOrigin){.version = version});
}

int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *config, const char *path)
{
    return load_collection(model, collection, config, (ModelOrigin){.path = path});
}

static int overload(VmafModel *model, const char *extractor, const VmafFeatureDictionary *options)
{
    VmafxError error;
    VmafxStatus status = VMAFX_OK;
    for (size_t i = 0; i < options->count && status == VMAFX_OK; i++)
        status = vmafx_model_set_option(model->native, extractor, options->options[i].name,
                                        options->options[i].value, &error);
    return vx_compat_result(NULL, status, &error);
}

int vmaf_model_feature_overload(VmafModel *model, const char *extractor,
                                VmafFeatureDictionary *options)
{
    if (!model || !extractor || !options)
        return -EINVAL;
    const int result = overload(model, extractor, options);
    vmaf_feature_dictionary_free(&options);
    return result;
}

int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *extractor, VmafFeatureDictionary *options)
{
    if (!model || !collection || !*collection || !extractor || !options)
        return -EINVAL;
    const int members = overload(&(*collection)->members, extractor, options);
    const int main_model = vmaf_model_feature_overload(model, extractor, options);
    return members != 0 ? members : main_model;
}
