/* From the arguments to scores and logs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static VmafxStatus load_models(Invocation *run, VmafxError *error)
{
    const Selection *requests = &run->arguments->requests;
    for (size_t i = 0; i < requests->model_count; i++)
        VX_TRY(vmafx_model_load_request(&run->models[i], requests->models[i], error));
    return VMAFX_OK;
}

static VmafxStatus add_requests(const Invocation *run, VmafxError *error)
{
    const Selection *requests = &run->arguments->requests;
    const unsigned predict = run->arguments->no_prediction ? VMAFX_PREDICT_NONE : VMAFX_PREDICT_ALL;
    for (size_t i = 0; i < requests->model_count; i++)
        VX_TRY(vmafx_add_model(run->context, run->models[i], predict, error));
    for (size_t i = 0; i < requests->feature_count; i++) {
        const VmafxRequest *feature = requests->features[i];
        VX_TRY(vmafx_add_feature(run->context, feature->subject, feature->items,
                                 feature->item_count, error));
    }
    VmafxLearnedConfig learned = run->arguments->learned;
    for (size_t i = 0; i < requests->learned_count; i++) {
        learned.path = requests->learned[i];
        VX_TRY(vmafx_add_learned_model(run->context, &learned, error));
    }
    return VMAFX_OK;
}

static VmafxStatus check_questions(const Invocation *run, VmafxError *error)
{
    char *answers;
    VX_TRY(vmafx_decide(run->context, &run->arguments->questions, &answers, error));
    vmafx_free(answers);
    return VMAFX_OK;
}

VmafxStatus create_context(Invocation *run, const VmafxConfig *config, VmafxError *error)
{
    VX_TRY(load_models(run, error));
    VX_TRY(vmafx_create(&run->context, config, error));
    return add_requests(run, error);
}

VmafxStatus read_receipt(VmafxContext *context, json_t **receipt, VmafxError *error)
{
    char *text;
    VX_TRY(vmafx_receipt(context, 0, &text, error));
    *receipt = json_loads(text, 0, NULL);
    vmafx_free(text);
    return *receipt ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus open_log(Invocation *run, const char *path, VmafxLogFormat format,
                            unsigned input, VmafxError *error)
{
    VmafxLogConfig config = run->arguments->log;
    config.path = path;
    config.format = format;
    config.input = input;
    config.files = &run->files;
    return path ? vmafx_log_open(&run->logs[run->log_count++], run->context, &config, error)
                : VMAFX_OK;
}

static VmafxStatus open_logs(Invocation *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    run->logs = (VmafxLog **)calloc(run->input_count + 3, sizeof *run->logs);
    if (!run->logs)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < run->input_count; i++)
        VX_TRY(open_log(run, run->inputs[i].log_path, arguments->log.format, i, error));
    const bool json = arguments->summary && has_extension(arguments->summary, "json");
    VX_TRY(open_log(run, arguments->summary, json ? VMAFX_LOG_TABLE_JSON : VMAFX_LOG_TABLE_CSV, 0,
                    error));
    VX_TRY(open_log(run, arguments->ladder, VMAFX_LOG_LADDER, 0, error));
    return open_log(run, arguments->report, VMAFX_LOG_HTML, 0, error);
}

static void on_warning(void *user, int input, const char *code, const char *message)
{
    (void)user, (void)input;
    print_warning(code, message);
}

static void on_note(void *user, int input, const char *code, const char *message)
{
    const Invocation *run = user;
    (void)input;
    if (!run->arguments->quiet)
        print_note(code, message);
}

static bool has_scores(const Invocation *run, unsigned input)
{
    VmafxSeries series = {.size = sizeof series};
    return vmafx_series(run->context, input, 0, &series) && series.end_frame > series.first_frame;
}

static VmafxStatus refuse_empty_selection(const Invocation *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    const bool measures = vmafx_series(run->context, 0, 0, &VMAFX_INIT(VmafxSeries, .name = NULL));
    for (unsigned i = 0; measures && i < run->input_count; i++) {
        if (arguments->config.subsample > 1 && !has_scores(run, i))
            return vx_fail(error, VMAFX_ERROR_FRAME,
                           "--subsample %u selects no frame of \"%s\": lower it, or widen --frames",
                           arguments->config.subsample, name_of(&run->inputs[i]));
    }
    return VMAFX_OK;
}

static VmafxStatus score_files(Invocation *run, VmafxError *error)
{
    watch_signals();
    start_progress(!run->arguments->quiet);
    const VmafxStatus status = vmafx_score_files(run->context, &run->files, error);
    end_progress();
    if (status == VMAFX_OK)
        return refuse_empty_selection(run, error);
    for (unsigned i = 0; status == VMAFX_ERROR_CANCELLED && i < run->input_count; i++)
        run->incomplete |= has_scores(run, i);
    return run->incomplete ? VMAFX_OK : status;
}

VmafxStatus score(Invocation *run, const Arguments *arguments, VmafxError *error)
{
    *run = (Invocation){.arguments = arguments, .files = arguments->files};
    run->files.map_files = true;
    run->files.on_progress = on_progress;
    VX_TRY(list_inputs(run, error));
    VmafxConfig config = arguments->config;
    config.inputs = run->input_count;
    config.on_warning = on_warning;
    config.on_note = on_note;
    config.user = run;
    VX_TRY(plan_outputs(run, error));
    VX_TRY(create_context(run, &config, error));
    VX_TRY(check_questions(run, error));
    VX_TRY(open_logs(run, error));
    VX_TRY(score_files(run, error));
    for (size_t i = 0; i < run->log_count; i++)
        VX_TRY(vmafx_log_write(run->logs[i], error));
    return VMAFX_OK;
}

void free_run(Invocation *run)
{
    for (size_t i = 0; i < run->log_count; i++)
        vmafx_log_destroy(run->logs[i]);
    free((void *)run->logs);
    free_inputs(run);
    vmafx_destroy(run->context);
    for (size_t i = 0; i < MAX_REQUESTS; i++)
        vmafx_model_destroy(run->models[i]);
}

const char *model_series(const Invocation *run, unsigned position)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(run->context, 0, i, &series); i++) {
        if (series.kind == VMAFX_SERIES_MODEL && !position--)
            return series.name;
    }
    return NULL;
}

double mean_of(const Invocation *run, unsigned input, const char *series)
{
    VmafxSeries found = {.size = sizeof found};
    for (unsigned i = 0; vmafx_series(run->context, input, i, &found); i++) {
        if (!strcmp(found.name, series) && !isnan(found.aggregate))
            return found.aggregate;
    }
    double value;
    const VmafxStatus status =
        vmafx_pool(run->context, input, series, "mean", VMAFX_ALL_FRAMES, &value, NULL);
    return status == VMAFX_OK ? value : NAN;
}
