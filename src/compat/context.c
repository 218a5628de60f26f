/* Contexts, and what is registered with them. */
#include <stdlib.h>

#include "conversion.h"

const char *vmaf_version(void)
{
    return vmafx_version();
}

static void log_warning(void *user, int input, const char *code, const char *message)
{
    (void)input;
    (void)code;
    vx_compat_log(user, VMAF_LOG_LEVEL_WARNING, "%s", message);
}

static void log_note(void *user, int input, const char *code, const char *message)
{
    (void)input;
    (void)code;
    vx_compat_log(user, VMAF_LOG_LEVEL_INFO, "%s", message);
}

int vx_compat_create_native(VmafContext *context)
{
    const VmafConfiguration *config = &context->config;
    void *device_context = config->gpumask ? NULL : context->cuda.context;
    const char *backend = config->gpumask ? "cpu" : device_context ? "cuda" : NULL;
    const VmafxConfig native_config = VMAFX_INIT(
        VmafxConfig, .threads = config->n_threads, .subsample = config->n_subsample,
        .cpu_mask = config->cpumask, .backend = backend, .device_context = device_context,
        .lenient = true, .on_warning = log_warning, .on_note = log_note, .user = context);
    VmafxContext *native;
    VmafxError error;
    const VmafxStatus status = vmafx_create(&native, &native_config, &error);
    if (status == VMAFX_OK) {
        vmafx_destroy(context->native);
        context->native = native;
    }
    return vx_compat_result(context, status, &error);
}

int vmaf_init(VmafContext **context, VmafConfiguration config)
{
    if (!context)
        return -EINVAL;
    vx_compat_set_default_level(config.log_level);
    *context = calloc(1, sizeof **context);
    if (!*context)
        return -ENOMEM;
    (*context)->config = config;
    vx_store_join(vx_store_shared());
    const int result = vx_compat_create_native(*context);
    if (result != 0) {
        vmaf_close(*context);
        *context = NULL;
    }
    return result;
}

int vmaf_close(VmafContext *context)
{
    if (!context)
        return -EINVAL;
    vmafx_destroy(context->native);
    vx_store_leave(context->pool);
    vx_store_leave(context->cuda_pool);
    vx_store_leave(vx_store_shared());
    vx_driver_close(&context->cuda);
    free(context->indices);
    free(context);
    return 0;
}

/* Nothing is predicted until it is asked for, which decides what the logs hold. */
int vmaf_use_features_from_model(VmafContext *context, VmafModel *model)
{
    if (!context || !model)
        return -EINVAL;
    const int result = vx_compat_check_cuda_model(context, model);
    if (result != 0)
        return result;
    context->in_use = true;
    return vx_compat_add_model(context, model);
}

int vmaf_use_features_from_model_collection(VmafContext *context, VmafModelCollection *collection)
{
    return collection ? vmaf_use_features_from_model(context, &collection->members) : -EINVAL;
}

int vmaf_use_feature(VmafContext *context, const char *extractor, VmafFeatureDictionary *options)
{
    if (!context)
        return -EINVAL;
    if (!extractor)
        return vx_compat_refuse(context, "a feature has no name");
    context->in_use = true;
    VmafxError error;
    const VmafxStatus status =
        vmafx_add_feature(context->native, extractor, options ? options->options : NULL,
                          options ? options->count : 0, &error);
    if (status == VMAFX_OK)
        vmaf_feature_dictionary_free(&options);
    return vx_compat_result(context, status, &error);
}
