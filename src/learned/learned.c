#include "learned/learned.h"

#include <string.h>

#include "base/sha256.h"
#include "base/text.h"
#include "model/file.h"
#include "os/path.h"

static VmafxStatus read_files(Learned *learned, VmafxError *error)
{
    FileBytes bytes;
    VmafxStatus status = vx_model_file_read(learned->path, &bytes, error);
    if (status == VMAFX_OK)
        vx_sha256(bytes.data, bytes.size, learned->sha256);
    vx_free(bytes.data);
    VX_TRY(status);

    const char *dot = strrchr(learned->path, '.');
    const size_t stem =
        dot && !strpbrk(dot, VX_SEPARATORS) ? (size_t)(dot - learned->path) : strlen(learned->path);
    char path[VX_PATH_BYTES + 8];
    vx_format(path, sizeof path, "%.*s.json", (int)stem, learned->path);
    status = vx_model_file_read(path, &bytes, error);
    if (status == VMAFX_OK)
        status =
            vx_sidecar_parse(&learned->sidecar, bytes.data, bytes.size, &learned->arena, error);
    vx_free(bytes.data);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "its sidecar %s", path);
    return status;
}

/* [1, N], or [N] for a network without a batch axis. */
static Shape feature_shape(const Learned *learned)
{
    const int64_t count = (int64_t)learned->sidecar.feature_count;
    return learned->network.input_shapes[0].axes == 1 ? (Shape){1, {count}}
                                                      : (Shape){2, {1, count}};
}

static VmafxStatus load(Learned *learned, const VmafxLearnedConfig *config, const NetworkHost *host,
                        VmafxError *error)
{
    learned->path = vx_arena_string(&learned->arena, config->path);
    if (!learned->path)
        return vx_out_of_memory(error);
    VX_TRY(read_files(learned, error));
    VX_TRY(vx_network_open(&learned->network, config, host, error));
    if (learned->sidecar.kind != LEARNED_ON_FEATURES)
        return vx_learned_make_metric(learned, error);
    if (learned->network.input_count != 1)
        return vx_fail(error, VMAFX_ERROR_MODEL,
                       "a network on features has one input, but this has also '%s'",
                       learned->network.input_names[1]);
    const Shape shape = feature_shape(learned);
    return vx_network_accepts(&learned->network, &shape, error);
}

VmafxStatus vx_learned_load(Learned **result, const VmafxLearnedConfig *config,
                            const NetworkHost *host, VmafxError *error)
{
    *result = vx_alloc(sizeof **result);
    if (!*result)
        return vx_out_of_memory(error);
    const VmafxStatus status = load(*result, config, host, error);
    if (status != VMAFX_OK) {
        vx_prefix_error(error, "model %s", config->path);
        vx_learned_free(*result);
        *result = NULL;
    }
    return status;
}

void vx_learned_free(Learned *learned)
{
    vx_network_close(&learned->network);
    vx_arena_free(&learned->arena);
    vx_free(learned);
}

VmafxStatus vx_learned_predict(const Learned *learned, const double *features, double *score,
                               VmafxError *error)
{
    const Sidecar *sidecar = &learned->sidecar;
    float input[VX_MAX_MODEL_FEATURES];
    for (size_t i = 0; i < sidecar->feature_count; i++)
        input[i] = (float)((features[i] - sidecar->mean[i]) / sidecar->deviation[i]);
    const Shape shape = feature_shape(learned);
    float result = 0;
    const VmafxStatus status =
        vx_network_run(&learned->network, (float *[]){input}, &shape, &result, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "model %s", learned->path);
    *score = result;
    return status;
}
