/* The receipt: what ran, not what was asked for. */
#include <string.h>

#include "base/text.h"
#include "engine/state.h"
#include "metric/sides.h"

VmafxStatus vx_context_record(VmafxContext *context, int input, const char *key, json_t *value,
                              VmafxError *error)
{
    json_t **facts = &context->records[1 + input].provenance;
    if (!*facts)
        *facts = json_object();
    return json_object_set_new(*facts, key, value) == 0 ? VMAFX_OK : vx_out_of_memory(error);
}

void vx_context_mark_incomplete(VmafxContext *context)
{
    context->incomplete = true;
}

static bool ran_alike(const Measurement *a, const Measurement *b)
{
    return a->instances[0]->metric == b->instances[0]->metric &&
           a->instances[0]->rust == b->instances[0]->rust && strcmp(a->backend, b->backend) == 0;
}

static json_t *feature_backends(const Plan *plan)
{
    json_t *list = json_array();
    for (int i = 0; i < plan->measurement_count; i++) {
        const Measurement *measurement = &plan->measurements[i];
        int first = 0;
        while (!ran_alike(&plan->measurements[first], measurement))
            first++;
        if (first < i)
            continue;
        const char *ending = measurement->instances[0]->rust ? "rust" : measurement->backend;
        const bool plain = strcmp(ending, "cpu") == 0;
        char name[64];
        vx_format(name, sizeof name, "%s%s%s", measurement->pass.metric->name, plain ? "" : "_",
                  plain ? "" : ending);
        list = vx_json_append(list,
                              json_pack("{s:s,s:s,s:s*}", "extractor", name, "backend",
                                        measurement->backend, "dispatch", measurement->dispatch));
    }
    return list;
}

static json_t *models_of(const Requests *requests, int place)
{
    json_t *list = json_array();
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        const VmafxModel *model = request->model;
        if (vx_is_absent(request->absent_bits, place))
            continue;
        list = vx_json_append(
            list, json_pack("{s:o,s:o,s:s,s:s*,s:s*}", "name", vx_json_string(model->name),
                            model->built_in ? "version" : "path", vx_json_string(model->source),
                            "sha256", model->sha256, "prediction", requests->rust ? "rust" : NULL,
                            "asked", model->choice == MODEL_ANY_V1 ? "v1" : NULL));
    }
    for (const Learned *model = requests->learned; model; model = model->next)
        list = vx_json_append(list, json_pack("{s:o,s:o,s:s,s:s,s:s}", "name",
                                              vx_json_string(model->sidecar.name), "path",
                                              vx_json_string(model->path), "sha256", model->sha256,
                                              "provider", model->network.provider, "onnx_runtime",
                                              model->network.version));
    return list;
}

json_t *vx_colours_json(Colours used)
{
    return json_pack("{ss* ss* ss* ss*}", "color_range", vx_range_name(used.range), "color_matrix",
                     vx_colour_name(PROPERTY_MATRIX, used.matrix), "color_trc",
                     vx_colour_name(PROPERTY_TRANSFER, used.transfer), "color_primaries",
                     vx_colour_name(PROPERTY_PRIMARIES, used.primaries));
}

/* For each metric that reads light, the colours by which it read the pair; NULL without any. */
static json_t *light_of(const Plan *plan, int input, bool *failed)
{
    json_t *metrics = NULL;
    for (int i = 0; i < plan->measurement_count; i++) {
        const Pass *pass = &plan->measurements[i].pass;
        const View *view = plan->measurements[i].view;
        if (!pass->metric->reads_light || !(view->input_bits >> input & 1))
            continue;
        const Side *own = &pass->sides[1 + vx_place_in_view(view, input)];
        metrics = metrics ? metrics : json_object();
        *failed |= json_object_set_new(metrics, pass->metric->name,
                                       json_pack("{s:o,s:o}", "reference",
                                                 vx_colours_json(pass->sides[0].used), "distorted",
                                                 vx_colours_json(own->used))) != 0;
        if (pass->metric->describe)
            *failed |= json_object_update_new(json_object_get(metrics, pass->metric->name),
                                              pass->metric->describe(pass)) != 0;
    }
    return metrics;
}

