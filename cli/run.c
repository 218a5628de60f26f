/* From the arguments to scores and logs. */
#include <math.h>
#include <stdlib.h>

#include "cli.h"

static VmafxStatus load_models(Run *run, VmafxError *error)
{
    const Requests *requests = &run->arguments->requests;
    for (size_t i = 0; i < requests->model_count; i++) {
        const ModelRequest *request = &requests->models[i];
        TRY(vmafx_model_load(&run->models[i], &request->config, error));
        for (size_t k = 0; k < request->overload_count; k++)
            TRY(vmafx_model_set_option(run->models[i], request->extractors[k],
                                       request->overloads[k].name, request->overloads[k].value,
                                       error));
    }
    return VMAFX_OK;
}

static VmafxStatus add_requests(const Run *run, VmafxContext *context, VmafxError *error)
{
    const Requests *requests = &run->arguments->requests;
    const unsigned predict = run->arguments->no_prediction ? VMAFX_PREDICT_NONE : VMAFX_PREDICT_ALL;
    for (size_t i = 0; i < requests->model_count; i++)
        TRY(vmafx_add_model(context, run->models[i], predict, error));
    for (size_t i = 0; i < requests->feature_count; i++) {
        const FeatureRequest *feature = &requests->features[i];
        TRY(vmafx_add_feature(context, feature->text, feature->options, feature->option_count,
                              error));
    }
    return VMAFX_OK;
}

static VmafxStatus open_log(const Run *run, Result *result, VmafxError *error)
{
    VmafxLogConfig config = run->arguments->log;
    config.path = result->log_path;
    config.input = result->input;
    return config.path ? vmafx_log_open(&result->log, result->context, &config, error) : VMAFX_OK;
}

static VmafxStatus read_receipt(Result *result, VmafxError *error)
{
    char *text;
    TRY(vmafx_receipt(result->context, result->input, &text, error));
    json_decref(result->receipt);
    result->receipt = json_loads(text, 0, NULL);
    vmafx_free(text);
    return result->receipt ? VMAFX_OK : out_of_memory(error);
}

static VmafxStatus score_together(Run *run, VmafxError *error)
{
    VmafxConfig config = run->arguments->config;
    config.on_warning = on_warning;
    TRY(vmafx_create(&run->context, &config, error));
    TRY(add_requests(run, run->context, error));
    for (unsigned i = 0; i < run->result_count; i++) {
        run->results[i].context = run->context;
        run->results[i].input = i;
        TRY(open_log(run, &run->results[i], error));
    }
    VmafxFiles files = run->arguments->files;
    files.map_files = true;
    files.on_progress = on_progress;
    start_progress(!run->arguments->quiet);
    const VmafxStatus status = vmafx_score_files(run->context, &files, error);
    end_progress();
    return status;
}

static bool has_scores(const Result *result)
{
    VmafxSeries series = {.size = sizeof series};
    return vmafx_series(result->context, result->input, 0, &series) &&
           series.end_frame > series.first_frame;
}

VmafxStatus score(Run *run, const Arguments *arguments, VmafxError *error)
{
    *run = (Run){.arguments = arguments, .result_count = arguments->config.inputs};
    for (size_t i = 0; i < run->result_count; i++)
        run->results[i].path = arguments->distorted[i].path;
    TRY(plan_outputs(run, error));
    TRY(load_models(run, error));
    watch_signals();
    const VmafxStatus status = score_together(run, error);
    run->interrupted = status == VMAFX_ERROR_CANCELLED && has_scores(run->results);
    if (!run->interrupted)
        TRY(status);
    for (Result *result = run->results; result < run->results + run->result_count; result++) {
        TRY(read_receipt(result, error));
        if (result->log)
            TRY(vmafx_log_write(result->log, error));
    }
    return VMAFX_OK;
}

void free_run(Run *run)
{
    for (Result *result = run->results; result < run->results + run->result_count; result++) {
        vmafx_log_destroy(result->log);
        json_decref(result->receipt);
        free(result->log_path);
    }
    vmafx_destroy(run->context);
    for (size_t i = 0; i < MAX_REQUESTS; i++)
        vmafx_model_destroy(run->models[i]);
}

double pooled(const Result *result, const char *series, const char *method)
{
    double value;
    const VmafxStatus status =
        vmafx_pool(result->context, result->input, series, method, VMAFX_ALL_FRAMES, &value, NULL);
    return status == VMAFX_OK ? value : NAN;
}

static const char *series_of_kind(const Result *result, VmafxSeriesKind kind, unsigned position)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(result->context, result->input, i, &series); i++) {
        if (series.kind == kind && !position--)
            return series.name;
    }
    return NULL;
}

const char *headline_series(const Result *result, unsigned position)
{
    const bool models = series_of_kind(result, VMAFX_SERIES_MODEL, 0);
    return series_of_kind(result, models ? VMAFX_SERIES_MODEL : VMAFX_SERIES_FEATURE, position);
}
