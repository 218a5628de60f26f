#include "engine/lane/devices.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/lane/gpu_survey.h"
#include "gpu/backends.h"
#include "gpu/cuda/cuda.h"
#include "os/devices.h"
#include "twin/twin.h"

/* "auto" weighs a GPU's start against the work that it saves the cores. */
#define START_SECONDS 0.5
#define COMPILE_SECONDS 1.0 /* for each kernel that is not in a cache */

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

static bool repays_start(const Plan *plan, const DeviceWish *wish, double start_seconds)
{
    const VmafxConfig *config = wish->config;
    const double saved =
        vx_plan_frame_seconds(plan, true) / config->subsample + wish->decoding_seconds;
    const unsigned cores = VX_CLAMP(config->threads, 1, vmafx_core_count());
    return wish->insists || saved * (double)wish->frame_count / cores > start_seconds;
}

static bool wants_rust(const Plan *plan, const VmafxConfig *config)
{
    for (int i = 0; i < plan->measurement_count; i++) {
        const Instance *instance = plan->measurements[i].instances[0];
        if (instance->rust && !vx_only_in_rust(instance->metric))
            return true;
    }
    return strcmp(config->feature_impl, "rust") == 0;
}

typedef struct DeviceList {
    unsigned numbers[VX_MAX_DEVICES];
    unsigned count;
    bool all;
} DeviceList;

static VmafxStatus parse_devices(const VmafxConfig *config, DeviceList *list, VmafxError *error)
{
    const char *text = config->devices;
    *list = (DeviceList){{text ? 0 : config->device}, 1, .all = text && !strcmp(text, "all")};
    if (!text || list->all)
        return VMAFX_OK;
    list->count = 0;
    for (char *end; *text >= '0' && *text <= '9' && list->count < VX_MAX_DEVICES; text = end + 1) {
        const unsigned long number = strtoul(text, &end, 10);
        list->numbers[list->count++] = (unsigned)VX_MIN(number, INT32_MAX);
        if (!*end)
            return VMAFX_OK;
        if (*end != ',')
            break;
    }
    return vx_fail(error, VMAFX_ERROR_USAGE,
                   "the devices must be \"all\", or up to %d numbers such as 0,1; not '%s'",
                   VX_MAX_DEVICES, config->devices);
}

/* Whoever rules out a vendor's own back end does not want its cards used through another. */
static unsigned excluded_vendors(const VmafxConfig *config)
{
    const char *list = config->excluded_backends;
    return (unsigned)is_listed(list, "cuda") << VENDOR_NVIDIA |
           (unsigned)is_listed(list, "hip") << VENDOR_AMD |
           (unsigned)is_listed(list, "sycl") << VENDOR_INTEL;
}

static VmafxStatus start_devices(Devices *devices, DeviceList list, const VmafxConfig *config,
                                 VmafxError *error)
{
    if (config->device_context && list.count > 1)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a borrowed context serves only one device");
    while (devices->count < list.count) {
        const unsigned place = devices->count++;
        const GpuRequest request = {list.all ? place : list.numbers[place], config->device_context,
                                    devices->automatic, excluded_vendors(config)};
        VX_TRY(vx_gpu_start(&devices->gpus[place], devices->backend, request, error));
        if (list.all && !config->device_context)
            list.count = VX_MIN(devices->gpus[0].facts.device_count, VX_MAX_DEVICES);
    }
    return VMAFX_OK;
}

static VmafxStatus begin_trust(Devices *devices, Warnings *warnings, VmafxError *error)
{
    devices->trusts = vx_alloc(devices->count * sizeof(Trust));
    if (!devices->trusts)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < devices->count; i++) {
        const GpuFacts *facts = &devices->gpus[i].facts;
        devices->trusts[i] = (Trust){devices->backend,
                                     facts->name,
                                     warnings,
                                     devices->automatic,
                                     facts->is_trusted ? CHECK_NONE : CHECK_SOME,
                                     .lock = VX_MUTEX};
    }
    return VMAFX_OK;
}

bool vx_devices_are_lost(const Devices *devices)
{
    bool lost = devices->count > 0;
    for (unsigned i = 0; i < devices->count; i++)
        lost &= vx_trust_is_lost(&devices->trusts[i]);
    return lost;
}

static bool takes_graphs(const Devices *devices)
{
    for (unsigned i = 0; i < devices->count; i++) {
        if (devices->gpus[i].facts.lacks_graphs || devices->gpus[i].facts.avoids_graphs)
            return false;
    }
    return true;
}

