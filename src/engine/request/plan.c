#include "engine/request/plan.h"

#include <string.h>

#include "engine/request/pair.h"
#include "engine/request/targets.h"
#include "metric/sides.h"
#include "picture/signature.h"
#include "twin/twin.h"

/* Of one metric on one core. */
#define SECONDS_PER_PIXEL 1.5e-9

Target vx_plan_target(const PlanSetup *setup, int input)
{
    const VmafxVideo *video = setup->videos[1 + input];
    Target target = setup->targets[input] ? *setup->targets[input]
                                          : vx_pair_target(setup->videos[0], video, setup->scale);
    if (setup->as_given)
        target.format = video->format;
    return target;
}

static Target target_of(const PlanSetup *setup, const Instance *instance, int input)
{
    Target target = vx_plan_target(setup, input);
    if (instance && instance->target)
        return vx_model_target(instance->target, &target,
                               setup->videos[setup->videos[0] ? 0 : 1 + input]);
    if (instance && instance->at_420)
        target.format.chroma = VMAFX_CHROMA_420;
    if (instance && instance->metric->reads_light && setup->videos[0])
        target = vx_light_target(target, setup->videos[0], setup->videos[1 + input]);
    if (instance && instance->metric->view)
        instance->metric->view(instance->options, &target);
    return target;
}

