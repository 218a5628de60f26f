#include "learned/network.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "learned/config.h"
#include "os/library.h"

static VmafxStatus outcome(const Ort *ort, OrtFailure failure, VmafxStatus status,
                           VmafxError *error)
{
    if (!failure)
        return VMAFX_OK;
    vx_set_error(error, status, "ONNX Runtime says: %s", ort->GetErrorMessage(failure));
    ort->ReleaseStatus(failure);
    return status;
}

#define ORT_TRY(call) VX_TRY(outcome(ort, ort->call, VMAFX_ERROR_MODEL, error))

static VmafxStatus load_runtime(Network *network, const char *path, VmafxError *error)
{
    static const char *const usual[] = {VX_ONNX_RUNTIME, "libonnxruntime" VX_MODULE_ENDING,
                                        VX_ONNX_PREFIX "/lib/libonnxruntime" VX_MODULE_ENDING};
    Library *library = path ? vx_library_open(path) : NULL;
    for (size_t i = 0; i < VX_COUNT(usual) && !path && !library; i++)
        library = vx_library_open(usual[i]);
    const OrtEntry *(*entry)(void) = library ? vx_library_find(library, "OrtGetApiBase") : NULL;
    if (!entry)
        return vx_fail(
            error, VMAFX_ERROR_BACKEND,
            "cannot load ONNX Runtime (%s); install it, or name its library in VMAF_ONNX_RUNTIME",
            vx_library_failure());
    network->version = entry()->version();
    void *const *table = entry()->table(ORT_VERSION_NEEDED);
    if (!table)
        return vx_fail(error, VMAFX_ERROR_BACKEND,
                       "ONNX Runtime %s is too old; 1.%d or later is needed", network->version,
                       ORT_VERSION_NEEDED);
#define TAKE(position, result, name, parameters) network->ort.name = table[position];
    ORT_FUNCTIONS(TAKE)
    return VMAFX_OK;
}

enum { ON_CPU, ON_CUDA, ON_TENSORRT, ON_OPENVINO, ON_ROCM, DEVICE_COUNT };
static const char *const devices[DEVICE_COUNT] = {"cpu", "cuda", "tensorrt", "openvino", "rocm"};
static const char *const providers[DEVICE_COUNT] = {
    "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider",
    "OpenVINOExecutionProvider", "ROCMExecutionProvider"};

/* It serves AMD's cards since version 1.23 dropped the ROCm provider. */
static const char migraphx[] = "MIGraphXExecutionProvider";

static VmafxStatus find_device(const char *name, int *device, VmafxError *error)
{
    Nearest nearest = {.typed = name};
    for (*device = 0; *device < DEVICE_COUNT; ++*device) {
        vx_nearest_offer(&nearest, devices[*device]);
        if (nearest.distance == 0)
            return VMAFX_OK;
    }
    return vx_fail(error, VMAFX_ERROR_NAME,
                   "unknown device '%s' for learned models; did you mean '%s'?", name,
                   nearest.name);
}

static VmafxStatus choose_provider(Network *network, int device, VmafxError *error)
{
    const Ort *ort = &network->ort;
    char **names;
    int count;
    ORT_TRY(GetAvailableProviders(&names, &count));
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], providers[device]) == 0)
            network->provider = providers[device];
        else if (device == ON_ROCM && !network->provider && strcmp(names[i], migraphx) == 0)
            network->provider = migraphx;
    }
    ORT_TRY(ReleaseAvailableProviders(names, count));
    if (!network->provider)
        return vx_fail(error, VMAFX_ERROR_BACKEND,
                       "this ONNX Runtime (%s) was built without %s%s%s; install one that has it",
                       network->version, providers[device], device == ON_ROCM ? " or " : "",
                       device == ON_ROCM ? migraphx : "");
    return VMAFX_OK;
}

typedef struct ProviderSettings {
    const char *keys[2];
    const char *values[2];
    size_t count;
} ProviderSettings;

typedef OrtFailure UpdateOptions(OrtObject, const char *const *, const char *const *, size_t);

static OrtFailure append_with(OrtObject options, const ProviderSettings *settings,
                              OrtFailure (*create)(OrtObject *), UpdateOptions *update,
                              OrtFailure (*append)(OrtObject, OrtObject),
                              void (*release)(OrtObject))
{
    OrtObject own = NULL;
    OrtFailure failure = create(&own);
    if (failure)
        return failure;
    failure = update(own, settings->keys, settings->values, settings->count);
    if (!failure)
        failure = append(options, own);
    release(own);
    return failure;
}

