/* Checks every vector kernel against plain C, or times it. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "metric/cvvdp/trained.h"
#include "request.h"
#include "twin/twin.h"

static const char usage[] =
    "usage: kernels [FLAGS] [METRIC]...\n"
    "  --seed N  --trials N  --isa NAME  --verbose\n"
    "  --backend NAME           only the GPU kernels, on: emulator, cuda, hip, sycl or opencl\n"
    "  --options 'a=1:b=2|a=3'  these variants, in place of the metric's cases\n"
    "  --limits                 the largest frames, most inputs and variants, and options' ends\n"
    "  --census                 every GPU kernel is used, and is in every back end\n"
    "  --bench                  time each metric's first case, with:\n"
    "    -r REF.y4m -d DIS.y4m  their third frame; or --width N --height N --depth N\n"
    "    --inputs N  --parts N  --repeats N  --scores\n";

static const KernelCase *cases[512];
static size_t case_count;

void register_cases(const KernelCase *more, size_t count)
{
    if (case_count + count > VX_COUNT(cases))
        abort();
    for (size_t i = 0; i < count; i++)
        cases[case_count++] = &more[i];
}

typedef struct Arguments {
    Request request;
    bool bench;
    bool census;
    bool limits;
    const char *options;
} Arguments;

static int isa_named(const char *name)
{
    Isa isa = ISA_C;
    while (isa < ISA_COUNT && strcmp(vx_isa_name(isa), name) != 0)
        isa++;
    return isa < ISA_COUNT && vx_isa_available(isa) ? (int)isa : -1;
}

static bool parse(int argc, char **argv, Arguments *arguments)
{
    // clang-format off
    static const struct option flags[] = {
        {"seed", 1, 0, 's'}, {"trials", 1, 0, 't'}, {"isa", 1, 0, 'i'}, {"verbose", 0, 0, 'v'},
        {"options", 1, 0, 'o'}, {"bench", 0, 0, 'b'}, {"width", 1, 0, 'w'}, {"height", 1, 0, 'h'},
        {"depth", 1, 0, 'D'}, {"inputs", 1, 0, 'n'}, {"parts", 1, 0, 'p'}, {"repeats", 1, 0, 'R'},
        {"scores", 0, 0, 'S'}, {"backend", 1, 0, 'B'}, {"census", 0, 0, 'C'},
        {"limits", 0, 0, 'L'}, {0}};
    Request *request = &arguments->request;
    for (int flag; (flag = getopt_long(argc, argv, "r:d:", flags, NULL)) != -1;) {
        const char *text = optarg ? optarg : "";
        const int number = (int)strtol(text, NULL, 10);
        switch (flag) {
        case 's': request->seed = (uint64_t)number; break;
        case 't': request->trials = number; break;
        case 'v': request->verbose = true; break;
        case 'o': arguments->options = text; break;
        case 'b': arguments->bench = true; break;
        case 'r': request->files[0] = text; break;
        case 'd': request->files[1] = text; break;
        case 'w': request->width = number; break;
        case 'h': request->height = number; break;
        case 'D': request->depth = number; break;
        case 'n': request->inputs = VX_CLAMP(number, 1, VMAFX_MAX_INPUTS); break;
        case 'p': request->parts = VX_MAX(number, 1); break;
        case 'R': request->repeats = number; break;
        case 'S': request->scores = true; break;
        case 'B': request->backend = text; break;
        case 'C': arguments->census = true; break;
        case 'L': arguments->limits = true; break;
        case 'i':
            request->only_isa = isa_named(text);
            if (request->only_isa < 0)
                return false;
            break;
        default: return false;
        }
    }
    // clang-format on
    return !request->files[0] == !request->files[1];
}

/* Returns the number of failures. A metric with no case is one. */
static int run_metric(const char *metric, const Arguments *arguments, int *passed)
{
    int failed = 0;
    int found = 0;
    if (strcmp(metric, "cvvdp") == 0 && !vx_cvvdp_has_data()) {
        printf("skipped: this build lacks cvvdp's data\n");
        return 0;
    }
    for (size_t i = 0; i < case_count; i++) {
        if (strcmp(cases[i]->metric, metric) != 0 ||
            (found && (arguments->bench || arguments->limits || arguments->options)))
            continue;
        KernelCase kernel = *cases[i];
        if (arguments->options)
            kernel.options = arguments->options;
        int trials = arguments->request.trials ? arguments->request.trials : kernel.trials;
        if (!trials)
            trials = found ? 8 : 40;
        const bool good = arguments->bench    ? time_case(&kernel, &arguments->request)
                          : arguments->limits ? check_limits(&kernel, &arguments->request)
                                              : check_case(&kernel, trials, &arguments->request);
        *passed += good;
        failed += !good;
        found++;
    }
    if (!found)
        printf("%s FAIL: no case in tests/kernels/\n", metric);
    return failed + !found;
}

int main(int argc, char **argv)
{
    Arguments arguments = {.request = {.seed = 1,
                                       .only_isa = -1,
                                       .width = 1920,
                                       .height = 1080,
                                       .depth = 8,
                                       .inputs = 1,
                                       .parts = 1,
                                       .repeats = 10}};
    if (!parse(argc, argv, &arguments)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (arguments.census)
        return !take_census(cases, case_count);
    for (Isa isa = ISA_C; isa < ISA_COUNT && !arguments.bench; isa++) {
        if (!vx_isa_available(isa))
            printf("skipped %s: this processor lacks it\n", vx_isa_name(isa));
    }
    int passed = 0;
    int failed = 0;
    for (int i = optind; i < argc; i++)
        failed += run_metric(argv[i], &arguments, &passed);
    for (const Metric *const *metric = vx_metrics; optind == argc && *metric; metric++) {
        if (!vx_only_in_rust(*metric)) /* it has one form, so there is nothing to compare */
            failed += run_metric((*metric)->name, &arguments, &passed);
    }
    if (!arguments.bench)
        printf("%d passed, %d failed\n", passed, failed);
    enum { SKIPPED = 77 };
    return failed ? 1 : passed ? 0 : SKIPPED;
}