static VmafxStatus require_graphs(Devices *devices, VmafxError *error)
{
    for (Gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
        if (gpu->facts.avoids_graphs)
            VX_TRY(vx_gpu_test_graphs(gpu, error));
        if (gpu->facts.lacks_graphs)
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "%s cannot replay graphs correctly; use direct dispatch",
                           gpu->facts.name);
    }
    return VMAFX_OK;
}

static VmafxStatus ask_dispatch(Devices *devices, const Plan *plan, const Environment *environment,
                                VmafxError *error)
{
    devices->asked = vx_alloc((size_t)plan->measurement_count * sizeof *devices->asked);
    if (!devices->asked)
        return vx_out_of_memory(error);
    bool graphs = false;
    for (int i = 0; i < plan->measurement_count; i++) {
        VX_TRY(choose_dispatch(environment, devices->backend, plan->measurements[i].pass.metric,
                               &devices->asked[i], error));
        graphs |= devices->asked[i] == DISPATCH_GRAPH;
    }
    return graphs ? require_graphs(devices, error) : VMAFX_OK;
}

/* Leaves what does not fit the devices to the CPU, and counts the kernels to be compiled. */
static int survey(Devices *devices, const Plan *plan)
{
    if (!devices->gpus[0].driver->price && !devices->gpus[0].facts.compiles_at_start)
        return 0;
    GpuSurvey kernels = {0};
    for (int i = 0; i < plan->measurement_count; i++) {
        const int before = kernels.count;
        for (Gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
            vx_survey_measurement(&plan->measurements[i], gpu, &kernels);
            if (vx_survey_count(&kernels, before, gpu, PRICE_TOO_LARGE))
                devices->asked[i] = DISPATCH_NONE;
        }
        if (devices->asked[i] == DISPATCH_NONE)
            kernels.count = before;
    }
    vx_survey_pictures(plan, devices->gpus, &kernels);
    return vx_survey_count(&kernels, 0, devices->gpus, PRICE_COMPILE);
}

static void dispatch_by_default(const Devices *devices, Plan *plan, Dispatch usual)
{
    for (int i = 0; i < plan->measurement_count; i++) {
        Measurement *measurement = &plan->measurements[i];
        if (!measurement->pass.metric->plan_gpu || devices->asked[i] == DISPATCH_NONE)
            continue;
        const Dispatch dispatch = devices->asked[i] ? devices->asked[i] : usual;
        measurement->backend = devices->backend;
        measurement->dispatch =
            dispatch == DISPATCH_GRAPH && measurement->pass.measure ? "graph" : "direct";
    }
}

void vx_devices_avoid_graphs(const Devices *devices, Plan *plan)
{
    if (devices->count)
        dispatch_by_default(devices, plan, DISPATCH_DIRECT);
}

static void take_measurements(Devices *devices, Plan *plan, Warnings *warnings)
{
    dispatch_by_default(devices, plan, takes_graphs(devices) ? DISPATCH_GRAPH : DISPATCH_DIRECT);
    for (int i = 0; i < plan->measurement_count; i++) {
        const Measurement *measurement = &plan->measurements[i];
        devices->measurements_taken += measurement->dispatch != NULL;
        if (devices->asked[i] == DISPATCH_NONE)
            vx_warn(warnings, VX_WHOLE_RUN, "no_kernels",
                    "%s needs more local memory or threads than %s has, and runs on the CPU",
                    measurement->pass.metric->name, devices->gpus[0].facts.name);
        else if (!measurement->dispatch)
            vx_warn(warnings, VX_WHOLE_RUN, "no_kernels",
                    "%s has no GPU kernels%s and runs on the CPU", measurement->pass.metric->name,
                    measurement->instances[0]->rust ? " in Rust" : "");
    }
}

static void take_if_repaid(Devices *devices, Plan *plan, const DeviceWish *wish)
{
    const int cold = survey(devices, plan);
    if (devices->automatic && !repays_start(plan, wish, START_SECONDS + cold * COMPILE_SECONDS)) {
        vx_devices_close(devices, NULL);
        return;
    }
    if (cold && devices->gpus[0].driver->price)
        vx_note(wish->warnings, VX_WHOLE_RUN, "compiling",
                "the driver of %s compiles %d kernel%s first, which later runs find in the cache",
                devices->gpus[0].facts.name, cold, cold > 1 ? "s" : "");
    take_measurements(devices, plan, wish->warnings);
}

