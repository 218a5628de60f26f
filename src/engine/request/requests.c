#include "engine/request/requests.h"

#include <string.h>

#include "base/text.h"
#include "engine/request/extra.h"
#include "twin/twin.h"

/* A request on its way to becoming, or joining, an instance. */
typedef struct Draft {
    Instance instance;
    Instance second; /* see extra.h; usually without a metric */
    uint64_t given;  /* a bit for each row of the option table */
    Arena *arena;
    bool lenient;
    Warnings *warnings; /* or NULL */
} Draft;

static VmafxStatus draft_begin(Draft *draft, const Metric *metric, VmafxError *error)
{
    draft->instance.metric = metric;
    draft->instance.options = vx_arena_alloc(draft->arena, metric->options_size);
    if (!draft->instance.options)
        return vx_out_of_memory(error);
    vx_options_default(metric->options, draft->instance.options);
    return VMAFX_OK;
}

static VmafxStatus draft_set(Draft *draft, VmafxOption option, VmafxError *error)
{
    const Metric *metric = draft->instance.metric;
    if (!option.name || !option.value)
        return vx_fail(error, VMAFX_ERROR_USAGE, "an option of %s is NULL", metric->name);
    VmafxError cause;
    const VmafxStatus status = vx_option_set(metric->options, draft->instance.options, option.name,
                                             option.value, draft->arena, &cause);
    if (status == VMAFX_OK)
        draft->given |= (uint64_t)1
                        << (vx_option_find(metric->options, option.name) - metric->options);
    else if (status != VMAFX_ERROR_NAME || !draft->lenient)
        return vx_fail(error, status, "%s: %s", metric->name, cause.message);
    else if (draft->warnings)
        vx_warn(draft->warnings, VX_WHOLE_RUN, "ignored_option", "%s: %s", metric->name,
                cause.message);
    return VMAFX_OK;
}

static VmafxStatus complete(Instance *instance, VmafxError *error)
{
    const Metric *metric = instance->metric;
    vx_options_suffix(metric->options, instance->options, instance->suffix,
                      sizeof instance->suffix);
    return metric->check ? metric->check(instance->options, error) : VMAFX_OK;
}

static VmafxStatus draft_end(Draft *draft, VmafxError *error)
{
    VX_TRY(vx_split_off_extra(&draft->instance, &draft->second, draft->arena, error));
    VX_TRY(complete(&draft->instance, error));
    return draft->second.metric ? complete(&draft->second, error) : VMAFX_OK;
}

static VmafxStatus merge_option(Instance *instance, const Draft *draft, const Option *option,
                                VmafxError *error)
{
    const Metric *metric = instance->metric;
    char first[4096];
    char second[4096];
    vx_option_text(option, instance->options, first, sizeof first);
    vx_option_text(option, draft->instance.options, second, sizeof second);
    const bool first_is_off = !*first || strcmp(first, "false") == 0;
    const bool second_is_off = !*second || strcmp(second, "false") == 0;
    const bool stated = draft->given >> (option - metric->options) & 1;

    if (option->merge == MERGE_REFUSE && stated && !draft->lenient)
        return vx_fail(error, VMAFX_ERROR_OPTION,
                       "%s is requested with %s%s%s and with %s, but both would write the same "
                       "series; drop one of them",
                       metric->name, option->name, *first ? "=" : " unset", first, second);
    const bool take_second = (option->merge == MERGE_EITHER && first_is_off) ||
                             (option->merge == MERGE_BOTH && second_is_off);
    const bool both_served = (option->merge == MERGE_EITHER && (first_is_off || second_is_off)) ||
                             (option->merge == MERGE_REFUSE && !stated);
    if (!both_served)
        vx_warn(draft->warnings, VX_WHOLE_RUN, "merged_request",
                "%s is requested with %s=%s and with %s, but both would write the same series; "
                "%s is used",
                metric->name, option->name, first, second, take_second ? second : first);
    if (!take_second)
        return VMAFX_OK;
    return vx_option_set(metric->options, instance->options, option->name, second, draft->arena,
                         error);
}

