/* Model files: JSON that holds one model, or a bootstrap collection of them. */
#include <jansson.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "model/file.h"
#include "model/regression.h"
#include "model/target.h"

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

/* The first `count` elements of an array. */
static bool read_numbers(const json_t *array, size_t count, double *numbers)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(array, i);
        if (!json_is_number(number))
            return false;
        numbers[i] = json_number_value(number);
    }
    return true;
}

static bool read_pair(const json_t *array, double pair[2])
{
    return json_array_size(array) == 2 && read_numbers(array, 2, pair);
}

static VmafxStatus read_options(ModelFeature *feature, json_t *object, Arena *arena,
                                VmafxError *error)
{
    if (!json_is_object(object))
        return vx_bad_model(error, "feature_opts_dicts must hold objects");
    VmafxOption *options = vx_arena_alloc(arena, json_object_size(object) * sizeof *options);
    if (!options)
        return vx_out_of_memory(error);
    feature->options = options;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        char number[32];
        vx_format(number, sizeof number, "%g", vx_option_rounded(json_number_value(value)));
        const char *text = json_is_number(value)  ? number
                           : json_is_true(value)  ? "true"
                           : json_is_false(value) ? "false"
                                                  : json_string_value(value);
        if (!text)
            return vx_bad_model(
                error, "feature_opts_dicts: %.80s must be a number, a boolean or a string", name);
        VmafxOption *option = &options[feature->option_count++];
        *option = (VmafxOption){vx_arena_string(arena, name), vx_arena_string(arena, text)};
        if (!option->name || !option->value)
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

static VmafxStatus read_features(ModelEntry *entry, const json_t *dict, Arena *arena,
                                 VmafxError *error)
{
    const json_t *names = vx_model_field(dict, "feature_names");
    const json_t *options = vx_model_field(dict, "feature_opts_dicts");
    const size_t count = json_array_size(names);
    if (!names)
        return vx_bad_model(error, "feature_names is missing");
    if (count < 1 || count > VX_MAX_MODEL_FEATURES)
        return vx_bad_model(error, "feature_names must be a list of 1 to %d strings",
                            VX_MAX_MODEL_FEATURES);
    if (options && (!json_is_array(options) || json_array_size(options) > count))
        return vx_bad_model(error,
                            "feature_opts_dicts must be a list of at most %zu objects, one "
                            "for each of feature_names",
                            count);
    ModelFeature *features = vx_arena_alloc(arena, count * sizeof *features);
    if (!features)
        return vx_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        const char *key = json_string_value(json_array_get(names, i));
        if (!key)
            return vx_bad_model(error, "feature_names must hold strings");
        features[i].key = vx_arena_string(arena, key);
        if (!features[i].key)
            return vx_out_of_memory(error);
        if (i < json_array_size(options))
            VX_TRY(read_options(&features[i], json_array_get(options, i), arena, error));
    }
    entry->features = features;
    entry->feature_count = count;
    return VMAFX_OK;
}

static VmafxStatus read_coefficients(double *numbers, const json_t *dict, const char *key,
                                     size_t feature_count, VmafxError *error)
{
    if (!read_numbers(vx_model_field(dict, key), 1 + feature_count, numbers))
        return vx_bad_model(error,
                            "%s must be a list of %zu numbers: one for the score and one "
                            "for each feature",
                            key, 1 + feature_count);
    return VMAFX_OK;
}

static VmafxStatus read_normalisation(Regression *regression, const json_t *dict,
                                      size_t feature_count, VmafxError *error)
{
    const json_t *type = vx_model_field(dict, "norm_type");
    if (is_text(type, "none"))
        return VMAFX_OK;
    if (!is_text(type, "linear_rescale"))
        return vx_bad_model(error, "norm_type must be \"linear_rescale\" or \"none\"");
    regression->normalised = true;
    VX_TRY(read_coefficients(regression->slopes, dict, "slopes", feature_count, error));
    VX_TRY(read_coefficients(regression->intercepts, dict, "intercepts", feature_count, error));
    if (regression->slopes[0] == 0)
        return vx_bad_model(error, "the first of slopes divides the score, and must not be 0");
    return VMAFX_OK;
}

static bool find_only_feature(const ModelEntry *entry, const char *part, size_t *position)
{
    size_t matches = 0;
    for (size_t i = 0; i < entry->feature_count; i++) {
        if (strstr(entry->features[i].key, part)) {
            *position = i;
            matches++;
        }
    }
    return matches == 1;
}

