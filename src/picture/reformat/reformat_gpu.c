/* A reformatting as the steps of a GPU's program. A change of the number format has no launch of
 * its own where a neighbour can make it. */
#include "picture/reformat/reformat_gpu.h"

#include "gpu/program.h"
#include "picture/reformat/formula.h"
#include "picture/reformat/reformat.h"

static const Rescale unchanged = {1, 0};

/* Planes that share their launches. */
typedef struct PlaneSet {
    GpuProgram *program;
    int first;
    int count;
} PlaneSet;

static Port port_of(const PlaneSet *set, const Picture *picture, int depth)
{
    Port port = {.depth = depth, .rescale = unchanged};
    for (int i = 0; i < set->count; i++) {
        port.data[i] = (uint8_t *)picture->plane[set->first + i].data;
        port.stride[i] = (int)picture->plane[set->first + i].stride;
    }
    return port;
}

static Port new_port(const PlaneSet *set, int width, int height, int depth)
{
    Port port = {.depth = depth, .rescale = unchanged};
    for (int i = 0; i < set->count; i++) {
        port.stride[i] = VX_ROUND_UP(width * sample_bytes(depth), GPU_ROW_ALIGNMENT);
        port.data[i] = vx_gpu_buffer(set->program, (size_t)port.stride[i] * height);
    }
    return port;
}

static Filter uploaded(Filter filter, GpuProgram *program)
{
    const size_t outputs = (size_t)filter.outputs;
    filter.first = vx_gpu_table(program, filter.first, outputs * sizeof *filter.first);
    filter.weights =
        vx_gpu_table(program, filter.weights, outputs * filter.words * sizeof *filter.weights);
    return filter;
}

static void launch_stage(const PlaneSet *set, const Stage *stage, Port from, Port to)
{
    static const char *const kernels[] = {"reformat_rescale", "reformat_across", "reformat_down"};
    StageArguments arguments = {from, to, .width = stage->width, .height = stage->height};
    if (stage->kind == STAGE_RESCALE)
        arguments.from.rescale = stage->rescale;
    else
        arguments.filter = uploaded(stage->filter, set->program);
    const bool across = stage->kind == STAGE_ACROSS;
    VX_GPU_LAUNCH(set->program, kernels[stage->kind], arguments,
                  VX_CEIL_DIV(stage->width, STAGE_COLUMNS * (across ? 1 : DOWN_RUN)),
                  VX_CEIL_DIV(stage->height, STAGE_ROWS * (across ? ACROSS_ROWS : 1)), set->count);
}

/* Runs the stages from `stage` to before `end`, and returns where the result lies: in `to`, if
 * there is such a picture. */
static Port run_stages(const PlaneSet *set, const Stage *stage, const Stage *end, Port from,
                       const Picture *to)
{
    while (stage < end) {
        const Stage *last = stage + (stage + 1 < end && stage[1].kind == STAGE_RESCALE);
        Port result = to && last + 1 == end ? port_of(set, to, last->depth)
                                            : new_port(set, last->width, last->height, last->depth);
        result.rescale = last > stage ? last->rescale : unchanged;
        launch_stage(set, stage, from, result);
        from = result;
        from.rescale = unchanged;
        stage = last + 1;
    }
    return from;
}

/* Takes planes as far as the colours' kernel needs them. */
static Port bring(const PlaneSet *set, const Move *move, const Picture *stored, bool doubles)
{
    const Stage *last = doubles ? move->stages : &move->stages[move->count - 1];
    const bool rescales = last->kind == STAGE_RESCALE;
    Port port = run_stages(set, move->stages, last + !rescales,
                           port_of(set, stored, move->from_depth), NULL);
    port.rescale = rescales ? last->rescale : unchanged;
    return port;
}

/* Where that kernel writes planes. `*rest` is the first stage that it leaves to be done. */
static Port outlet(const Reformatting *plan, const PlaneSet *set, const Picture *to,
                   const Stage **rest)
{
    const Move *move = &plan->after[set->first > 0];
    const Stage *end = move->stages + move->count;
    const Stage *next = set->first && plan->halves ? end - 1 : move->stages;
    const bool rescales = next->kind == STAGE_RESCALE;
    *rest = next + rescales;
    Port port = *rest == end ? port_of(set, to, next->depth)
                             : new_port(set, plan->width, plan->height,
                                        rescales ? next->depth : FLOAT_DEPTH);
    port.rescale = rescales ? next->rescale : unchanged;
    return port;
}

static const char *colour_kernel(const ColourArguments *arguments)
{
    bool usual = arguments->path.light_table && arguments->path.mix_count == 1;
    for (int i = 0; i < 2; i++)
        usual &= sample_bytes(arguments->from[i].depth) == 2 && arguments->to[i].depth == 16;
    if (!usual || !arguments->halves || !arguments->to[1].data[1])
        return "reformat_colours";
    return arguments->doubles ? "reformat_hdr10" : "reformat_shrunk_hdr10";
}

static void mix(const Reformatting *plan, const Picture *from, const Picture *to,
                const PlaneSet made[2])
{
    GpuProgram *program = made->program;
    const PlaneSet read[] = {{program, 0, 1}, {program, 1, 2}};
    ColourArguments arguments = {.path = plan->path,
                                 .width = plan->width,
                                 .height = plan->height,
                                 .doubles = plan->doubles,
                                 .halves = plan->halves};
    ColourPath *path = &arguments.path;
    if (path->light_table)
        path->light_table = vx_gpu_table(program, path->light_table, LIGHT_ENTRIES * sizeof(float));
    if (path->signal_table)
        path->signal_table =
            vx_gpu_table(program, path->signal_table, SIGNAL_ENTRIES * sizeof(float));
    const Stage *rest[2] = {NULL, NULL};
    Port outlets[2] = {0};
    for (int i = 0; i < 2; i++) {
        arguments.from[i] = bring(&read[i], &plan->before[i], from, i && plan->doubles);
        if (made[i].count)
            arguments.to[i] = outlets[i] = outlet(plan, &made[i], to, &rest[i]);
    }
    if (made[1].first == 2) { /* only the second plane of chroma is wanted */
        arguments.to[1].data[1] = outlets[1].data[0];
        arguments.to[1].stride[1] = outlets[1].stride[0];
        arguments.to[1].data[0] = NULL;
    }
    VX_GPU_LAUNCH(program, colour_kernel(&arguments), arguments,
                  VX_CEIL_DIV(VX_CEIL_DIV(plan->width, 2), COLOUR_THREADS - plan->halves),
                  VX_CEIL_DIV(plan->height / 2 + !plan->halves, COLOUR_STEPS), 1);
    if (path->through_light)
        vx_gpu_spare_cache(program);
    for (int i = 0; i < 2; i++) {
        outlets[i].rescale = unchanged;
        if (made[i].count)
            run_stages(&made[i], rest[i], plan->after[i].stages + plan->after[i].count, outlets[i],
                       to);
    }
}

void vx_reformat_on_gpu(const Reformatting *plan, const Picture *from, const Picture *to,
                        GpuProgram *program)
{
    const unsigned chroma = plan->planes & PLANES_CHROMA;
    const PlaneSet made[] = {{program, 0, plan->planes & PLANES_LUMA},
                             {program, chroma == 4 ? 2 : 1, __builtin_popcount(chroma)}};
    if (plan->mixes)
        mix(plan, from, to, made);
    for (int i = 0; i < 2 && !plan->mixes; i++) {
        const Move *move = &plan->before[i];
        if (made[i].count)
            run_stages(&made[i], move->stages, move->stages + move->count,
                       port_of(&made[i], from, move->from_depth), to);
    }
}
