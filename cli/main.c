#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "cli.h"
#include "os/console.h"
#include "os/interrupt.h"
#include "os/process.h"

enum { EXIT_WARNED = 3, EXIT_LOW_SCORE = 4, EXIT_INTERRUPTED = 130 };

static int report_failure(VmafxStatus status, const VmafxError *error)
{
    print_line(stderr, "vmaf: error: %s", error->message);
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

static bool scores_too_low(const Invocation *run, unsigned input)
{
    const Arguments *arguments = run->arguments;
    bool low = false;
    const char *name;
    for (unsigned i = 0; (name = model_series(run, i)); i++) {
        if (arguments->requests.model_count && !is_trained(&arguments->requests, name))
            continue; /* a learned model has a scale of its own */
        const double mean = mean_of(run, input, name);
        if (mean >= arguments->min_score)
            continue;
        print_line(stderr, "vmaf: the mean %s of \"%s\" is %f, below --min_score %g", name,
                   name_of(&run->inputs[input]), mean, arguments->min_score);
        low = true;
    }
    return low;
}

typedef struct Faults {
    bool low;
    bool warned; /* about the inputs */
} Faults;

/* Names each input and rule that fails. */
static VmafxStatus find_faults(const Invocation *run, Faults *faults, VmafxError *error)
{
    const VmafxQuestions *questions = &run->arguments->questions;
    if (run->incomplete || !(questions->require || questions->anchor || run->arguments->strict))
        return VMAFX_OK;
    char *text;
    VX_TRY(vmafx_decide(run->context, questions, &text, error));
    json_t *answers = json_loads(text, 0, NULL);
    vmafx_free(text);
    if (!answers)
        return vx_out_of_memory(error);
    for (unsigned input = 0; input < run->input_count; input++) {
        const json_t *own = json_array_get(json_object_get(answers, "inputs"), input);
        const json_t *failures = json_object_get(own, "failures");
        faults->warned |= json_is_true(json_object_get(own, "warned"));
        for (size_t i = 0; i < json_array_size(failures); i++) {
            print_line(stderr, "vmaf: \"%s\" fails %s", name_of(&run->inputs[input]),
                       json_string_value(json_object_get(json_array_get(failures, i), "message")));
            faults->low = true;
        }
    }
    json_decref(answers);
    return VMAFX_OK;
}

static int verdict(const Invocation *run, Faults faults)
{
    const Arguments *arguments = run->arguments;
    if (vx_interrupted()) {
        fputs(run->incomplete ? "vmaf: interrupted: the results cover only the frames done so far\n"
                              : "vmaf: interrupted after the last frame: the scores are whole\n",
              stderr);
        return EXIT_INTERRUPTED;
    }
    for (unsigned i = 0; !isnan(arguments->min_score) && i < run->input_count; i++)
        faults.low |= scores_too_low(run, i);
    if (!arguments->strict || !faults.warned)
        return faults.low ? EXIT_LOW_SCORE : 0;
    fputs("vmaf: --strict: there were warnings about the inputs\n", stderr);
    return EXIT_WARNED;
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
    if (arguments->action == ACTION_CHECK_DEVICE)
        return print_device_check(arguments, error);
    if (arguments->action != ACTION_SCORE)
        return print_listing(arguments->action, error);

    Invocation run;
    VmafxStatus status = score(&run, arguments, error);
    if (status == VMAFX_OK)
        status = print_scores(&run, error);
    Faults faults = {0};
    if (status == VMAFX_OK)
        status = find_faults(&run, &faults, error);
    if (status == VMAFX_OK)
        *exit_status = verdict(&run, faults);
    free_run(&run);
    return status;
}

static VmafxStatus hand_over_to_python(char **words, VmafxError *error)
{
    static char program[] = "vmafx";
    words[0] = program;
    const int cause = vx_hand_over((const char *const *)words);
    return vx_fail(error, VMAFX_ERROR_NAME,
                   "`vmaf %s` needs the Python package's `vmafx` command, which cannot be run: %s. "
                   "Install it with `pip install` and vmafx's wheel or source folder, and have its "
                   "commands on the PATH",
                   words[1], strerror(cause));
}

static VmafxStatus obey(int count, char **words, int *exit_status, VmafxError *error)
{
    const char *command = count > 1 ? words[1] : "";
    if (!strcmp(command, "batch") || !strcmp(command, "train") || !strcmp(command, "mcp"))
        return hand_over_to_python(words, error);
    if (!strcmp(command, "search")) {
        bool missed = false;
        const VmafxStatus status = search_for_setting(count - 2, words + 2, &missed, error);
        *exit_status = missed ? EXIT_LOW_SCORE : 0;
        return status;
    }
    static Arguments arguments;
    VmafxStatus status = parse_arguments(&arguments, count, words, error);
    if (status == VMAFX_OK)
        status = act(&arguments, exit_status, error);
    free_arguments(&arguments);
    return status;
}

int main(int count, char **words)
{
    VmafxError error = {0};
    int exit_status = 0;
    VmafxStatus status = vx_start_program(&count, &words) ? obey(count, words, &exit_status, &error)
                                                          : vx_out_of_memory(&error);
    if (status == VMAFX_OK && (fflush(stdout) || ferror(stdout)))
        status = vx_fail(&error, VMAFX_ERROR_OUTPUT, "cannot write to standard output: %s",
                         strerror(errno));
    if (status != VMAFX_OK)
        exit_status = report_failure(status, &error);
    vx_end_if_terminated();
    return exit_status;
}