static VmafxStatus read_correction(ChromaCorrection *correction, const json_t *dict,
                                   const ModelEntry *entry, VmafxError *error)
{
    const json_t *strength = vx_model_field(dict, "chroma_correction_parameter");
    if (!strength)
        return VMAFX_OK;
    if (!json_is_number(strength))
        return vx_bad_model(error, "chroma_correction_parameter must be a number");
    if (!find_only_feature(entry, "speed_chroma", &correction->chroma_feature) ||
        !find_only_feature(entry, "adm3", &correction->luma_feature))
        return vx_bad_model(error, "chroma_correction_parameter needs exactly one speed_chroma "
                                   "and one adm3 among feature_names");
    correction->enabled = true;
    correction->strength = json_number_value(strength);
    return VMAFX_OK;
}

static VmafxStatus read_knots(Transform *transform, const json_t *knots, VmafxError *error)
{
    transform->knot_count = json_array_size(knots);
    if (transform->knot_count < 2 || transform->knot_count > VX_MAX_KNOTS)
        return vx_bad_model(error, "score_transform.knots must be a list of 2 to %d points",
                            VX_MAX_KNOTS);
    for (size_t i = 0; i < transform->knot_count; i++) {
        double point[2];
        if (!read_pair(json_array_get(knots, i), point))
            return vx_bad_model(error, "score_transform.knots: point %zu must be [x, y]", i + 1);
        if (i && (point[0] <= transform->knots[i - 1].x || point[1] < transform->knots[i - 1].y))
            return vx_bad_model(
                error, "score_transform.knots: at point %zu, x must rise and y not fall", i + 1);
        transform->knots[i] = (Point){point[0], point[1]};
    }
    return VMAFX_OK;
}

static VmafxStatus read_switch(bool *on, const json_t *object, const char *key, VmafxError *error)
{
    const json_t *value = vx_model_field(object, key);
    if (value && !json_is_boolean(value) && !json_is_string(value))
        return vx_bad_model(error, "score_transform.%s must be true or false", key);
    *on = json_is_true(value) || is_text(value, "true");
    return VMAFX_OK;
}

static VmafxStatus read_transform(Transform *transform, const json_t *object, VmafxError *error)
{
    static const char *const terms[] = {"p0", "p1", "p2"};
    if (!json_is_object(object))
        return vx_bad_model(error, "score_transform must be an object");
    for (size_t i = 0; i < VX_COUNT(terms); i++) {
        const json_t *term = vx_model_field(object, terms[i]);
        if (term && !json_is_number(term))
            return vx_bad_model(error, "score_transform.%s must be a number", terms[i]);
        transform->has_term[i] = term != NULL;
        transform->term[i] = json_number_value(term);
    }
    const json_t *enabled = vx_model_field(object, "enabled");
    if (enabled && !json_is_boolean(enabled))
        return vx_bad_model(error, "score_transform.enabled must be true or false, without quotes");
    transform->enabled = json_is_true(enabled);
    VX_TRY(read_switch(&transform->at_most_input, object, "out_lte_in", error));
    VX_TRY(read_switch(&transform->at_least_input, object, "out_gte_in", error));
    const json_t *knots = vx_model_field(object, "knots");
    return knots ? read_knots(transform, knots, error) : VMAFX_OK;
}

static VmafxStatus read_rescaling(Regression *regression, const json_t *dict,
                                  const VmafxModelConfig *config, VmafxError *error)
{
    const json_t *transform = vx_model_field(dict, "score_transform");
    if (transform) {
        VX_TRY(read_transform(&regression->transform, transform, error));
        regression->transform.enabled |= config->enable_transform;
    }
    const json_t *clip = vx_model_field(dict, "score_clip");
    if (clip && (!read_pair(clip, regression->clip) || regression->clip[0] > regression->clip[1]))
        return vx_bad_model(error, "score_clip must be [lowest, highest]");
    regression->clipped = clip && !config->disable_clip;
    return VMAFX_OK;
}

static const json_t *type_of(const json_t *entry)
{
    return vx_model_field(vx_model_field(entry, "model_dict"), "model_type");
}

static bool is_bootstrap(const json_t *type)
{
    return is_text(type, "BOOTSTRAP_LIBSVMNUSVR") || is_text(type, "RESIDUEBOOTSTRAP_LIBSVMNUSVR");
}