/* TF32 keeps 10 bits of a float32's 23. Version 1.17 cannot turn it off. */
static OrtFailure append_provider(const Network *network, OrtObject options, int device)
{
    const Ort *ort = &network->ort;
    char card[16];
    vx_format(card, sizeof card, "%u", network->card);
    const bool has_switch = device == ON_CUDA && strncmp(network->version, "1.17.", 5) != 0;
    const ProviderSettings settings = {{"device_id", "use_tf32"}, {card, "0"}, 1 + has_switch};
    if (network->provider == migraphx)
        return ort->SessionOptionsAppendExecutionProvider(options, "MIGraphX", settings.keys,
                                                          settings.values, settings.count);
    switch (device) {
    case ON_CUDA:
        return append_with(
            options, &settings, ort->CreateCUDAProviderOptions, ort->UpdateCUDAProviderOptions,
            ort->SessionOptionsAppendExecutionProvider_CUDA_V2, ort->ReleaseCUDAProviderOptions);
    case ON_TENSORRT:
        return append_with(options, &settings, ort->CreateTensorRTProviderOptions,
                           ort->UpdateTensorRTProviderOptions,
                           ort->SessionOptionsAppendExecutionProvider_TensorRT_V2,
                           ort->ReleaseTensorRTProviderOptions);
    case ON_ROCM:
        return append_with(
            options, &settings, ort->CreateROCMProviderOptions, ort->UpdateROCMProviderOptions,
            ort->SessionOptionsAppendExecutionProvider_ROCM, ort->ReleaseROCMProviderOptions);
    default:
        return ort->SessionOptionsAppendExecutionProvider_OpenVINO_V2(options, NULL, NULL, 0);
    }
}

static VmafxStatus create_session(Network *network, const VmafxLearnedConfig *config, int device,
                                  OrtObject options, VmafxError *error)
{
    const Ort *ort = &network->ort;
    ORT_TRY(SetSessionLogSeverityLevel(options, ORT_LOG_FATAL));
    ORT_TRY(SetIntraOpNumThreads(options, (int)VX_CLAMP(config->threads, 1, 1024)));
    if (device != ON_CPU) {
        /* Otherwise whatever the provider cannot run would go to the CPU without a word. */
        ORT_TRY(AddSessionConfigEntry(options, "session.disable_cpu_ep_fallback", "1"));
        VX_TRY(outcome(ort, append_provider(network, options, device), VMAFX_ERROR_BACKEND, error));
    }
    void *path = vx_path_for_system(config->path);
    if (!path)
        return vx_out_of_memory(error);
    OrtFailure failure = ort->CreateSession(network->environment, path, options, &network->session);
    free(path);
    return outcome(ort, failure, device == ON_CPU ? VMAFX_ERROR_MODEL : VMAFX_ERROR_BACKEND, error);
}

static VmafxStatus read_shape(const Ort *ort, OrtObject type, const char *name, Shape *shape,
                              VmafxError *error)
{
    OrtObject tensor;
    int element = 0;
    ORT_TRY(CastTypeInfoToTensorInfo(type, &tensor));
    if (tensor)
        ORT_TRY(GetTensorElementType(tensor, &element));
    if (element != ORT_FLOAT32)
        return vx_fail(error, VMAFX_ERROR_MODEL, "'%s' must be a float32 tensor", name);
    ORT_TRY(GetDimensionsCount(tensor, &shape->axes));
    if (shape->axes > MOST_AXES)
        return vx_fail(error, VMAFX_ERROR_MODEL, "'%s' has a shape of %zu axes; the most is %d",
                       name, shape->axes, MOST_AXES);
    ORT_TRY(GetDimensions(tensor, shape->length, shape->axes));
    return VMAFX_OK;
}

static VmafxStatus read_port(Network *network, bool input, size_t index, char **name, Shape *shape,
                             VmafxError *error)
{
    const Ort *ort = &network->ort;
    OrtObject allocator;
    OrtObject type;
    char *theirs;
    ORT_TRY(GetAllocatorWithDefaultOptions(&allocator));
    OrtFailure failure = (input ? ort->SessionGetInputName : ort->SessionGetOutputName)(
        network->session, index, allocator, &theirs);
    VX_TRY(outcome(ort, failure, VMAFX_ERROR_MODEL, error));
    *name = vx_arena_string(&network->arena, theirs);
    ORT_TRY(AllocatorFree(allocator, theirs));
    if (!*name)
        return vx_out_of_memory(error);
    failure = (input ? ort->SessionGetInputTypeInfo
                     : ort->SessionGetOutputTypeInfo)(network->session, index, &type);
    VX_TRY(outcome(ort, failure, VMAFX_ERROR_MODEL, error));
    const VmafxStatus status = read_shape(ort, type, *name, shape, error);
    ort->ReleaseTypeInfo(type);
    return status;
}

typedef struct ShapeText {
    char text[96];
} ShapeText;

static ShapeText shape_text(const Shape *shape)
{
    ShapeText result = {""};
    size_t length = 0;
    for (size_t i = 0; i < shape->axes; i++) {
        char number[24];
        vx_format(number, sizeof number, "%lld", (long long)shape->length[i]);
        length += vx_format(result.text + length, sizeof result.text - length, "%s%s",
                            i ? ", " : "", shape->length[i] < 0 ? "any" : number);
    }
    return result;
}

