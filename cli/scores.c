/* What a run prints when it is done. */
#include <string.h>

#include "cli.h"
#include "os/console.h"
#include "os/file.h"

typedef struct Number {
    char text[400]; /* the largest double, without an exponent */
} Number;

/* The mean of the series whose name is `series` and then `ending`. */
static Number mean_text(const Invocation *run, const char *series, const char *ending)
{
    char name[MAX_VALUE];
    snprintf(name, sizeof name, "%s%s", series, ending);
    const int digits = (int)run->arguments->log.precision;
    Number number;
    snprintf(number.text, sizeof number.text, digits ? "%.*g" : "%.*f", digits ? digits : 6,
             mean_of(run, 0, name));
    return number;
}

static const char *mark_of(const Invocation *run)
{
    return run->incomplete ? " (incomplete)" : "";
}

static void print_mean(const Invocation *run, FILE *file, const char *label, const char *series)
{
    print_line(file, "%s: %s%s", label, mean_text(run, series, "").text, mark_of(run));
}

static void print_interval(const Invocation *run, FILE *file, const VmafxRequest *model)
{
    print_line(file, "%s: %s, ci.p95: [%s, %s], stddev: %s%s", model->subject,
               mean_text(run, model->series, "_bagging").text,
               mean_text(run, model->series, "_ci_p95_lo").text,
               mean_text(run, model->series, "_ci_p95_hi").text,
               mean_text(run, model->series, "_stddev").text, mark_of(run));
}

static void print_features(const Invocation *run, FILE *file)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(run->context, 0, i, &series); i++) {
        if (series.kind == VMAFX_SERIES_FEATURE || series.kind == VMAFX_SERIES_MODEL)
            print_mean(run, file, series.name, series.name);
    }
}

/* Each is called after the model that ran, and the display that it was for. */
static VmafxStatus print_trained_models(const Invocation *run, FILE *file, VmafxError *error)
{
    json_t *receipt;
    VX_TRY(read_receipt(run->context, &receipt, error));
    const json_t *facts = json_object_get(receipt, "provenance");
    const char *display =
        json_string_value(json_object_get(json_object_get(facts, "display"), "name"));
    const Selection *requests = &run->arguments->requests;
    for (size_t i = 0; i < requests->model_count; i++) {
        const json_t *model = json_array_get(json_object_get(facts, "models"), i);
        const char *version = json_string_value(json_object_get(model, "version"));
        char label[MAX_VALUE + 32];
        snprintf(label, sizeof label, "%s%s%s", version ? version : requests->models[i]->subject,
                 display ? "@" : "", display ? display : "");
        print_mean(run, file, label, requests->models[i]->series);
    }
    json_decref(receipt);
    return VMAFX_OK;
}

static VmafxStatus print_models(const Invocation *run, FILE *file, VmafxError *error)
{
    const Selection *requests = &run->arguments->requests;
    VX_TRY(print_trained_models(run, file, error));
    for (size_t i = 0; i < requests->model_count; i++) {
        if (vmafx_model_member_count(run->models[i]))
            print_interval(run, file, requests->models[i]);
    }
    const char *series;
    for (unsigned i = 0; (series = model_series(run, i)); i++) {
        if (!is_trained(requests, series))
            print_mean(run, file, series, series);
    }
    return VMAFX_OK;
}

static void print_listed(const Invocation *run, FILE *file, bool all)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(run->context, 0, i, &series); i++) {
        if (series.kind == VMAFX_SERIES_FEATURE &&
            series.listing >= (all ? VMAFX_LISTED_IN_FULL : VMAFX_LISTED_ALWAYS))
            print_mean(run, file, series.name, series.name);
    }
}

static VmafxStatus print_table(const Invocation *run, const char *path, bool full,
                               VmafxError *error)
{
    VmafxLogConfig config = run->arguments->log;
    config.path = path;
    config.format = VMAFX_LOG_TABLE;
    config.full_table = full;
    VmafxLog *log;
    VX_TRY(vmafx_log_open(&log, run->context, &config, error));
    const VmafxStatus status = vmafx_log_write(log, error);
    vmafx_log_destroy(log);
    return status;
}

static bool is_standard_output(const char *path)
{
    return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}

/* One input's means take a line each, unless there is more to say. */
static bool needs_table(const Invocation *run, bool all)
{
    const Arguments *arguments = run->arguments;
    return run->input_count > 1 || arguments->log.full_table || (all && arguments->log.pool) ||
           vmafx_segment(run->context, 0, 0, &VMAFX_INIT(VmafxSegment, .first_frame = 0));
}

VmafxStatus print_scores(const Invocation *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    const bool aside =
        (arguments->log.path && run->input_count == 1) || is_standard_output(arguments->summary) ||
        is_standard_output(arguments->ladder) || is_standard_output(arguments->report);
    if (aside && (arguments->quiet || !vx_is_terminal(VX_STANDARD_ERROR)))
        return VMAFX_OK;
    FILE *file = aside ? stderr : stdout;
    const bool all = shows_all(arguments, aside ? VX_STANDARD_ERROR : VX_STANDARD_OUTPUT);
    if (needs_table(run, all))
        return print_table(run, aside ? "/dev/stderr" : "-", all, error);
    if (arguments->no_prediction || !model_series(run, 0)) {
        print_features(run, file);
        return VMAFX_OK;
    }
    VX_TRY(print_models(run, file, error));
    print_listed(run, file, all);
    return VMAFX_OK;
}
