/* A context's life: its settings and its requests. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engine/request/suit.h"
#include "engine/state.h"
#include "twin/twin.h"

enum { MOST_THREADS = 1024, MOST_INPUTS = 1 << 16 };

const char *vmafx_version(void)
{
    return VX_VERSION;
}

static VmafxStatus choose_backend(VmafxContext *context, VmafxError *error)
{
    static const char *const names[] = {"auto", "cpu", "cuda", "hip", "sycl", "opencl"};
    VmafxConfig *config = &context->config;
    const char *name = config->backend ? config->backend : context->environment.backend;
    const bool from_environment = !config->backend && name;
    if (!name)
        name = config->default_backend ? config->default_backend : "cpu";
    Nearest nearest = {.typed = name};
    for (size_t i = 0; i < VX_COUNT(names); i++)
        vx_nearest_offer(&nearest, names[i]);
    if (nearest.distance)
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown back end '%s'%s; did you mean '%s'?", name,
                       from_environment ? " in VMAF_FORCE_BACKEND or VMAF_BACKEND" : "",
                       nearest.name);
    config->backend = nearest.name;
    config->default_backend = NULL;
    return VMAFX_OK;
}

static VmafxStatus choose_implementation(VmafxContext *context, VmafxError *error)
{
    VmafxConfig *config = &context->config;
    const char *name =
        config->feature_impl ? config->feature_impl : context->environment.feature_impl;
    const bool rust = context->requests.rust = name && strcmp(name, "rust") == 0;
    if (name && !rust && strcmp(name, "c") != 0)
        return vx_fail(error, VMAFX_ERROR_NAME, "%s must be c or rust, not '%s'",
                       config->feature_impl ? "the feature implementation" : "VMAF_FEATURE_IMPL",
                       name);
    config->feature_impl = rust ? "rust" : "c";
    return rust ? vx_require_twins(error) : VMAFX_OK;
}

static VmafxStatus configure(VmafxContext *context, VmafxError *error)
{
    VmafxConfig *config = &context->config;
    context->warnings.announce = config->on_warning;
    context->warnings.announce_note = config->on_note;
    context->warnings.user = config->user;
    context->requests = (Requests){.lenient = config->lenient, .warnings = &context->warnings};
    config->threads = VX_MIN(config->threads, MOST_THREADS);
    config->subsample = VX_MAX(config->subsample, 1);
    config->excluded_backends = vx_arena_string(
        &context->arena, config->excluded_backends ? config->excluded_backends : "");
    if (!config->excluded_backends || !vx_environment_read(&context->environment, &context->arena))
        return vx_out_of_memory(error);
    if (config->devices && !(config->devices = vx_arena_string(&context->arena, config->devices)))
        return vx_out_of_memory(error);
    context->records = vx_arena_alloc(&context->arena, (1 + config->inputs) * sizeof(Record));
    if (!context->records)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < config->inputs; i++)
        context->books[i].table.subsample = config->subsample;
    VX_TRY(choose_backend(context, error));
    return choose_implementation(context, error);
}

VmafxStatus vmafx_create(VmafxContext **result, const VmafxConfig *given, VmafxError *error)
{
    if (!result)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the context is NULL");
    *result = NULL;
    VmafxConfig config = {.size = sizeof config};
    if (given)
        VX_TRY(vx_take_struct(&config, sizeof config, given, error));
    if (config.inputs > MOST_INPUTS)
        return vx_fail(error, VMAFX_ERROR_USAGE, "%u distorted inputs are too many; the most is %d",
                       config.inputs, MOST_INPUTS);
    config.inputs = VX_MAX(config.inputs, 1);
    VmafxContext *context = vx_alloc(sizeof *context + config.inputs * sizeof(Book));
    if (!context)
        return vx_out_of_memory(error);
    context->config = config;
    context->ledger = (Ledger){.lock = VX_MUTEX, .plan = &context->plan};
    vx_warnings_init(&context->warnings);
    const VmafxStatus status = configure(context, error);
    if (status == VMAFX_OK)
        *result = context;
    else
        vmafx_destroy(context);
    return status;
}

void vmafx_destroy(VmafxContext *context)
{
    if (!context)
        return;
    vx_lane_close(context->lane);
    vx_crew_close(context->crew);
    vx_end_warm_up(&context->warm_up);
    vx_devices_close(&context->devices, NULL);
    vx_plan_free(&context->plan);
    for (unsigned i = 0; i < context->config.inputs; i++)
        vx_book_free(&context->books[i]);
    for (unsigned i = 0; context->records && i <= context->config.inputs; i++) {
        json_decref(context->records[i].ran);
        json_decref(context->records[i].provenance);
        json_decref(context->records[i].restored);
    }
    if (context->kept)
        context->free_kept(context->kept);
    vx_requests_free(&context->suited);
    vx_requests_free(&context->requests);
    vx_warnings_free(&context->warnings);
    vx_mutex_free(&context->ledger.lock);
    vx_arena_free(&context->arena);
    vx_free(context);
}

static VmafxStatus check_open(const VmafxContext *context, const void *request, VmafxError *error)
{
    if (!context || !request)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    if (context->stage != STAGE_REQUESTS)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "models and features must be added before scoring starts");
    return VMAFX_OK;
}

VmafxStatus vmafx_add_model(VmafxContext *context, const VmafxModel *model, unsigned predict,
                            VmafxError *error)
{
    VX_TRY(check_open(context, model, error));
    return vx_request_model(&context->requests, model, predict & VMAFX_PREDICT_ALL, error);
}

VmafxStatus vmafx_add_feature(VmafxContext *context, const char *extractor,
                              const VmafxOption *options, size_t option_count, VmafxError *error)
{
    VX_TRY(check_open(context, options || !option_count ? extractor : NULL, error));
    return vx_request_feature(&context->requests, extractor, options, option_count, error);
}

VmafxStatus vmafx_add_learned_model(VmafxContext *context, const VmafxLearnedConfig *given,
                                    VmafxError *error)
{
    VmafxLearnedConfig config;
    VX_TRY(vx_take_struct(&config, sizeof config, given, error));
    VX_TRY(check_open(context, config.path, error));
    const char *list = context->config.devices;
    const NetworkHost host = {context->environment.onnx_runtime,
                              list ? (unsigned)strtoul(list, NULL, 10) : context->config.device};
    Learned *learned;
    VX_TRY(vx_learned_load(&learned, &config, &host, error));
    return vx_request_learned(&context->requests, learned, error);
}

const VmafxConfig *vx_context_config(const VmafxContext *context)
{
    return &context->config;
}

const Environment *vx_context_environment(const VmafxContext *context)
{
    return &context->environment;
}

Warnings *vx_context_warnings(VmafxContext *context)
{
    return &context->warnings;
}

bool vx_context_reads_own_colours(const VmafxContext *context, const Viewing *viewing)
{
    const Instance *instance = context->requests.instances;
    while (instance && (instance->metric->reads_light || instance->target))
        instance = instance->next;
    return (context->requests.instances && !instance) ||
           vx_common_target(&context->requests, viewing);
}

void vx_context_keep(VmafxContext *context, void *data, void (*free_data)(void *data))
{
    context->kept = data;
    context->free_kept = free_data;
}

const void *vx_context_kept(const VmafxContext *context)
{
    return context->kept;
}
