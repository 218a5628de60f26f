/* A model's life: loading, overloads and copies. */
#include "model/model.h"

#include <stdatomic.h>
#include <string.h>

#include "base/sha256.h"
#include "model/built_in.h"
#include "model/file.h"
#include "model/regression.h"

typedef struct ModelData {
    atomic_uint owners;
    Arena arena;
} ModelData;

static VmafxStatus load_file(VmafxModel *model, const VmafxModelConfig *config, VmafxError *error)
{
    const char *extension = strrchr(config->path, '.');
    if (extension && strcmp(extension, ".pkl") == 0)
        return vx_bad_model(error, ".pkl models are not read; use the model's .json file");
    FileBytes bytes;
    VmafxStatus status = vx_model_file_read(config->path, &bytes, error);
    if (status == VMAFX_OK)
        status = vx_model_read(model, bytes.data, bytes.size, config, &model->data->arena, error);
    if (status == VMAFX_OK)
        vx_sha256(bytes.data, bytes.size, model->sha256);
    vx_free(bytes.data);
    return status;
}

static VmafxStatus load(VmafxModel *model, const VmafxModelConfig *config, VmafxError *error)
{
    model->data = vx_alloc(sizeof *model->data);
    if (!model->data)
        return vx_out_of_memory(error);
    atomic_init(&model->data->owners, 1);
    Arena *arena = &model->data->arena;

    const char *version = config->version || config->path ? config->version : VX_DEFAULT_MODEL;
    model->choice = config->version || config->path ? MODEL_NAMED : MODEL_DEFAULT;
    if (version && strcmp(version, "v1") == 0) {
        model->choice = MODEL_ANY_V1;
        version = VX_V1_MODELS "3d0h";
    }
    model->disable_clip = config->disable_clip;
    model->enable_transform = config->enable_transform;
    model->built_in = version != NULL;
    model->name = vx_arena_string(arena, config->name ? config->name : "vmaf");
    model->source = vx_arena_string(arena, version ? version : config->path);
    if (!model->name || !model->source)
        return vx_out_of_memory(error);

    VmafxStatus status;
    if (version) {
        const EmbeddedModel *embedded;
        VX_TRY(vx_built_in_find(&embedded, version, error));
        memcpy(model->sha256, embedded->sha256, sizeof model->sha256);
        status = vx_model_read(model, embedded->text, embedded->size, config, arena, error);
    } else {
        status = load_file(model, config, error);
    }
    if (status != VMAFX_OK)
        vx_prefix_error(error, "model '%.600s'", model->source);
    model->known_as = vx_built_in_identify(model->sha256, &model->display_height);
    return status;
}

/* Gives the caller a model that was built without failure, and destroys any other. */
static VmafxStatus hand_over(VmafxModel **result, VmafxModel *model, VmafxStatus status)
{
    if (status == VMAFX_OK)
        *result = model;
    else
        vmafx_model_destroy(model);
    return status;
}

VmafxStatus vmafx_model_load(VmafxModel **model, const VmafxModelConfig *config, VmafxError *error)
{
    if (!model)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    *model = NULL;
    VmafxModelConfig ours;
    VX_TRY(vx_take_struct(&ours, sizeof ours, config, error));
    VmafxModel *loaded = vx_alloc(sizeof *loaded);
    if (!loaded)
        return vx_out_of_memory(error);
    return hand_over(model, loaded, load(loaded, &ours, error));
}

VmafxStatus vmafx_model_set_option(VmafxModel *model, const char *extractor, const char *option,
                                   const char *value, VmafxError *error)
{
    if (!model || !extractor || !option || !value)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    const size_t sizes[] = {strlen(extractor) + 1, strlen(option) + 1, strlen(value) + 1};
    char *block = vx_alloc(sizes[0] + sizes[1] + sizes[2]);
    if (!block || !vx_reserve(&model->overloads, &model->overload_capacity, model->overload_count,
                              sizeof *model->overloads)) {
        vx_free(block);
        return vx_out_of_memory(error);
    }
    const ModelOverload overload = {memcpy(block, extractor, sizes[0]),
                                    {memcpy(block + sizes[0], option, sizes[1]),
                                     memcpy(block + sizes[0] + sizes[1], value, sizes[2])}};

    /* A replaced value is dropped, so that it cannot be refused later. */
    size_t at = 0;
    while (at < model->overload_count && (strcmp(model->overloads[at].extractor, extractor) != 0 ||
                                          strcmp(model->overloads[at].option.name, option) != 0))
        at++;
    if (at < model->overload_count)
        vx_free(model->overloads[at].extractor);
    else
        model->overload_count++;
    model->overloads[at] = overload;
    return VMAFX_OK;
}

VmafxStatus vx_model_copy_options(VmafxModel *to, const VmafxModel *from, VmafxError *error)
{
    for (size_t i = 0; i < from->overload_count; i++) {
        const ModelOverload *overload = &from->overloads[i];
        VX_TRY(vmafx_model_set_option(to, overload->extractor, overload->option.name,
                                      overload->option.value, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_model_copy(VmafxModel **copy, const VmafxModel *model, VmafxError *error)
{
    *copy = NULL;
    VmafxModel *twin = vx_alloc(sizeof *twin);
    if (!twin)
        return vx_out_of_memory(error);
    *twin = *model;
    twin->overloads = NULL;
    twin->overload_count = twin->overload_capacity = 0;
    atomic_fetch_add(&model->data->owners, 1);
    return hand_over(copy, twin, vx_model_copy_options(twin, model, error));
}

unsigned vmafx_model_member_count(const VmafxModel *model)
{
    return model ? (unsigned)model->entry_count - 1 : 0;
}

void vmafx_model_destroy(VmafxModel *model)
{
    if (!model)
        return;
    if (model->data && atomic_fetch_sub(&model->data->owners, 1) == 1) {
        vx_arena_free(&model->data->arena);
        vx_free(model->data);
    }
    for (size_t i = 0; i < model->overload_count; i++)
        vx_free(model->overloads[i].extractor);
    vx_free(model->overloads);
    vx_free(model);
}