/* Beside its counterpart for other inputs, so that each input's series keep their order. */
static void insert(Requests *requests, Instance *instance)
{
    Instance **place = &requests->instances;
    while (*place && ((*place)->metric != instance->metric ||
                      ((*place)->absent_bits | instance->absent_bits) != UINT32_MAX))
        place = &(*place)->next;
    instance->next = *place;
    *place = instance;
}

/* A learned model's descriptor may bear any name. */
static bool has_twin(const Metric *metric)
{
    return vx_metric_named(metric->name) == metric && vx_has_twin(metric);
}

static VmafxStatus add_instance(Requests *requests, const Draft *draft, VmafxError *error)
{
    const Metric *metric = draft->instance.metric;
    Instance *instance = requests->instances;
    while (instance && (instance->metric != metric || instance->target != draft->instance.target ||
                        strcmp(instance->suffix, draft->instance.suffix) != 0))
        instance = instance->next;
    if (!instance) {
        instance = vx_arena_alloc(&requests->arena, sizeof *instance);
        if (!instance)
            return vx_out_of_memory(error);
        *instance = draft->instance;
        instance->rust |= vx_only_in_rust(metric) || (requests->rust && has_twin(metric));
        insert(requests, instance);
        return VMAFX_OK;
    }
    instance->rust |= draft->instance.rust;
    instance->asked |= draft->instance.asked;
    instance->askers |= draft->instance.askers;
    instance->absent_bits &= draft->instance.absent_bits;
    for (const Option *option = metric->options; option && option->name; option++) {
        if (!vx_option_equal(option, instance->options, draft->instance.options))
            VX_TRY(merge_option(instance, draft, option, error));
    }
    return VMAFX_OK;
}

static VmafxStatus add_draft(Requests *requests, const Draft *draft, VmafxError *error)
{
    VX_TRY(add_instance(requests, draft, error));
    Draft second = *draft;
    second.instance = draft->second;
    return second.instance.metric ? add_instance(requests, &second, error) : VMAFX_OK;
}

VmafxStatus vx_request_instance(Requests *requests, const Instance *instance, VmafxError *error)
{
    const Draft draft = {*instance, .arena = &requests->arena, .warnings = requests->warnings};
    return add_draft(requests, &draft, error);
}

static Draft new_draft(Requests *requests)
{
    return (Draft){.instance.askers = ASKED_OTHERWISE,
                   .arena = &requests->arena,
                   .lenient = requests->lenient,
                   .warnings = requests->warnings};
}

/* The names that receipts give, such as adm_cuda, are aliases; NAME_rust also picks the twin. */
static VmafxStatus find_extractor(const char *name, const Metric **metric, bool *rust,
                                  VmafxError *error)
{
    static const char *const endings[] = {"", "_cuda", "_hip", "_sycl", "_opencl", "_rust"};
    Nearest nearest = {.typed = name};
    for (const Metric *const *each = vx_metrics; *each; each++) {
        const size_t length = strlen((*each)->name);
        for (size_t i = 0; i < VX_COUNT(endings) && strncmp(name, (*each)->name, length) == 0;
             i++) {
            if (strcmp(name + length, endings[i]) == 0) {
                *metric = *each;
                *rust = i == VX_COUNT(endings) - 1;
                return VMAFX_OK;
            }
        }
        vx_nearest_offer(&nearest, (*each)->name);
    }
    if (strcmp(name, "tad") == 0 || strcmp(name, "tad_rust") == 0) /* listed only with Rust */
        VX_TRY(vx_require_twins(error));
    return vx_fail(error, VMAFX_ERROR_NAME, "unknown extractor '%s'; did you mean '%s'?", name,
                   nearest.name);
}