static json_t *what_runs(const VmafxContext *context, int place)
{
    bool failed = false;
    json_t *light = light_of(&context->plan, place, &failed);
    if (failed) {
        json_decref(light);
        return NULL;
    }
    return json_pack("{s:s,s:o,s:s?,s:o,s:o*}", "backend", vx_devices_backend(&context->devices),
                     "features", feature_backends(&context->plan), "device",
                     vx_devices_name(&context->devices), "models",
                     models_of(&context->suited, place), "light", light);
}

VmafxStatus vx_record_what_ran(VmafxContext *context, VmafxError *error)
{
    for (int i = 0; i < context->plan.inputs; i++) {
        Record *record = &context->records[1 + (context->ledger.books[i] - context->books)];
        if (!record->ran && !(record->ran = what_runs(context, i)))
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

/* Nothing has run for an input whose round has not come. */
static json_t *what_ran(const VmafxContext *context, unsigned input)
{
    if (context->records[1 + input].ran)
        return json_deep_copy(context->records[1 + input].ran);
    for (int i = 0; i < context->plan.inputs; i++) {
        if (context->ledger.books[i] == &context->books[input])
            return what_runs(context, i);
    }
    return json_pack("{s:s,s:[],s:n,s:o}", "backend", "cpu", "features", "device", "models",
                     models_of(&context->requests, 0));
}

/* Threads add warnings in any order, and a log must not depend on that. */
static json_t *warnings_of(VmafxContext *context, unsigned input, bool notes)
{
    json_t *list = json_array();
    for (const char *previous = "";;) {
        Warning next = {0};
        Warning warning;
        for (size_t i = 0; vx_warning_at(&context->warnings, i, &warning); i++) {
            if ((warning.input == VX_WHOLE_RUN || warning.input == (int)input) &&
                warning.is_note == notes && strcmp(warning.message, previous) > 0 &&
                (!next.message || strcmp(warning.message, next.message) < 0))
                next = warning;
        }
        if (!next.message)
            return list;
        list = vx_json_append(list,
                              json_pack("{s:s,s:s}", "code", next.code, "message", next.message));
        previous = next.message;
    }
}

static json_t *provenance_of(const VmafxContext *context, unsigned input, const json_t *ran)
{
    json_t *facts =
        json_pack("{s:s,s:s,s:O,s:O,s:O*}", "version", vmafx_version(), "instruction_set",
                  vx_isa_name(vx_best_isa(context->config.cpu_mask)), "device",
                  json_object_get(ran, "device"), "models", json_object_get(ran, "models"), "light",
                  json_object_get(ran, "light"));
    json_t *recorded[] = {context->records[0].provenance, context->records[1 + input].provenance};
    for (size_t i = 0; i < VX_COUNT(recorded); i++) {
        if (recorded[i] && json_object_update(facts, recorded[i]) != 0) {
            json_decref(facts);
            return NULL;
        }
    }
    return facts;
}

json_t *vx_context_receipt(VmafxContext *context, unsigned input)
{
    if (context->records[1 + input].restored)
        return json_incref(context->records[1 + input].restored);
    json_t *ran = what_ran(context, input);
    json_t *receipt =
        json_pack("{s:O,s:O,s:o,s:o,s:o,s:o*}", "backend_used", json_object_get(ran, "backend"),
                  "feature_backends", json_object_get(ran, "features"), "warnings",
                  warnings_of(context, input, false), "notes", warnings_of(context, input, true),
                  "provenance", provenance_of(context, input, ran), "incomplete",
                  context->incomplete ? json_true() : NULL);
    json_decref(ran);
    return receipt;
}

VmafxStatus vmafx_receipt(VmafxContext *context, unsigned input, char **json, VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!json)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the receipt is NULL");
    return vx_json_text(vx_context_receipt(context, input), json, error);
}