static bool same_target(Target a, Target b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* The view in which an instance, or without one the pair itself, has this input. */
static View *view_for(Plan *plan, const PlanSetup *setup, const Instance *instance, int input)
{
    View wanted = {.target = target_of(setup, instance, input)};
    for (int other = 0; other < plan->inputs; other++) {
        if ((instance && vx_is_absent(instance->absent_bits, other)) ||
            !same_target(target_of(setup, instance, other), wanted.target))
            continue;
        wanted.input_bits |= 1U << other;
        wanted.context_numbers[wanted.inputs] = setup->numbers ? setup->numbers[other] : 0;
        wanted.input_numbers[wanted.inputs++] = other;
    }
    View *view = plan->views;
    while (view < plan->views + plan->view_count &&
           !(view->input_bits == wanted.input_bits && same_target(view->target, wanted.target)))
        view++;
    if (view == plan->views + plan->view_count) {
        const VmafxFormat *format = &wanted.target.format;
        wanted.format = vx_format_of((int)format->width, (int)format->height, (int)format->depth,
                                     format->chroma);
        plan->views[plan->view_count++] = wanted;
    }
    /* Of views that are alike, the one in which most inputs share the reference. */
    const View *first = plan->first_view[input];
    if (!vx_compares_samples(&view->target))
        return view; /* its first planes may be too unlike, or too dear, to match frames by */
    if (!first || (same_target(first->target, view->target) && first->inputs < view->inputs))
        plan->first_view[input] = view;
    return view;
}

static bool can_join(const Measurement *measurement, const Instance *instance, const View *view)
{
    const Metric *metric = instance->metric;
    const Pass *pass = &measurement->pass;
    if (measurement->view != view || pass->metric != metric || !metric->shares ||
        pass->variant_count == VX_MAX_VARIANTS || instance->rust)
        return false;
    for (int i = 0; i < pass->variant_count; i++) {
        if (!metric->shares(pass->options[i], instance->options))
            return false;
    }
    return true;
}

static void place_instance(Plan *plan, const Instance *instance, const View *view)
{
    Measurement *measurement = plan->measurements;
    const Measurement *end = measurement + plan->measurement_count;
    while (measurement < end && !can_join(measurement, instance, view))
        measurement++;
    plan->measurement_count += measurement == end;
    if (instance->rust)
        measurement->twin = vx_twin_of(instance->metric);
    Pass *pass = &measurement->pass;
    measurement->view = view;
    measurement->instances[pass->variant_count] = instance;
    pass->metric = instance->rust ? &measurement->twin : instance->metric;
    pass->options[pass->variant_count++] = instance->options;
}

static VmafxStatus place_instances(Plan *plan, const Requests *requests, const PlanSetup *setup,
                                   VmafxError *error)
{
    size_t most = (size_t)plan->inputs;
    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        most += (size_t)plan->inputs;
    plan->views = vx_arena_alloc(&plan->arena, most * sizeof(View));
    plan->measurements = vx_arena_alloc(&plan->arena, most * sizeof(Measurement));
    if (!plan->views || !plan->measurements)
        return vx_out_of_memory(error);
    for (const Instance *instance = requests->instances; instance; instance = instance->next) {
        for (int input = 0; input < plan->inputs; input++) {
            if (vx_is_absent(instance->absent_bits, input))
                continue;
            const View *view = view_for(plan, setup, instance, input);
            if (view->input_numbers[0] == input)
                place_instance(plan, instance, view);
        }
    }
    for (int input = 0; input < plan->inputs; input++) {
        if (!plan->first_view[input])
            view_for(plan, setup, NULL, input);
    }
    return VMAFX_OK;
}

static VmafxStatus describe_sides(Pass *pass, const View *view, const PlanSetup *setup,
                                  VmafxError *error)
{
    pass->spelling = setup->spelling;
    pass->sides = vx_arena_alloc(&pass->arena, (size_t)(1 + view->inputs) * sizeof(Side));
    if (!pass->sides)
        return vx_out_of_memory(error);
    for (int side = 0; side <= view->inputs; side++) {
        const int source = side ? 1 + view->input_numbers[side - 1] : 0;
        /* Without a reference, a pass that reads one is refused once it is planned. */
        const int described = setup->videos[source] ? source : 1;
        const VmafxVideo *video = setup->videos[described];
        pass->sides[side] =
            (Side){.name = vx_arena_string(&pass->arena, vx_source_name(setup, source).text),
                   .stated = vx_stated_by(setup, described),
                   .chroma = vx_chroma_in(&view->target, video),
                   .depth = (int)video->format.depth,
                   .height = (int)vx_shown_format(video).height,
                   .frame_rate = video->frame_rate,
                   .image = setup->facts[source].image,
                   .still = setup->facts[source].still,
                   .floating = setup->facts[source].floating};
        if (vx_reformats(&view->target)) {
            pass->sides[side].stated = view->target.reformatted;
            pass->sides[side].depth = view->format.depth;
        }
        if (!pass->sides[side].name)
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

static void plan_batches(Plan *plan, Pass *pass)
{
    pass->handover_at = plan->handover_size;
    plan->handover_size += VX_ROUND_UP(pass->handover_size, VX_ALIGNMENT);
    plan->batch = plan->batch ? VX_MIN(plan->batch, pass->batch) : pass->batch;
    plan->batch_parts += pass->batch_parts;
}

static VmafxStatus plan_pass(Plan *plan, Measurement *measurement, const PlanSetup *setup,
                             Warnings *warnings, VmafxError *error)
{
    View *view = &plan->views[measurement->view - plan->views];
    Pass *pass = &measurement->pass;
    measurement->backend = "cpu";
    pass->format = view->format;
    pass->isa = plan->isa;
    pass->inputs = view->inputs;
    pass->input_numbers = setup->numbers ? view->context_numbers : NULL;
    pass->parts_wanted = setup->parts_wanted;
    pass->threads = setup->threads;
    pass->one_frame = setup->one_frame;
    pass->warnings = warnings;
    VX_TRY(describe_sides(pass, view, setup, error));
    VX_TRY(vx_pass_plan(pass, error));
    if (pass->measure_batch)
        plan_batches(plan, pass);

    measurement->values_at = plan->value_count;
    plan->value_count = vx_values_at(measurement, view->inputs, 0);
    plan->scratch_size = VX_MAX(plan->scratch_size, pass->scratch_size);
    if (pass->parts > 1)
        plan->largest_split_sums = VX_MAX(plan->largest_split_sums, pass->sums_size);
    const unsigned existing = vx_has_chroma(&view->format) ? PLANES_ALL : PLANES_LUMA;
    view->planes[0] |= pass->reference_planes & existing;
    view->planes[1] |= pass->distorted_planes & existing;
    view->history[0] = VX_MAX(view->history[0], pass->reference_history);
    view->history[1] = VX_MAX(view->history[1], pass->distorted_history);
    plan->history = VX_MAX(plan->history, VX_MAX(view->history[0], view->history[1]));
    plan->frames_before = VX_MAX(plan->frames_before, pass->frames_before);
    plan->frames_after = VX_MAX(plan->frames_after, pass->frames_after);
    if (plan->history > VX_MAX_HISTORY || plan->frames_before > VX_MAX_BEFORE ||
        plan->frames_after > VX_MAX_AFTER)
        return vx_fail(error, VMAFX_ERROR_OPTION, "a metric reads too many neighbouring frames");
    if (view->planes[0] && !setup->videos[0])
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "a model or feature reads the reference, but none is given: name it, or ask "
                       "only for measures that need none, such as cambi");
    return VMAFX_OK;
}

static size_t reserve_sums(Plan *plan, size_t bytes)
{
    const size_t at = plan->sums_size;
    plan->sums_size += VX_ROUND_UP(bytes, VX_ALIGNMENT);
    return at;
}

static void place_sums(Plan *plan, bool lasting)
{
    for (int i = 0; i < plan->measurement_count; i++) {
        Measurement *measurement = &plan->measurements[i];
        if ((measurement->pass.metric->aggregate != NULL) == lasting)
            measurement->sums_at = reserve_sums(plan, measurement->pass.sums_size);
    }
}

static void plan_signatures(Plan *plan)
{
    for (int input = 0; input < plan->inputs; input++) {
        View *view = &plan->views[plan->first_view[input] - plan->views];
        if (view->signs || !vx_has_signature(&view->format))
            continue;
        view->signs = true;
        view->planes[0] |= PLANES_LUMA;
        view->planes[1] |= PLANES_LUMA;
        view->patches_at = reserve_sums(plan, (size_t)(1 + view->inputs) * sizeof(Patches));
    }
}

static VmafxStatus add_rendition(Plan *plan, const Requests *requests, const PlanSetup *setup,
                                 const View *view, int number, VmafxError *error)
{
    Rendition *rendition = &plan->renditions[plan->rendition_count++];
    *rendition = (Rendition){number, view, .planes = view->planes[number > 0]};
    if (!rendition->planes)
        return VMAFX_OK;
    Conversion *conversion = &rendition->conversion;
    const VmafxVideo video = vx_reformats(&view->target)
                                 ? vx_described_for_targets(requests, setup, number)
                                 : *setup->videos[number];
    VX_TRY(vx_conversion_make(conversion, &video, &view->target, rendition->planes, plan->isa,
                              &plan->arena, error));
    Source *source = &plan->sources[number];
    source->stored = vx_stored_format(setup->videos[number]);
    source->planes |= conversion->stored_planes;
    source->history = VX_MAX(source->history, view->history[number > 0]);
    plan->scratch_size = VX_MAX(plan->scratch_size, conversion->scratch_size);
    return VMAFX_OK;
}

static VmafxStatus add_renditions(Plan *plan, const Requests *requests, const PlanSetup *setup,
                                  VmafxError *error)
{
    size_t count = 0;
    for (int i = 0; i < plan->view_count; i++)
        count += 1 + (size_t)plan->views[i].inputs;
    plan->renditions = vx_arena_alloc(&plan->arena, count * sizeof(Rendition));
    if (!plan->renditions)
        return vx_out_of_memory(error);
    for (View *view = plan->views; view < plan->views + plan->view_count; view++) {
        view->first_rendition = plan->rendition_count;
        VX_TRY(add_rendition(plan, requests, setup, view, 0, error));
        for (int i = 0; i < view->inputs; i++)
            VX_TRY(add_rendition(plan, requests, setup, view, 1 + view->input_numbers[i], error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_plan_make(Plan *plan, const Requests *requests, const PlanSetup *setup,
                         Warnings *warnings, VmafxError *error)
{
    *plan = (Plan){.isa = setup->isa, .inputs = setup->inputs};
    VX_TRY(vx_check_targets(requests, setup, error));
    VX_TRY(place_instances(plan, requests, setup, error));
    for (int i = 0; i < plan->measurement_count; i++)
        VX_TRY(plan_pass(plan, &plan->measurements[i], setup, warnings, error));
    plan->signs_unselected = setup->signs_unselected;
    if (setup->signs)
        plan_signatures(plan);
    place_sums(plan, true);
    plan->lasting_sums_size = plan->sums_size;
    place_sums(plan, false);
    return add_renditions(plan, requests, setup, error);
}

void vx_plan_free(Plan *plan)
{
    for (int i = 0; i < plan->measurement_count; i++)
        vx_pass_close(&plan->measurements[i].pass);
    vx_arena_free(&plan->arena);
    *plan = (Plan){0};
}

const View *vx_measured_view(const Plan *plan, int input)
{
    const View *found = NULL;
    for (int i = 0; i < plan->measurement_count; i++) {
        const View *view = plan->measurements[i].view;
        if (view->input_bits >> input & 1 && vx_compares_samples(&view->target))
            return plan->first_view[input];
        found = view->input_bits >> input & 1 ? view : found;
    }
    return found ? found : plan->first_view[input];
}

double vx_plan_frame_seconds(const Plan *plan, bool on_gpu)
{
    double pixels = 0;
    for (int i = 0; i < plan->measurement_count; i++) {
        const Pass *pass = &plan->measurements[i].pass;
        if (!on_gpu || pass->metric->plan_gpu)
            pixels += pass->cost * pass->format.width[0] * pass->format.height[0] * pass->inputs;
    }
    for (int i = 0; i < plan->rendition_count; i++) {
        const Format *to = &plan->renditions[i].conversion.to;
        if (plan->renditions[i].conversion.reformatting)
            pixels += (double)to->width[0] * to->height[0];
    }
    return pixels * SECONDS_PER_PIXEL;
}
