#include "trial.h"

#include <stdlib.h>
#include <string.h>

#include "../support/aligned.h"

static const Metric *guest;

void register_metric(const Metric *metric)
{
    guest = metric;
}

const Metric *trial_metric(const char *name)
{
    return guest && strcmp(guest->name, name) == 0 ? guest : vx_metric_named(name);
}

static void pin_description(Pass *pass, const char *name, const char *value)
{
    const unsigned number = (unsigned)strtoul(value, NULL, 10);
    for (Side *side = pass->sides; side <= pass->sides + pass->inputs; side++) {
        if (strcmp(name, "@rate") == 0)
            side->frame_rate = (VmafxRatio){number, 1};
        else if (strcmp(name, "@transfer") == 0)
            side->stated.transfer = number;
        else
            abort();
    }
}

static VmafxStatus add_variant(Pass *pass, char *text, VmafxError *error)
{
    const Metric *metric = pass->metric;
    void *options = vx_arena_alloc(&pass->arena, metric->options_size);
    vx_options_default(metric->options, options);
    for (char *item; (item = strsep(&text, ":"));) {
        const char *name = strsep(&item, "=");
        if (*name == '@' && item)
            pin_description(pass, name, item);
        else if (*name)
            VX_TRY(vx_option_set(metric->options, options, name, item ? item : "", &pass->arena,
                                 error));
    }
    if (metric->check)
        VX_TRY(metric->check(options, error));
    if (pass->variant_count && !(metric->shares && metric->shares(pass->options[0], options)))
        return vx_fail(error, VMAFX_ERROR_OPTION, "these variants cannot share a pass");
    pass->options[pass->variant_count++] = options;
    return VMAFX_OK;
}

VmafxStatus trial_plan(Trial *trial, const KernelCase *kernel, const Scene *scene, Setting setting,
                       VmafxError *error)
{
    *trial = (Trial){.pass = {.metric = trial_metric(kernel->metric),
                              .format = scene->format,
                              .isa = setting.isa,
                              .inputs = setting.inputs,
                              .sides = trial->sides,
                              .parts_wanted = setting.parts,
                              .threads = setting.parts,
                              .warnings = &trial->warnings},
                     .frames = scene_frames(scene, setting.first_input)};
    vx_warnings_init(&trial->warnings);
    for (int side = 0; side <= setting.inputs; side++)
        trial->sides[side] = scene->sides[side ? side + setting.first_input : 0];
    Pass *pass = &trial->pass;
    if (!pass->metric)
        return vx_fail(error, VMAFX_ERROR_NAME, "no metric '%s'", kernel->metric);
    char *rest = vx_arena_string(&pass->arena, kernel->options);
    for (int variant = 0; rest; variant++) {
        char *text = strsep(&rest, "|");
        if (setting.only_variant < 0 || setting.only_variant == variant)
            VX_TRY(add_variant(pass, text, error));
    }
    VX_TRY(vx_pass_plan(pass, error));

    /* Exact sizes, so that a sanitizer sees an overrun; stale bytes, as in the engine. */
    if (posix_memalign(&trial->scratch, VX_ALIGNMENT, pass->scratch_size) ||
        posix_memalign((void **)&trial->frames.handovers, VX_ALIGNMENT, pass->handover_size) ||
        posix_memalign((void **)&trial->sums, VX_ALIGNMENT, pass->sums_size) ||
        posix_memalign((void **)&trial->part_sums, VX_ALIGNMENT, pass->sums_size))
        return vx_out_of_memory(error);
    memset(trial->scratch, 0xA5 + 7 * (int)setting.isa, pass->scratch_size);
    memset(trial->frames.handovers, 0x5A + 7 * (int)setting.isa, pass->handover_size);
    return VMAFX_OK;
}

void trial_measure(Trial *trial)
{
    const Pass *pass = &trial->pass;
    memset(trial->sums, 0, pass->sums_size);
    if (!pass->measure)
        return;
    for (int part = 0; part < pass->batch_parts; part++)
        pass->measure_batch(pass, &(FrameBatch){1, {&trial->frames}}, part, trial->scratch);
    pass->measure(pass, &trial->frames, 0, trial->scratch, trial->sums);
    for (int part = 1; part < pass->parts; part++) {
        memset(trial->part_sums, 0, pass->sums_size);
        pass->measure(pass, &trial->frames, part, trial->scratch, trial->part_sums);
        for (size_t i = 0; i < pass->sums_size / sizeof(uint64_t); i++)
            trial->sums[i] += trial->part_sums[i];
    }
}

VmafxStatus trial_digest(Trial *trial, VmafxError *error)
{
    const Metric *metric = trial->pass.metric;
    if (!metric->digest)
        return VMAFX_OK;
    return metric->digest(&trial->pass, SCENE_HISTORY, trial->sums, trial->scratch, error);
}

void trial_score(const Trial *trial, int input, int variant, double values[VX_MAX_OUTPUTS])
{
    const Pass *pass = &trial->pass;
    double all[VX_MAX_OUTPUTS] = {0};
    if (pass->metric->score)
        pass->metric->score(pass, trial->sums, (Subject){input, variant, SCENE_HISTORY}, all);
    memset(values, 0, sizeof all);
    for (int i = 0; pass->metric->outputs[i].name; i++) {
        const Output *output = &pass->metric->outputs[i];
        if (!output->wanted || output->wanted(pass->options[variant], &pass->format))
            values[i] = all[i];
    }
}

void trial_close(Trial *trial)
{
    vx_pass_close(&trial->pass);
    vx_warnings_free(&trial->warnings);
    free_aligned(trial->scratch);
    free_aligned(trial->frames.handovers);
    free_aligned(trial->sums);
    free_aligned(trial->part_sums);
}