static VmafxStatus check_twin(const Metric *metric, VmafxError *error)
{
    VX_TRY(vx_require_twins(error));
    if (!has_twin(metric))
        return vx_fail(error, VMAFX_ERROR_NAME, "%s has no Rust twin; ask for '%s'", metric->name,
                       metric->name);
    return VMAFX_OK;
}

VmafxStatus vx_request_feature(Requests *requests, const char *extractor,
                               const VmafxOption *options, size_t option_count, VmafxError *error)
{
    Draft draft = new_draft(requests);
    const Metric *metric;
    VX_TRY(find_extractor(extractor, &metric, &draft.instance.rust, error));
    if (draft.instance.rust)
        VX_TRY(check_twin(metric, error));
    VX_TRY(draft_begin(&draft, metric, error));
    for (size_t i = 0; i < option_count; i++)
        VX_TRY(draft_set(&draft, options[i], error));
    VX_TRY(draft_end(&draft, error));
    draft.instance.asked = true;
    return add_draft(requests, &draft, error);
}

static const Metric *provider_of(const char *key, const Output **found)
{
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        for (const Output *output = (*metric)->outputs; output->name; output++) {
            if (!(output->flags & (OUTPUT_HIDDEN | OUTPUT_AGGREGATE)) &&
                strcmp(output->key ? output->key : output->name, key) == 0) {
                *found = output;
                return *metric;
            }
        }
    }
    return NULL;
}

static VmafxStatus draft_model_feature(Draft *draft, const Metric *metric, const VmafxModel *model,
                                       const ModelFeature *feature, VmafxError *error)
{
    VX_TRY(draft_begin(draft, metric, error));
    for (size_t i = 0; i < feature->option_count; i++)
        VX_TRY(draft_set(draft, feature->options[i], error));
    for (size_t i = 0; i < model->overload_count; i++) {
        if (strcmp(model->overloads[i].extractor, metric->name) == 0)
            VX_TRY(draft_set(draft, model->overloads[i].option, error));
    }
    return draft_end(draft, error);
}

void vx_output_names(const Instance *instance, const Output *output, char key[VX_KEY_SIZE],
                     char name[VX_KEY_SIZE])
{
    const char *suffix = output->flags & OUTPUT_NO_SUFFIX ? "" : instance->suffix;
    vx_format(name, VX_KEY_SIZE, "%s%s", output->name, suffix);
    vx_format(key, VX_KEY_SIZE, "%s", output->key && !*suffix ? output->key : name);
}

void vx_name_in_target(const char *name, unsigned target, char marked[VX_KEY_SIZE])
{
    if (target == TARGET_UNSCALED)
        vx_format(marked, VX_KEY_SIZE, "%s_hdr", name);
    else
        vx_format(marked, VX_KEY_SIZE, "%s_hdr%u", name, target);
}

VmafxStatus vx_feature_key(const VmafxModel *model, const ModelFeature *feature,
                           char key[VX_KEY_SIZE], VmafxError *error)
{
    const Output *output;
    const Metric *metric = provider_of(feature->key, &output);
    if (!metric) { /* the caller may have written this series */
        vx_format(key, VX_KEY_SIZE, "%s", feature->key);
        return VMAFX_OK;
    }
    Arena arena = {0};
    Draft draft = {.arena = &arena, .lenient = true};
    const VmafxStatus status = draft_model_feature(&draft, metric, model, feature, error);
    char name[VX_KEY_SIZE];
    vx_output_names(&draft.instance, output, key, name);
    vx_arena_free(&arena);
    return status;
}

static bool model_uses(const VmafxModel *model, const Metric *metric)
{
    for (size_t i = 0; i < model->entries[0].feature_count; i++) {
        const Output *output;
        if (provider_of(model->entries[0].features[i].key, &output) == metric)
            return true;
    }
    return false;
}

/* Harnesses pass one set of options to every model, so only a name that exists nowhere is a
 * mistake. A value that nothing reads is not judged. */