static VmafxStatus read_entry(ModelEntry *entry, const json_t *object,
                              const VmafxModelConfig *config, Arena *arena, VmafxError *error)
{
    const json_t *dict = vx_model_field(object, "model_dict");
    if (!json_is_object(dict))
        return vx_bad_model(error, "model_dict is missing, or is not an object");
    const json_t *type = type_of(object);
    if (type && !is_text(type, "LIBSVMNUSVR") && !is_bootstrap(type))
        return vx_bad_model(error, "model_type must be LIBSVMNUSVR, BOOTSTRAP_LIBSVMNUSVR or "
                                   "RESIDUEBOOTSTRAP_LIBSVMNUSVR");
    Regression *regression = vx_arena_alloc(arena, sizeof *regression);
    if (!regression)
        return vx_out_of_memory(error);
    entry->regression = regression;
    VX_TRY(read_features(entry, dict, arena, error));
    VX_TRY(read_normalisation(regression, dict, entry->feature_count, error));
    VX_TRY(read_correction(&regression->correction, dict, entry, error));
    VX_TRY(read_rescaling(regression, dict, config, error));

    const char *svr = json_string_value(vx_model_field(dict, "model"));
    if (!svr)
        return vx_bad_model(error, "model_dict.model must be a string in LIBSVM's text form");
    const VmafxStatus status =
        vx_svr_read(&regression->svr, svr, entry->feature_count, arena, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "model_dict.model");
    return status;
}

/* As in libvmaf, an entry counts only if its key is the next number when the file gets to it. */
static size_t count_entries(json_t *collection)
{
    size_t count = 0;
    for (void *at = json_object_iter(collection); at; at = json_object_iter_next(collection, at)) {
        char key[24];
        vx_format(key, sizeof key, "%zu", count);
        count += strcmp(json_object_iter_key(at), key) == 0;
    }
    return count;
}

static const json_t *target_of(const json_t *entry)
{
    return vx_model_field(vx_model_field(entry, "model_dict"), "conversion_target");
}

static bool have_one_target(const json_t *a, const json_t *b)
{
    return target_of(a) == target_of(b) || json_equal(target_of(a), target_of(b));
}

static VmafxStatus read_collection(ModelEntry *entries, size_t count, const json_t *root,
                                   const VmafxModelConfig *config, Arena *arena, VmafxError *error)
{
    if (count == 1)
        return vx_bad_model(error, "a collection needs an entry \"1\" after entry \"0\"");
    for (size_t i = 0; i < count; i++) {
        char key[24];
        vx_format(key, sizeof key, "%zu", i);
        const json_t *object = vx_model_field(root, key);
        const json_t *type = type_of(object);
        VmafxStatus status = read_entry(&entries[i], object, config, arena, error);
        if (status == VMAFX_OK && i > 0 &&
            (!is_bootstrap(type) || !json_equal(type, type_of(vx_model_field(root, "1")))))
            status = vx_bad_model(error, "model_type must be one bootstrap type in all members");
        if (status == VMAFX_OK && !have_one_target(object, vx_model_field(root, "0")))
            status = vx_bad_model(error, "conversion_target must be the same in all entries");
        if (status != VMAFX_OK) {
            vx_prefix_error(error, "entry \"%s\"", key);
            return status;
        }
    }
    return VMAFX_OK;
}

static VmafxStatus read_root(VmafxModel *model, json_t *root, const VmafxModelConfig *config,
                             Arena *arena, VmafxError *error)
{
    const size_t numbered = vx_model_field(root, "model_dict") ? 0 : count_entries(root);
    model->entry_count = VX_MAX(numbered, 1);
    ModelEntry *entries = vx_arena_alloc(arena, model->entry_count * sizeof *entries);
    if (!entries)
        return vx_out_of_memory(error);
    model->entries = entries;
    VX_TRY(vx_model_target_read(&model->target,
                                target_of(numbered ? vx_model_field(root, "0") : root), error));
    return numbered ? read_collection(entries, numbered, root, config, arena, error)
                    : read_entry(entries, root, config, arena, error);
}

VmafxStatus vx_model_read(VmafxModel *model, const char *text, size_t size,
                          const VmafxModelConfig *config, Arena *arena, VmafxError *error)
{
    json_t *root;
    VX_TRY(vx_model_file_parse(text, size, &root, error));
    Locale *previous = vx_enter_c_locale();
    const VmafxStatus status = read_root(model, root, config, arena, error);
    json_decref(root);
    vx_leave_c_locale(previous);
    return status;
}
