/* A network on luma planes, as a metric. Each distorted input is one part. */
#include <string.h>

#include "learned/learned.h"

/* The "sums" of one input. */
typedef struct Rating {
    double score;
    VmafxError failure;
} Rating;

/* A full-reference network with a single input takes both planes as its two channels. */
static Shape shape_of(const Learned *learned, int width, int height)
{
    const bool stacked =
        learned->sidecar.kind == LEARNED_FULL_REFERENCE && learned->network.input_count == 1;
    return (Shape){4, {1, 1 + stacked, height, width}};
}

static void normalise(const Pass *pass, const Picture *picture, float *to)
{
    const float *levels = *(float **)pass->plan;
    const Format *format = &pass->format;
    for (int y = 0; y < format->height[0]; y++) {
        const uint8_t *row = vx_row(picture->plane[0], y);
        for (int x = 0; x < format->width[0]; x++)
            *to++ = levels[vx_sample(row, x, format->depth > 8)];
    }
}

static bool names_the_reference(const char *name)
{
    return strncasecmp(name, "ref", 3) == 0;
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const Learned *learned = pass->options[0];
    const Network *network = &learned->network;
    const Shape shape = shape_of(learned, pass->format.width[0], pass->format.height[0]);
    float *first = scratch;
    float *second = first + shape.length[2] * shape.length[3];
    if (learned->sidecar.kind == LEARNED_FULL_REFERENCE)
        normalise(pass, frames->reference[0], first);
    normalise(pass, &frames->distorted[0][part],
              learned->sidecar.kind == LEARNED_FULL_REFERENCE ? second : first);

    const bool swapped = network->input_count == 2 &&
                         names_the_reference(network->input_names[1]) &&
                         !names_the_reference(network->input_names[0]);
    float *const inputs[] = {swapped ? second : first, swapped ? first : second};
    Rating *verdict = (Rating *)sums + part;
    float score = 0;
    vx_network_run(network, inputs, &shape, &score, &verdict->failure);
    verdict->score = score;
}

static VmafxStatus plan(Pass *pass, VmafxError *error)
{
    const Learned *learned = pass->options[0];
    const Shape shape = shape_of(learned, pass->format.width[0], pass->format.height[0]);
    if (vx_network_accepts(&learned->network, &shape, error) != VMAFX_OK) {
        vx_prefix_error(error, "model %s does not take frames of this size", learned->path);
        return VMAFX_ERROR_MODEL;
    }
    const int level_count = pass->format.depth > 8 ? 65536 : 256;
    float *levels = *(float **)pass->plan =
        vx_arena_alloc(&pass->arena, level_count * sizeof *levels);
    if (!levels)
        return vx_out_of_memory(error);
    const double peak = (1 << pass->format.depth) - 1;
    for (int i = 0; i < level_count; i++)
        levels[i] = (float)((i / peak - learned->sidecar.mean[0]) / learned->sidecar.deviation[0]);

    pass->measure = measure;
    pass->parts = pass->inputs;
    pass->scratch_size = 2 * sizeof(float) * shape.length[2] * shape.length[3];
    pass->sums_size = pass->inputs * sizeof(Rating);
    pass->reference_planes = learned->sidecar.kind == LEARNED_FULL_REFERENCE ? PLANES_LUMA : 0;
    pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

static VmafxStatus digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                          VmafxError *error)
{
    (void)scratch;
    const Learned *learned = pass->options[0];
    for (const Rating *verdict = sums; verdict < (Rating *)sums + pass->inputs; verdict++) {
        if (verdict->failure.status != VMAFX_OK)
            return vx_fail(error, VMAFX_ERROR_MODEL, "model %s: frame %u: %s", learned->path, frame,
                           verdict->failure.message);
    }
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    (void)pass;
    values[0] = ((const Rating *)sums)[subject.input].score;
}

VmafxStatus vx_learned_make_metric(Learned *learned, VmafxError *error)
{
    if (learned->sidecar.kind == LEARNED_NO_REFERENCE && learned->network.input_count != 1)
        return vx_fail(error, VMAFX_ERROR_MODEL,
                       "a network of kind \"nr\" has one input, but this has also '%s'",
                       learned->network.input_names[1]);
    learned->outputs[0] =
        (Output){learned->sidecar.name, .flags = OUTPUT_VERDICT, .log_rank = LEARNED_LOG_RANK};
    learned->metric = (Metric){.name = "learned",
                               .outputs = learned->outputs,
                               .plan_size = sizeof(float *),
                               .plan = plan,
                               .digest = digest,
                               .score = score};
    const Shape any_size = shape_of(learned, -1, -1);
    return vx_network_accepts(&learned->network, &any_size, error);
}