static VmafxStatus check_overload(const Requests *requests, const VmafxModel *model,
                                  const ModelOverload *overload, VmafxError *error)
{
    Nearest nearest = {.typed = overload->extractor};
    const Metric *const *metric = vx_metrics;
    for (; *metric && strcmp((*metric)->name, overload->extractor) != 0; metric++)
        vx_nearest_offer(&nearest, (*metric)->name);
    if (*metric && model_uses(model, *metric))
        return VMAFX_OK;
    if (*metric && vx_option_find((*metric)->options, overload->option.name)) {
        vx_note(requests->warnings, VX_WHOLE_RUN, "unused_option",
                "the model %s does not use %s, so the options for it do nothing", model->source,
                overload->extractor);
        return VMAFX_OK;
    }
    VmafxError cause;
    if (*metric) { /* setting an unknown option only words the refusal */
        vx_option_set((*metric)->options, NULL, overload->option.name, "", NULL, &cause);
        vx_prefix_error(&cause, "%s", overload->extractor);
    } else {
        vx_set_error(&cause, VMAFX_ERROR_NAME, "unknown extractor '%s'; did you mean '%s'?",
                     overload->extractor, nearest.name);
    }
    if (!requests->lenient)
        return vx_fail(error, VMAFX_ERROR_NAME, "%s", cause.message);
    vx_warn(requests->warnings, VX_WHOLE_RUN, "ignored_option", "%s", cause.message);
    return VMAFX_OK;
}

/* Without a `pattern` for the instances it only checks, so that a refused model leaves none behind.
 */
static VmafxStatus request_features_of(Requests *requests, const VmafxModel *model,
                                       const Instance *pattern, VmafxError *error)
{
    for (const ModelEntry *entry = model->entries; entry < model->entries + model->entry_count;
         entry++) {
        for (size_t i = 0; i < entry->feature_count; i++) {
            const Output *output;
            const Metric *metric = provider_of(entry->features[i].key, &output);
            if (!metric)
                return vx_fail(error, VMAFX_ERROR_MODEL,
                               "feature_names: no extractor provides '%s'", entry->features[i].key);
            Draft draft = new_draft(requests);
            draft.instance = pattern ? *pattern : draft.instance;
            VX_TRY(draft_model_feature(&draft, metric, model, &entry->features[i], error));
            if (pattern)
                VX_TRY(add_draft(requests, &draft, error));
        }
    }
    return VMAFX_OK;
}

ModelRequest *vx_append_model(Requests *requests, unsigned predict, uint32_t absent_bits)
{
    ModelRequest **place = &requests->models;
    while (*place)
        place = &(*place)->next;
    *place = vx_arena_alloc(&requests->arena, sizeof **place);
    if (*place)
        **place = (ModelRequest){.predict = predict, .absent_bits = absent_bits};
    return *place;
}

VmafxStatus vx_request_features_of(Requests *requests, const ModelRequest *request,
                                   VmafxError *error)
{
    const Instance pattern = {.target = request->model->target.display,
                              .at_420 = request->at_420,
                              .absent_bits = request->absent_bits};
    return request_features_of(requests, request->model, &pattern, error);
}

static VmafxStatus request_model(Requests *requests, const VmafxModel *model, unsigned predict,
                                 VmafxError *error)
{
    ModelRequest **place = &requests->models;
    for (; *place; place = &(*place)->next) {
        if (strcmp((*place)->model->name, model->name) != 0)
            continue;
        if (predict && (*place)->predict)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "two models are named '%s'; give one of them another name", model->name);
        /* libvmaf's interface adds a collection twice: its main model, then its members. */
        if (model->entry_count == 1 || strcmp((*place)->model->sha256, model->sha256) != 0)
            vx_warn(requests->warnings, VX_WHOLE_RUN, "model_name",
                    "two models are named '%s', so the second reports the first one's scores; "
                    "give one of them another name",
                    model->name);
    }
    for (size_t i = 0; i < model->overload_count; i++)
        VX_TRY(check_overload(requests, model, &model->overloads[i], error));
    VX_TRY(request_features_of(requests, model, NULL, error));
    const Instance pattern = {.askers = vx_asker_of(model), .target = model->target.display};
    VX_TRY(request_features_of(requests, model, &pattern, error));

    ModelRequest *request = vx_arena_alloc(&requests->arena, sizeof *request);
    if (!request)
        return vx_out_of_memory(error);
    request->predict = predict;
    VX_TRY(vx_model_copy(&request->model, model, error));
    *place = request;
    return VMAFX_OK;
}

