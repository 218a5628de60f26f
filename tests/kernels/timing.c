/* Times each form of a kernel: the best of several runs, in the thread's own CPU time. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "device.h"
#include "request.h"

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void print_scores(const Trial *trial)
{
    for (int variant = 0; variant < trial->pass.variant_count; variant++) {
        double values[VX_MAX_OUTPUTS];
        trial_score(trial, 0, variant, values);
        for (int i = 0; trial->pass.metric->outputs[i].name; i++) {
            if (values[i] != 0)
                printf("    %s %.17g\n", trial->pass.metric->outputs[i].name, values[i]);
        }
    }
}

static VmafxStatus time_trial(Trial *trial, const KernelCase *kernel, const Request *request,
                              VmafxError *error)
{
    double measuring = INFINITY;
    double digesting = INFINITY;
    for (int i = 0; i < (trial->pass.isa == ISA_C ? 1 : request->repeats); i++) {
        const double start = cpu_milliseconds();
        trial_measure(trial);
        const double middle = cpu_milliseconds();
        VX_TRY(trial_digest(trial, error));
        digesting = fmin(digesting, cpu_milliseconds() - middle);
        measuring = fmin(measuring, middle - start);
    }
    printf("%-14s %-10s %9.3f ms + %.3f ms digest, %zu KiB scratch  %s\n", kernel->metric,
           vx_isa_name(trial->pass.isa), measuring, digesting, trial->pass.scratch_size / 1024,
           kernel->options);
    if (request->scores)
        print_scores(trial);
    return VMAFX_OK;
}

/* Also compares with the CPU, since the checks use only small frames. */
static VmafxStatus time_device(Trial *trial, const Request *request, VmafxError *error)
{
    if (!trial->pass.metric->plan_gpu)
        return VMAFX_OK;
    trial_measure(trial);
    memcpy(trial->part_sums, trial->sums, trial->pass.sums_size);
    VX_TRY(device_time(trial, request->backend, error));
    if (memcmp(trial->part_sums, trial->sums, trial->pass.sums_size) != 0)
        return vx_fail(error, VMAFX_ERROR_BACKEND, "FAIL: the sums differ from the CPU's");
    printf("  the sums equal the CPU's\n");
    return VMAFX_OK;
}

bool time_case(const KernelCase *kernel, const Request *request)
{
    Scene scene;
    if (!request->files[0]) {
        scene_draw(&scene,
                   vx_format_of(request->width, request->height, request->depth, VMAFX_CHROMA_420),
                   request->inputs, PATTERN_NATURAL, request->seed);
    } else if (!scene_read(&scene, request->files[0], request->files[1], request->inputs)) {
        printf("cannot read three 4:2:0 frames from each file\n");
        return false;
    }
    VmafxError error = {0};
    for (Isa isa = ISA_C; isa < ISA_COUNT && error.status == VMAFX_OK; isa++) {
        if (!request_covers(request, isa))
            continue;
        Trial trial;
        const Setting setting = {isa, request->parts, 0, request->inputs, -1, NULL};
        if (trial_plan(&trial, kernel, &scene, setting, &error) != VMAFX_OK ||
            time_trial(&trial, kernel, request, &error) != VMAFX_OK)
            printf("%s: %s\n", kernel->metric, error.message);
        trial_close(&trial);
    }
    if (request->backend) {
        Trial trial;
        const Setting setting = {vx_best_isa(0), 1, 0, request->inputs, -1, request->backend};
        if (trial_plan(&trial, kernel, &scene, setting, &error) != VMAFX_OK ||
            time_device(&trial, request, &error) != VMAFX_OK)
            printf("%s: %s\n", kernel->metric, error.message);
        trial_close(&trial);
    }
    scene_free(&scene);
    return error.status == VMAFX_OK;
}
