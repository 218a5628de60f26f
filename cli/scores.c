/* What a run prints when it is done. */
#include <string.h>

#include "cli.h"
#include "os/console.h"
#include "os/file.h"

static void print_mean(const Run *run, FILE *file, const char *before, const char *series)
{
    const int digits = (int)run->arguments->log.precision;
    if (digits)
        fprintf(file, "%s%.*g", before, digits, mean_of(run, 0, series));
    else
        fprintf(file, "%s%f", before, mean_of(run, 0, series));
}

static void print_interval(const Run *run, FILE *file, const ModelRequest *model)
{
    static const char *const parts[][2] = {{": ", "bagging"},
                                           {", ci.p95: [", "ci_p95_lo"},
                                           {", ", "ci_p95_hi"},
                                           {"], stddev: ", "stddev"}};
    fputs(model_label(model), file);
    for (size_t i = 0; i < COUNT(parts); i++) {
        char series[MAX_VALUE];
        snprintf(series, sizeof series, "%s_%s", model->config.name, parts[i][1]);
        print_mean(run, file, parts[i][0], series);
    }
    fputc('\n', file);
}

static void print_line(const Run *run, FILE *file, const char *label, const char *series)
{
    fputs(label, file);
    print_mean(run, file, ": ", series);
    fputc('\n', file);
}

static void print_features(const Run *run, FILE *file)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(run->context, 0, i, &series); i++) {
        if (series.kind == VMAFX_SERIES_FEATURE || series.kind == VMAFX_SERIES_MODEL)
            print_line(run, file, series.name, series.name);
    }
}

static void print_models(const Run *run, FILE *file)
{
    const Requests *requests = &run->arguments->requests;
    for (size_t i = 0; i < requests->model_count; i++)
        print_line(run, file, model_label(&requests->models[i]), requests->models[i].config.name);
    for (size_t i = 0; i < requests->model_count; i++) {
        if (vmafx_model_member_count(run->models[i]))
            print_interval(run, file, &requests->models[i]);
    }
    const char *series;
    for (unsigned i = 0; (series = model_series(run, i)); i++) {
        if (!is_trained(requests, series))
            print_line(run, file, series, series);
    }
}

static VmafxStatus print_table(const Run *run, const char *path, VmafxError *error)
{
    const VmafxLogConfig config =
        VMAFX_INIT(VmafxLogConfig, .path = path, .format = VMAFX_LOG_TABLE,
                   .precision = run->arguments->log.precision);
    VmafxLog *log;
    TRY(vmafx_log_open(&log, run->context, &config, error));
    const VmafxStatus status = vmafx_log_write(log, error);
    vmafx_log_destroy(log);
    return status;
}

static bool is_standard_output(const char *path)
{
    return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}

VmafxStatus print_scores(const Run *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    const bool several = arguments->config.inputs > 1;
    const bool aside = (arguments->log.path && !several) ||
                       is_standard_output(arguments->summary) ||
                       is_standard_output(arguments->report);
    if (aside && (arguments->quiet || !vx_is_terminal(VX_STANDARD_ERROR)))
        return VMAFX_OK;
    if (several)
        return print_table(run, aside ? "/dev/stderr" : "-", error);
    const bool features = arguments->no_prediction || !model_series(run, 0);
    (features ? print_features : print_models)(run, aside ? stderr : stdout);
    return VMAFX_OK;
}
