/* Which back end runs, and how it dispatches. */
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/lane/gpu_state.h"
#include "gpu/backends.h"
#include "twin/twin.h"

/* "auto" weighs a GPU's start against a rough cost of one metric on one core. */
#define START_SECONDS 0.5
#define SECONDS_PER_PIXEL 1.5e-9

static Dispatch dispatch_named(const char *text, size_t length)
{
    if (length == strlen("direct") && memcmp(text, "direct", length) == 0)
        return DISPATCH_DIRECT;
    return length == strlen("graph") && memcmp(text, "graph", length) == 0 ? DISPATCH_GRAPH
                                                                           : DISPATCH_DEFAULT;
}

/* Checks the whole setting, and finds what it says of `metric`, which may be NULL. */
static VmafxStatus parse_dispatch(const char *variable, const char *setting, const Metric *metric,
                                  Dispatch *result, VmafxError *error)
{
    *result = setting ? dispatch_named(setting, strlen(setting)) : DISPATCH_DEFAULT;
    for (const char *item = *result ? NULL : setting; item;) {
        const size_t length = strcspn(item, ","), name_length = strcspn(item, ":,");
        char name[64];
        vx_format(name, sizeof name, "%.*s", (int)name_length, item);
        const Dispatch mode = name_length < length
                                  ? dispatch_named(item + name_length + 1, length - name_length - 1)
                                  : DISPATCH_DEFAULT;
        if (!mode) {
            return vx_fail(
                error, VMAFX_ERROR_OPTION,
                "%s must be direct, graph, or a list such as adm:graph,vif:direct; not '%s'",
                variable, setting);
        }
        Nearest nearest = {.typed = name};
        for (const Metric *const *known = vx_metrics; *known; known++)
            vx_nearest_offer(&nearest, (*known)->name);
        if (nearest.distance) {
            return vx_fail(error, VMAFX_ERROR_NAME,
                           "%s names the unknown metric '%s'; did you mean '%s'?", variable, name,
                           nearest.name);
        }
        if (vx_metric_named(name) == metric)
            *result = mode;
        item = item[length] ? item + length + 1 : NULL;
    }
    return VMAFX_OK;
}

/* A bad variable is an error whichever back end runs. */
static VmafxStatus choose_dispatch(const Environment *environment, const char *backend,
                                   const Metric *metric, Dispatch *result, VmafxError *error)
{
    const char *const settings[][3] = {{"cuda", "VMAF_CUDA_DISPATCH", environment->cuda_dispatch},
                                       {"hip", "VMAF_HIP_DISPATCH", environment->hip_dispatch},
                                       {"sycl", "VMAF_SYCL_DISPATCH", environment->sycl_dispatch}};
    for (size_t i = 0; i < VX_COUNT(settings); i++) {
        Dispatch dispatch;
        VX_TRY(parse_dispatch(settings[i][1], settings[i][2], metric, &dispatch, error));
        if (strcmp(backend, settings[i][0]) == 0)
            *result = dispatch;
    }
    return VMAFX_OK;
}

static bool is_listed(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length) {
        if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length]))
            return true;
    }
    return false;
}

static bool repays_start(const Plan *plan, const VmafxConfig *config, uint64_t frame_count)
{
    int jobs = 0;
    for (int i = 0; i < plan->job_count; i++)
        jobs += plan->jobs[i].pass.metric->plan_gpu != NULL;
    const double pixels = (double)plan->format.width[0] * plan->format.height[0] * plan->inputs *
                          (double)frame_count / config->subsample;
    const unsigned cores = VX_CLAMP(config->threads, 1, vmafx_core_count());
    return pixels * jobs * SECONDS_PER_PIXEL / cores > START_SECONDS;
}

static bool wants_rust(const Plan *plan, const VmafxConfig *config)
{
    for (int i = 0; i < plan->job_count; i++) {
        const Instance *instance = plan->jobs[i].instances[0];
        if (instance->rust && !vx_only_in_rust(instance->metric))
            return true;
    }
    return strcmp(config->feature_impl, "rust") == 0;
}

typedef struct Wish {
    Plan *plan;
    const VmafxConfig *config;
    const Environment *environment;
    uint64_t frame_count;
    Warnings *warnings;
    bool automatic;
} Wish;

static VmafxStatus prepare(GpuLane *lane, const Wish *wish, VmafxError *error)
{
    const Plan *plan = lane->plan;
    Dispatch *dispatch = vx_arena_alloc(&lane->arena, plan->job_count * sizeof *dispatch);
    if (!dispatch)
        return vx_out_of_memory(error);
    const bool lacks_graphs = lane->gpu.facts.lacks_graphs;
    for (int i = 0; i < plan->job_count; i++) {
        VX_TRY(choose_dispatch(wish->environment, lane->backend, plan->jobs[i].pass.metric,
                               &dispatch[i], error));
        if (dispatch[i] == DISPATCH_GRAPH && lacks_graphs) {
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "%s cannot replay graphs correctly; use direct dispatch",
                           lane->gpu.facts.name);
        }
        if (dispatch[i] == DISPATCH_DEFAULT)
            dispatch[i] = lacks_graphs ? DISPATCH_DIRECT : DISPATCH_GRAPH;
    }
    return vx_gpu_lane_prepare(lane, dispatch, wish->config->threads, wish->frame_count, error);
}