static VmafxStatus read_ports(Network *network, VmafxError *error)
{
    const Ort *ort = &network->ort;
    size_t outputs;
    ORT_TRY(SessionGetInputCount(network->session, &network->input_count));
    ORT_TRY(SessionGetOutputCount(network->session, &outputs));
    if (!network->input_count || network->input_count > MOST_TENSORS || outputs != 1)
        return vx_fail(error, VMAFX_ERROR_MODEL,
                       "the network has %zu inputs and %zu outputs; it must have 1 or 2, and 1",
                       network->input_count, outputs);
    for (size_t i = 0; i < network->input_count; i++)
        VX_TRY(read_port(network, true, i, &network->input_names[i], &network->input_shapes[i],
                         error));
    Shape shape;
    VX_TRY(read_port(network, false, 0, &network->output_name, &shape, error));
    for (size_t i = 0; i < shape.axes; i++) {
        if (shape.length[i] > 1)
            return vx_fail(error, VMAFX_ERROR_MODEL,
                           "output '%s' has the shape [%s]; it must be one number",
                           network->output_name, shape_text(&shape).text);
    }
    return VMAFX_OK;
}

VmafxStatus vx_network_open(Network *network, const VmafxLearnedConfig *config,
                            const NetworkHost *host, VmafxError *error)
{
    const Ort *ort = &network->ort;
    int device;
    VX_TRY(find_device(config->device ? config->device : "cpu", &device, error));
    network->card = host->card;
    VX_TRY(load_runtime(network, host->runtime, error));
    ORT_TRY(CreateEnv(ORT_LOG_FATAL, "vmafx", &network->environment));
    ORT_TRY(DisableTelemetryEvents(network->environment));
    VX_TRY(choose_provider(network, device, error));
    ORT_TRY(CreateCpuMemoryInfo(0, 0, &network->memory));
    OrtObject options;
    ORT_TRY(CreateSessionOptions(&options));
    const VmafxStatus status = create_session(network, config, device, options, error);
    ort->ReleaseSessionOptions(options);
    return status == VMAFX_OK ? read_ports(network, error) : status;
}

void vx_network_close(Network *network)
{
    if (network->environment) {
        network->ort.ReleaseSession(network->session);
        network->ort.ReleaseMemoryInfo(network->memory);
        network->ort.ReleaseEnv(network->environment);
    }
    vx_arena_free(&network->arena);
}

VmafxStatus vx_network_accepts(const Network *network, const Shape *shape, VmafxError *error)
{
    for (size_t i = 0; i < network->input_count; i++) {
        const Shape *own = &network->input_shapes[i];
        bool fits = own->axes == shape->axes;
        for (size_t k = 0; fits && k < own->axes; k++)
            fits = own->length[k] < 0 || shape->length[k] < 0 || own->length[k] == shape->length[k];
        if (!fits)
            return vx_fail(error, VMAFX_ERROR_MODEL,
                           "input '%s' has the shape [%s], but must take [%s]",
                           network->input_names[i], shape_text(own).text, shape_text(shape).text);
    }
    return VMAFX_OK;
}

/* What a run creates, so that one place can release it. */
typedef struct Inference {
    OrtObject inputs[MOST_TENSORS];
    OrtObject output;
    OrtObject output_shape;
} Inference;

static VmafxStatus run_into(const Network *network, Inference *inference, float *const inputs[],
                            const Shape *shape, float *result, VmafxError *error)
{
    const Ort *ort = &network->ort;
    size_t count = 1;
    for (size_t i = 0; i < shape->axes; i++)
        count *= (size_t)shape->length[i];
    for (size_t i = 0; i < network->input_count; i++)
        ORT_TRY(CreateTensorWithDataAsOrtValue(network->memory, inputs[i], count * sizeof(float),
                                               shape->length, shape->axes, ORT_FLOAT32,
                                               &inference->inputs[i]));
    ORT_TRY(Run(network->session, NULL, network->input_names, inference->inputs,
                network->input_count, &network->output_name, 1, &inference->output));
    ORT_TRY(GetTensorTypeAndShape(inference->output, &inference->output_shape));
    ORT_TRY(GetTensorShapeElementCount(inference->output_shape, &count));
    if (count != 1)
        return vx_fail(error, VMAFX_ERROR_MODEL,
                       "output '%s' has a shape of %zu numbers; it must be one",
                       network->output_name, count);
    void *data;
    ORT_TRY(GetTensorMutableData(inference->output, &data));
    memcpy(result, data, sizeof *result);
    return VMAFX_OK;
}

VmafxStatus vx_network_run(const Network *network, float *const inputs[], const Shape *shape,
                           float *result, VmafxError *error)
{
    Inference inference = {0};
    const VmafxStatus status = run_into(network, &inference, inputs, shape, result, error);
    network->ort.ReleaseTensorTypeAndShapeInfo(inference.output_shape);
    network->ort.ReleaseValue(inference.output);
    for (size_t i = 0; i < MOST_TENSORS; i++)
        network->ort.ReleaseValue(inference.inputs[i]);
    return status;
}