static VmafxStatus try_backend(Devices *devices, const char *backend, DeviceList list, Plan *plan,
                               const DeviceWish *wish, VmafxError *error)
{
    *devices = (Devices){.backend = backend, .automatic = !strcmp(wish->config->backend, "auto")};
    VmafxStatus status = start_devices(devices, list, wish->config, error);
    if (status == VMAFX_OK)
        status = begin_trust(devices, wish->warnings, error);
    if (status == VMAFX_OK)
        status = ask_dispatch(devices, plan, wish->environment, error);
    if (status == VMAFX_OK) {
        take_if_repaid(devices, plan, wish);
        return VMAFX_OK;
    }
    vx_prefix_error(error, "back end %s", backend);
    /* Having no GPU is ordinary; having one that fails is worth knowing. */
    const GpuFacts *facts = &devices->gpus[0].facts;
    if (devices->automatic && (facts->is_unusable || (facts->name[0] && !facts->is_cpu)))
        vx_warn(wish->warnings, VX_WHOLE_RUN, "gpu_unusable", "%s", error->message);
    vx_devices_close(devices, NULL);
    return status;
}

VmafxStatus vx_devices_open(Devices *devices, Plan *plan, const DeviceWish *wish, VmafxError *error)
{
    const VmafxConfig *config = wish->config;
    DeviceList list;
    VX_TRY(parse_devices(config, &list, error));
    VX_TRY(choose_dispatch(wish->environment, "cpu", NULL, &(Dispatch){0}, error));
    if (strcmp(config->backend, "cpu") == 0)
        return VMAFX_OK;
    if (strcmp(config->backend, "auto") != 0)
        return try_backend(devices, config->backend, list, plan, wish, error);
    /* Only a named back end can know what kind of context it is lent. */
    if (config->cpu_mask || wants_rust(plan, config) || config->device_context ||
        !repays_start(plan, wish, START_SECONDS))
        return VMAFX_OK;
    for (const char *const *name = vx_gpu_backends; *name && !devices->count; name++) {
        if (!is_listed(config->excluded_backends, *name))
            try_backend(devices, *name, list, plan, wish, &(VmafxError){0});
    }
    return VMAFX_OK;
}

static void *open_cuda(void *argument)
{
    WarmUp *warm_up = argument;
    (void)vx_gpu_open(&warm_up->gpu, &vx_cuda_driver, warm_up->request, NULL);
    return NULL;
}

void vx_warm_up(WarmUp *warm_up, const VmafxConfig *config, bool is_long)
{
    const bool open_choice = !strcmp(config->backend, "auto") && !config->cpu_mask &&
                             !is_listed(config->excluded_backends, "cuda");
    DeviceList list;
    if (warm_up->running || !config->threads || config->device_context || !vx_cuda_images ||
        !((open_choice && is_long) || !strcmp(config->backend, "cuda")) ||
        parse_devices(config, &list, NULL) != VMAFX_OK)
        return;
    warm_up->request.index = list.numbers[0];
    warm_up->running = !vx_thread_start(&warm_up->thread, open_cuda, warm_up);
}

void vx_end_warm_up(WarmUp *warm_up)
{
    if (warm_up->running)
        vx_thread_join(warm_up->thread);
    vx_gpu_close(&warm_up->gpu);
    warm_up->running = false;
}

void vx_devices_close(Devices *devices, Plan *plan)
{
    for (int i = 0; plan && i < plan->measurement_count; i++) {
        plan->measurements[i].backend = "cpu";
        plan->measurements[i].dispatch = NULL;
    }
    for (unsigned i = 0; i < devices->count; i++)
        vx_gpu_close(&devices->gpus[i]);
    for (unsigned i = 0; devices->trusts && i < devices->count; i++)
        vx_mutex_free(&devices->trusts[i].lock);
    vx_free(devices->trusts);
    vx_free(devices->asked);
    *devices = (Devices){0};
}

const char *vx_devices_backend(const Devices *devices)
{
    return devices->measurements_taken ? devices->backend : "cpu";
}

const char *vx_devices_name(const Devices *devices)
{
    return devices->measurements_taken ? devices->gpus[0].facts.name : NULL;
}

VmafxStatus vx_devices_import(Devices *devices, GpuImport import, void **device_pointer,
                              VmafxError *error)
{
    if ((unsigned)import.type > VMAFX_HANDLE_WIN32)
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown kind of handle %d", (int)import.type);
    if ((import.type == VMAFX_HANDLE_WIN32) != VX_SHARES_HANDLES)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       VX_SHARES_HANDLES
                           ? "a dma-buf or a descriptor is Linux's: export the memory as a Win32 "
                             "handle, and use VMAFX_HANDLE_WIN32"
                           : "a Win32 handle is Windows': export the memory as a descriptor");
    if (!devices->count)
        return vx_fail(error, VMAFX_ERROR_BACKEND, "the CPU back end cannot import device memory");
    void *object;
    VX_TRY(vx_gpu_final_status(
        GPU_CALL(devices->gpus, import, import, &object, device_pointer, error), error));
    return vx_gpu_adopt(devices->gpus, GPU_IMPORTED, object, error);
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
