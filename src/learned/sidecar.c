#include "learned/sidecar.h"

#include <string.h>

#include "model/file.h"

#define refuse(error, ...) vx_fail(error, VMAFX_ERROR_MODEL, __VA_ARGS__)

static VmafxStatus read_text(const json_t *value, const char *key, const char **text, Arena *arena,
                             VmafxError *error)
{
    if (!json_string_length(value) || json_string_length(value) > 255)
        return refuse(error, "%s: expected a string of 1 to 255 bytes", key);
    *text = vx_arena_string(arena, json_string_value(value));
    return *text ? VMAFX_OK : vx_out_of_memory(error);
}

/* A single number may stand with or without brackets. */
static VmafxStatus read_numbers(const json_t *root, const char *key, size_t count, bool divisors,
                                double *numbers, VmafxError *error)
{
    const json_t *list = vx_model_field(root, key);
    if (list && (json_is_array(list) ? json_array_size(list) : 1) != count)
        return refuse(error, "%s: expected %zu number%s", key, count, count > 1 ? "s" : "");
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_is_array(list) ? json_array_get(list, i) : list;
        numbers[i] = list ? json_number_value(value) : divisors;
        if (list && (!json_is_number(value) || (divisors && numbers[i] <= 0)))
            return refuse(error, "%s: entry %zu is not a number%s", key, i + 1,
                          divisors ? " above 0" : "");
    }
    return VMAFX_OK;
}

static VmafxStatus read_features(Sidecar *sidecar, const json_t *root, Arena *arena,
                                 VmafxError *error)
{
    const json_t *order = vx_model_field(root, "feature_order");
    const size_t count = json_array_size(order);
    if (!count || count > VX_MAX_MODEL_FEATURES)
        return refuse(error, "feature_order: expected a list of 1 to %d names",
                      VX_MAX_MODEL_FEATURES);
    for (size_t i = 0; i < count; i++)
        VX_TRY(read_text(json_array_get(order, i), "feature_order", &sidecar->features[i], arena,
                         error));
    sidecar->feature_count = count;
    VX_TRY(read_numbers(root, "feature_mean", count, false, sidecar->mean, error));
    return read_numbers(root, "feature_std", count, true, sidecar->deviation, error);
}

static VmafxStatus read_root(Sidecar *sidecar, const json_t *root, Arena *arena, VmafxError *error)
{
    VX_TRY(read_text(vx_model_field(root, "name"), "name", &sidecar->name, arena, error));
    if (vx_model_field(root, "feature_order"))
        return read_features(sidecar, root, arena, error);
    const char *kind = json_string_value(vx_model_field(root, "kind"));
    if (!kind || (strcmp(kind, "fr") != 0 && strcmp(kind, "nr") != 0))
        return refuse(error, "expected either feature_order, or kind \"fr\" or \"nr\"");
    sidecar->kind = *kind == 'f' ? LEARNED_FULL_REFERENCE : LEARNED_NO_REFERENCE;
    VX_TRY(read_numbers(root, "norm_mean", 1, false, sidecar->mean, error));
    return read_numbers(root, "norm_std", 1, true, sidecar->deviation, error);
}

VmafxStatus vx_sidecar_parse(Sidecar *sidecar, const char *text, size_t size, Arena *arena,
                             VmafxError *error)
{
    *sidecar = (Sidecar){0};
    json_t *root;
    VX_TRY(vx_model_file_parse(text, size, &root, error));
    const VmafxStatus status = read_root(sidecar, root, arena, error);
    json_decref(root);
    return status;
}
