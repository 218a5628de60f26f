#include "engine/request/plan.h"

#include "twin/twin.h"

static VmafxStatus check_format(const VmafxFormat *format, VmafxError *error)
{
    if (!format->width || !format->height || format->width > VMAFX_MAX_SIDE ||
        format->height > VMAFX_MAX_SIDE)
        return vx_fail(error, VMAFX_ERROR_INPUT, "cannot score %ux%u: a side must be from 1 to %d",
                       format->width, format->height, VMAFX_MAX_SIDE);
    if (format->depth < 8 || format->depth > 16)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot score %u bits: the depth must be from 8 to 16", format->depth);
    if ((unsigned)format->chroma > VMAFX_CHROMA_400)
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown chroma format %u",
                       (unsigned)format->chroma);
    return VMAFX_OK;
}

static bool can_join(const Job *job, const Instance *instance)
{
    const Metric *metric = instance->metric;
    if (job->pass.metric != metric || !metric->shares ||
        job->pass.variant_count == VX_MAX_VARIANTS || instance->rust)
        return false;
    for (int i = 0; i < job->pass.variant_count; i++) {
        if (!metric->shares(job->pass.options[i], instance->options))
            return false;
    }
    return true;
}

static void place_instance(Plan *plan, const Instance *instance)
{
    Job *job = plan->jobs;
    while (job < plan->jobs + plan->job_count && !can_join(job, instance))
        job++;
    if (job == plan->jobs + plan->job_count)
        plan->job_count++;
    if (instance->rust)
        job->twin = vx_twin_of(instance->metric);
    job->pass.metric = instance->rust ? &job->twin : instance->metric;
    job->instances[job->pass.variant_count] = instance;
    job->pass.options[job->pass.variant_count++] = instance->options;
}

static void add_needs(Plan *plan, Job *job)
{
    const Pass *pass = &job->pass;
    job->sums_at = plan->sums_size;
    job->values_at = plan->value_count;
    plan->sums_size += VX_ROUND_UP(pass->sums_size, VX_ALIGNMENT);
    plan->value_count = vx_values_at(job, plan->inputs, 0);
    plan->scratch_size = VX_MAX(plan->scratch_size, pass->scratch_size);
    if (pass->parts > 1)
        plan->largest_split_sums = VX_MAX(plan->largest_split_sums, pass->sums_size);
    const unsigned existing =
        plan->format.width[1] && plan->format.height[1] ? PLANES_ALL : PLANES_LUMA;
    plan->planes[0] |= pass->reference_planes & existing;
    plan->planes[1] |= pass->distorted_planes & existing;
    plan->history[0] = VX_MAX(plan->history[0], pass->reference_history);
    plan->history[1] = VX_MAX(plan->history[1], pass->distorted_history);
    plan->frames_before = VX_MAX(plan->frames_before, pass->frames_before);
    plan->frames_after = VX_MAX(plan->frames_after, pass->frames_after);
}

VmafxStatus vx_plan_make(Plan *plan, const Requests *requests, const VmafxFormat *format, Isa isa,
                         int inputs, int parts_wanted, Warnings *warnings, VmafxError *error)
{
    *plan = (Plan){.isa = isa, .inputs = inputs};
    VX_TRY(check_format(format, error));
    plan->format =
        vx_format_of((int)format->width, (int)format->height, (int)format->depth, format->chroma);

    size_t instance_count = 0;
    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        instance_count++;
    plan->jobs = vx_alloc(instance_count * sizeof *plan->jobs);
    if (!plan->jobs)
        return vx_out_of_memory(error);
    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        place_instance(plan, instance);

    for (Job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        job->backend = "cpu";
        job->pass.format = plan->format;
        job->pass.isa = isa;
        job->pass.inputs = inputs;
        job->pass.parts_wanted = parts_wanted;
        job->pass.warnings = warnings;
        VX_TRY(vx_pass_plan(&job->pass, error));
        add_needs(plan, job);
    }
    if (plan->frames_before > VX_MAX_BEFORE || plan->frames_after > VX_MAX_AFTER)
        return vx_fail(error, VMAFX_ERROR_OPTION, "a metric reads too many neighbouring frames");
    return VMAFX_OK;
}

void vx_plan_free(Plan *plan)
{
    for (int i = 0; i < plan->job_count; i++)
        vx_pass_close(&plan->jobs[i].pass);
    vx_free(plan->jobs);
    *plan = (Plan){0};
}