static void take_jobs(GpuLane *lane, const Wish *wish)
{
    for (int i = 0; i < wish->plan->job_count; i++) {
        Job *job = &wish->plan->jobs[i];
        if (!job->pass.metric->plan_gpu) {
            vx_warn(wish->warnings, VX_WHOLE_RUN, "no_kernels",
                    "%s has no GPU kernels%s and runs on the CPU", job->pass.metric->name,
                    job->instances[0]->rust ? " in Rust" : "");
            continue;
        }
        job->backend = lane->backend;
        job->dispatch = lane->slots[0].programs[i].graph ? "graph" : "direct";
        lane->jobs_taken++;
    }
}

static VmafxStatus try_backend(GpuLane **result, const char *backend, const Wish *wish,
                               VmafxError *error)
{
    GpuLane *lane = vx_alloc(sizeof *lane);
    if (!lane)
        return vx_out_of_memory(error);
    lane->backend = backend;
    lane->plan = wish->plan;
    lane->check_range = !wish->config->lenient && wish->plan->format.depth % 8;
    const GpuRequest request = {wish->config->device, wish->config->device_context,
                                wish->automatic};
    VmafxStatus status = vx_gpu_start(&lane->gpu, backend, request, error);
    if (status == VMAFX_OK)
        status = prepare(lane, wish, error);
    if (status == VMAFX_OK) {
        take_jobs(lane, wish);
        *result = lane;
        return VMAFX_OK;
    }
    vx_prefix_error(error, "back end %s", backend);
    /* Having no GPU is ordinary; having one that fails is worth knowing. */
    if (wish->automatic && lane->gpu.facts.name[0] && !lane->gpu.facts.is_cpu)
        vx_warn(wish->warnings, VX_WHOLE_RUN, "gpu_unusable", "%s", error->message);
    vx_gpu_lane_close(lane);
    return status;
}

VmafxStatus vx_gpu_lane_open(GpuLane **lane, Plan *plan, const VmafxConfig *config,
                             const Environment *environment, uint64_t frame_count,
                             Warnings *warnings, VmafxError *error)
{
    *lane = NULL;
    VX_TRY(choose_dispatch(environment, "cpu", NULL, &(Dispatch){0}, error));
    if (strcmp(config->backend, "cpu") == 0)
        return VMAFX_OK;
    const Wish wish = {plan,        config,   environment,
                       frame_count, warnings, strcmp(config->backend, "auto") == 0};
    if (!wish.automatic)
        return try_backend(lane, config->backend, &wish, error);
    /* Only a named back end can know what kind of context it is lent. */
    if (config->cpu_mask || wants_rust(plan, config) || config->device_context ||
        !repays_start(plan, config, frame_count))
        return VMAFX_OK;
    for (const char *const *name = vx_gpu_backends; *name && !*lane; name++) {
        if (!is_listed(config->excluded_backends, *name))
            try_backend(lane, *name, &wish, &(VmafxError){0});
    }
    return VMAFX_OK;
}

const char *vx_gpu_lane_backend(const GpuLane *lane)
{
    return lane && lane->jobs_taken ? lane->backend : "cpu";
}

const char *vx_gpu_lane_device(const GpuLane *lane)
{
    return lane && lane->jobs_taken ? lane->gpu.facts.name : NULL;
}

static json_t *describe(const char *name, bool compiled, const char *device, const char *reason)
{
    return json_pack("{s:s,s:b,s:b,s:o?,s:o?}", "name", name, "compiled", compiled, "usable",
                     !reason, "device", *device ? vx_json_string(device) : NULL, "reason",
                     reason ? vx_json_string(reason) : NULL);
}

json_t *vx_backends_describe(void)
{
    json_t *list =
        vx_json_append(json_array(), describe("cpu", true, vx_isa_name(vx_best_isa(0)), NULL));
    for (const char *const *name = vx_gpu_backends; *name; name++) {
        Gpu gpu = {0};
        VmafxError error;
        const bool usable = vx_gpu_start(&gpu, *name, (GpuRequest){0}, &error) == VMAFX_OK;
        list = vx_json_append(list, describe(*name, vx_gpu_backend_built(*name), gpu.facts.name,
                                             usable ? NULL : error.message));
        vx_gpu_close(&gpu);
    }
    return json_pack("{s:o}", "backends", list);
}
