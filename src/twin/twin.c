/* Runs a twin as a pass: one variant, and one part for each distorted input. */
#include "twin/twin.h"

#include "twin/steps.h"

_Static_assert(VX_RUST_HISTORY <= 1 + VX_MAX_HISTORY, "the ring keeps what a twin may ask for");

enum { MOST_OPTIONS = 64 };

/* A part's share of the sums. A failure waits here for the digest, since measure cannot fail. */
typedef struct PartSums {
    VxRustSums sums;
    VxRustError failure;
} PartSums;

static VxRustTwin *twin_of(const Pass *pass)
{
    return *(VxRustTwin **)pass->plan;
}

/* A twin that reads no distorted picture measures once for all inputs. */
static int part_of(const Pass *pass, int input)
{
    return VX_MIN(input, pass->parts - 1);
}

VmafxStatus vx_twin_status(const VxRustError *failure, VmafxError *error)
{
    static const VmafxStatus statuses[] = {[VX_RUST_STATUS_OPTION] = VMAFX_ERROR_OPTION,
                                           [VX_RUST_STATUS_FRAME] = VMAFX_ERROR_FRAME,
                                           [VX_RUST_STATUS_OUTPUT] = VMAFX_ERROR_OUTPUT,
                                           [VX_RUST_STATUS_PANIC] = VMAFX_ERROR_BACKEND};
    if (failure->status == VX_RUST_STATUS_OK)
        return VMAFX_OK;
    if (failure->status == VX_RUST_STATUS_MEMORY)
        return vx_out_of_memory(error);
    return vx_fail(error, statuses[failure->status], "%s", failure->message);
}

static void warn(void *warnings, int32_t input, const char *code, const char *message)
{
    vx_warn(warnings, input, code, "%s", message);
}

static VxRustOption option_of(const Option *option, const void *values)
{
    const void *field = (const char *)values + option->offset;
    VxRustOption result = {.name = option->name, .is_text = option->type == OPTION_STRING};
    if (option->type == OPTION_STRING)
        result.text = *(const char *const *)field;
    else if (option->type == OPTION_DOUBLE)
        result.number = *(const double *)field;
    else
        result.number = option->type == OPTION_INT ? *(const int *)field : *(const bool *)field;
    return result;
}

static VxRustFormat format_of(const Format *format)
{
    return (VxRustFormat){.width = {format->width[0], format->width[1]},
                          .height = {format->height[0], format->height[1]},
                          .depth = format->depth,
                          .has_chroma = format->chroma != VMAFX_CHROMA_400,
                          .half_width_chroma = format->chroma != VMAFX_CHROMA_444,
                          .half_height_chroma = format->chroma == VMAFX_CHROMA_420};
}

static VxRustPicture picture_of(const Picture *picture, unsigned planes)
{
    VxRustPicture result = {0};
    for (int p = 0; p < 3; p++) {
        if (planes >> p & 1) {
            result.data[p] = picture->plane[p].data;
            result.stride[p] = picture->plane[p].stride;
        }
    }
    return result;
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)scratch;
    VxRustPair pair = {.frame = frames->index,
                       .input = part,
                       .distorted =
                           picture_of(&frames->distorted[0][part], pass->distorted_planes)};
    for (int back = 0; back <= pass->reference_history; back++)
        pair.references[back] = picture_of(frames->reference[back], pass->reference_planes);
    PartSums *record = (PartSums *)sums + part;
    vx_rust_measure(twin_of(pass), &pair, &record->sums, &record->failure);
}

static VmafxStatus open_twin(const Pass *pass, VxRustNeeds *needs, VmafxError *error)
{
    const Metric *metric = pass->metric;
    VxRustOption options[MOST_OPTIONS];
    const char *outputs[VX_MAX_OUTPUTS];
    VxRustSetup setup = {.metric = metric->name,
                         .format = format_of(&pass->format),
                         .inputs = pass->inputs,
                         .input_numbers = pass->input_numbers,
                         .options = options,
                         .outputs = outputs,
                         .log = {pass->warnings, warn}};
    for (const Option *option = metric->options; option && option->name; option++)
        options[setup.option_count++] = option_of(option, pass->options[0]);
    for (const Output *output = metric->outputs; output->name; output++)
        outputs[setup.output_count++] = output->name;
    VxRustError failure = {0};
    *(VxRustTwin **)pass->plan = vx_rust_open(&setup, needs, &failure);
    return vx_twin_status(&failure, error);
}

VmafxStatus vx_twin_plan(Pass *pass, VmafxError *error)
{
    VxRustNeeds needs = {0};
    VX_TRY(open_twin(pass, &needs, error));
    pass->measure = measure;
    pass->parts = needs.distorted_planes ? pass->inputs : 1;
    pass->sums_size = pass->parts * sizeof(PartSums);
    pass->reference_planes = needs.reference_planes;
    pass->distorted_planes = needs.distorted_planes;
    pass->reference_history = (int)needs.reference_history;
    pass->frames_before = (int)needs.frames_before;
    pass->frames_after = (int)needs.frames_after;
    pass->every_frame = needs.every_frame;
    return VMAFX_OK;
}

VmafxStatus vx_twin_digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                           VmafxError *error)
{
    (void)frame, (void)scratch;
    for (int part = 0; part < pass->parts; part++)
        VX_TRY(vx_twin_status(&((const PartSums *)sums)[part].failure, error));
    return VMAFX_OK;
}

void vx_twin_score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const PartSums *record = (const PartSums *)sums + part_of(pass, subject.input);
    vx_rust_score(twin_of(pass), &record->sums, vx_input_number(pass, subject.input), subject.age,
                  values);
}

bool vx_twin_settle(const void *options, const Timeline *timeline, double *values)
{
    (void)options;
    const size_t before = VX_MIN(timeline->age, (uint32_t)timeline->pass->frames_before);
    const VxRustTimeline view = {.frame = timeline->age,
                                 .first = timeline->age - before,
                                 .values = timeline->around - before,
                                 .count = before + 1 + timeline->later,
                                 .ended = timeline->ended};
    return vx_rust_settle(twin_of(timeline->pass), &view, values);
}

void vx_twin_aggregate(const Pass *pass, const unsigned __int128 *totals, uint64_t frames,
                       Subject subject, double *values)
{
    totals += part_of(pass, subject.input) * (sizeof(PartSums) / sizeof(uint64_t));
    VxRustTotals halves = {.frames = frames};
    for (int i = 0; i < VX_RUST_WORDS; i++) {
        halves.low[i] = (uint64_t)totals[i];
        halves.high[i] = (uint64_t)(totals[i] >> 64);
    }
    vx_rust_aggregate(twin_of(pass), &halves, vx_input_number(pass, subject.input), values);
}

void vx_twin_close(Pass *pass)
{
    vx_rust_close(twin_of(pass));
}

VmafxStatus vx_require_twins(VmafxError *error)
{
    (void)error;
    return VMAFX_OK;
}

bool vx_has_twin(const Metric *metric)
{
    return vx_rust_has_twin(metric->name);
}

bool vx_only_in_rust(const Metric *metric)
{
    return metric->plan == vx_twin_plan;
}

Metric vx_twin_of(const Metric *metric)
{
    return (Metric){.name = metric->name,
                    .summary = metric->summary,
                    .options = metric->options,
                    .options_size = metric->options_size,
                    .outputs = metric->outputs,
                    VX_TWIN_STEPS};
}
