#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

enum { EXIT_WARNED = 3, EXIT_LOW_SCORE = 4, EXIT_INTERRUPTED = 130 };

void set_error(VmafxError *error, VmafxStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static int report_failure(VmafxStatus status, const VmafxError *error)
{
    fprintf(stderr, "vmaf: error: %s\n", error->message);
    switch (status) {
    case VMAFX_ERROR_USAGE:
        fputs("Run `vmaf --help` for the flags.\n", stderr);
        return 1;
    case VMAFX_ERROR_NAME:
        return 1;
    case VMAFX_ERROR_BACKEND:
        return 100;
    case VMAFX_ERROR_FRAME:
        return 234;
    case VMAFX_ERROR_CANCELLED:
        return EXIT_INTERRUPTED;
    default:
        return 255;
    }
}

static bool warned_of_inputs(const Result *result)
{
    static const char *const codes[] = {"aspect",     "frame_rate", "interlaced", "length",
                                        "misaligned", "model_fit",  "range",      "format_change",
                                        "damaged",    "subsample",  "transfer"};
    size_t at;
    const json_t *warning;
    json_array_foreach (json_object_get(result->receipt, "warnings"), at, warning) {
        const char *code = json_string_value(json_object_get(warning, "code"));
        for (size_t i = 0; code && i < COUNT(codes); i++) {
            if (!strcmp(code, codes[i]))
                return true;
        }
    }
    return false;
}

static bool scores_too_low(const Arguments *arguments, const Result *result)
{
    bool low = false;
    for (size_t i = 0; i < arguments->requests.model_count; i++) {
        const char *name = arguments->requests.models[i].config.name;
        const double mean = pooled(result, name, "mean");
        if (mean >= arguments->min_score)
            continue;
        fprintf(stderr, "vmaf: the mean %s of \"%s\" is %f, below --min_score %g\n", name,
                result->path, mean, arguments->min_score);
        low = true;
    }
    return low;
}

static int verdict(const Run *run)
{
    if (run->interrupted) {
        fputs("vmaf: interrupted: the results cover only the frames done so far\n", stderr);
        return EXIT_INTERRUPTED;
    }
    bool warned = false;
    bool low = false;
    for (size_t i = 0; i < run->result_count; i++) {
        warned |= run->arguments->strict && warned_of_inputs(&run->results[i]);
        low |= run->arguments->has_min_score && scores_too_low(run->arguments, &run->results[i]);
    }
    if (warned)
        fputs("vmaf: --strict: there were warnings about the inputs\n", stderr);
    return warned ? EXIT_WARNED : low ? EXIT_LOW_SCORE : 0;
}

static bool is_standard_output(const char *path)
{
    return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}

static VmafxStatus present(const Run *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    const bool taken =
        is_standard_output(arguments->log.path) || is_standard_output(arguments->summary);
    if (!taken && (!arguments->log.path || run->result_count > 1))
        print_scores(run, stdout);
    else if (!arguments->quiet && isatty(STDERR_FILENO))
        print_scores(run, stderr);
    if (arguments->summary)
        TRY(write_whole(arguments->summary, write_summary, run, error));
    return VMAFX_OK;
}

static VmafxStatus act(const Arguments *arguments, int *exit_status, VmafxError *error)
{
    if (arguments->action == ACTION_HELP) {
        print_help();
        return VMAFX_OK;
    }
    if (arguments->action == ACTION_VERSION) {
        fprintf(stderr, "%s\n", vmafx_version());
        return VMAFX_OK;
    }
    if (arguments->action != ACTION_SCORE)
        return print_listing(arguments->action, error);

    Run run;
    VmafxStatus status = score(&run, arguments, error);
    if (status == VMAFX_OK)
        status = present(&run, error);
    if (status == VMAFX_OK)
        *exit_status = verdict(&run);
    free_run(&run);
    return status;
}

int main(int count, char **words)
{
    static Arguments arguments;
    VmafxError error = {0};
    int exit_status = 0;
    VmafxStatus status = parse_arguments(&arguments, count, words, &error);
    if (status == VMAFX_OK)
        status = act(&arguments, &exit_status, &error);
    if (status == VMAFX_OK && (fflush(stdout) || ferror(stdout)))
        status = fail(&error, VMAFX_ERROR_OUTPUT, "cannot write to standard output: %s",
                      strerror(errno));
    free_requests(&arguments.requests);
    return status == VMAFX_OK ? exit_status : report_failure(status, &error);
}