VmafxStatus vx_request_model(Requests *requests, const VmafxModel *model, unsigned predict,
                             VmafxError *error)
{
    const VmafxStatus status = request_model(requests, model, predict, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "model %s", model->source);
    return status;
}

/* Turns on an option that adds outputs, such as `debug`, if the output needs it. */
static void enable_output(const Instance *instance, const Output *output)
{
    const Format any = vx_format_of(64, 64, 8, VMAFX_CHROMA_444);
    for (const Option *option = instance->metric->options; option && option->name; option++) {
        if (output->wanted && !output->wanted(instance->options, &any) &&
            option->type == OPTION_BOOL && option->merge == MERGE_EITHER) {
            bool *flag = (bool *)((char *)instance->options + option->offset);
            const bool before = *flag;
            *flag = true;
            *flag = before || output->wanted(instance->options, &any);
        }
    }
}

/* Requests whatever writes a series, given its key or its name in logs, suffix and all. */
static VmafxStatus request_series(Requests *requests, const char *series, VmafxError *error)
{
    Nearest nearest = {.typed = series};
    const char *name = vx_short_name(series);
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        for (const Output *output = (*metric)->outputs; output->name; output++) {
            const size_t length = strlen(output->name);
            if (output->flags & (OUTPUT_HIDDEN | OUTPUT_AGGREGATE))
                continue;
            vx_nearest_offer(&nearest, output->name);
            if (strncmp(name, output->name, length) != 0)
                continue;
            Draft draft = new_draft(requests);
            VX_TRY(draft_begin(&draft, *metric, error));
            if (!vx_options_from_suffix((*metric)->options, draft.instance.options, name + length,
                                        draft.arena))
                continue;
            enable_output(&draft.instance, output);
            VX_TRY(draft_end(&draft, error));
            return add_draft(requests, &draft, error);
        }
    }
    return vx_fail(error, VMAFX_ERROR_MODEL,
                   "feature_order: no extractor provides '%s'; did you mean '%s'?", series,
                   nearest.name);
}

static VmafxStatus request_learned(Requests *requests, Learned *learned, VmafxError *error)
{
    for (size_t i = 0; i < learned->sidecar.feature_count; i++)
        VX_TRY(request_series(requests, learned->sidecar.features[i], error));
    if (learned->sidecar.kind == LEARNED_ON_FEATURES)
        return VMAFX_OK;
    const Draft draft = {
        .instance = {.metric = &learned->metric, .options = learned, .askers = ASKED_OTHERWISE}};
    return add_draft(requests, &draft, error);
}

VmafxStatus vx_request_learned(Requests *requests, Learned *learned, VmafxError *error)
{
    const VmafxStatus status = request_learned(requests, learned, error);
    if (status != VMAFX_OK) {
        vx_prefix_error(error, "model %s", learned->path);
        vx_learned_free(learned);
        return status;
    }
    Learned **place = &requests->learned;
    while (*place)
        place = &(*place)->next;
    *place = learned;
    return VMAFX_OK;
}

void vx_requests_free(Requests *requests)
{
    for (Learned *next; requests->learned && !requests->borrows; requests->learned = next) {
        next = requests->learned->next;
        vx_learned_free(requests->learned);
    }
    for (ModelRequest *request = requests->models; request; request = request->next)
        vmafx_model_destroy(request->model);
    vx_arena_free(&requests->arena);
    *requests = (Requests){0};
}

const char *vx_short_name(const char *key)
{
    const Output *output;
    return provider_of(key, &output) ? output->name : key;
}
