#include "metric/cvvdp/cvvdp.h"

#include <jansson.h>

#include "metric/sides.h"

enum { MOST_RATE = 4 * VX_MAX_HISTORY };

typedef struct CvvdpOptions {
    const char *display;
    double fps;
} CvvdpOptions;

static const Option options[] = {
    {.name = "display",
     .help = "the display and the way of watching it, such as standard_fhd or standard_phone; by "
             "default standard_4k, or for HDR video standard_hdr_pq or standard_hdr_hlg",
     .type = OPTION_STRING,
     .offset = offsetof(CvvdpOptions, display),
     .merge = MERGE_REFUSE},
    {.name = "fps",
     .help = "the frames per second at which the videos are shown; by default the reference's",
     .type = OPTION_DOUBLE,
     .offset = offsetof(CvvdpOptions, fps),
     .min = 0.001,
     .max = MOST_RATE,
     .merge = MERGE_REFUSE},
    {0},
};

enum { JOD, CLIP, DISTORTION };

static const Output outputs[] = {
    [JOD] = {.name = "cvvdp", .flags = OUTPUT_SETTLED},
    [CLIP] = {.name = "cvvdp", .key = "cvvdp_aggregate", .flags = OUTPUT_AGGREGATE},
    [DISTORTION] = {.name = "cvvdp_distortion", .flags = OUTPUT_BASE | OUTPUT_HIDDEN},
    {0},
};

static const struct {
    const char *name;
    const char *display;
} curves[] = {[CVVDP_SRGB] = {"SDR", "standard_4k"},
              [CVVDP_PQ] = {"PQ", "standard_hdr_pq"},
              [CVVDP_HLG] = {"HLG", "standard_hdr_hlg"}};

static CvvdpCurve curve_for(unsigned transfer)
{
    return transfer == TRANSFER_PQ ? CVVDP_PQ : transfer == TRANSFER_HLG ? CVVDP_HLG : CVVDP_SRGB;
}

static VmafxStatus check(const void *values, VmafxError *error)
{
    const char *display = ((const CvvdpOptions *)values)->display;
    return vx_cvvdp_read_display(&(CvvdpViewing){0}, display ? display : curves[0].display, error);
}

/* The display's curve is applied whatever the video states. */
static void warn_of_misfits(const Pass *pass)
{
    const CvvdpPlan *plan = pass->plan;
    const CvvdpCurve shown = plan->viewing.curve;
    for (int number = 0; number <= pass->inputs; number++) {
        const Side *side = &pass->sides[number];
        const CvvdpCurve own = curve_for(side->stated.transfer);
        const unsigned reference = pass->sides[0].stated.transfer;
        const bool told = number && reference && curve_for(reference) == own;
        if (!side->stated.transfer || own == shown || told)
            continue;
        vx_warn(
            pass->warnings, vx_side_audience(pass, number), "model_fit",
            "%s is %s, but cvvdp shows it on %s, a display for %s, and so misreads its light. "
            "Give both videos one transfer, and choose a display for it, as in cvvdp=display=%s",
            side->name, curves[own].name, plan->display_name, curves[shown].name,
            curves[own].display);
    }
}

static VmafxStatus choose_display(Pass *pass, VmafxError *error)
{
    CvvdpPlan *plan = pass->plan;
    const char *named = ((const CvvdpOptions *)pass->options[0])->display;
    plan->display_name = named ? named : curves[curve_for(pass->sides[0].stated.transfer)].display;
    VX_TRY(vx_cvvdp_read_display(&plan->viewing, plan->display_name, error));
    const ColourHabit habit = {.matrix = plan->viewing.is_wide ? MATRIX_BT2020 : MATRIX_BT709,
                               .coding_only = true};
    VX_TRY(vx_settle_colours(pass, &habit, error));
    warn_of_misfits(pass);
    return VMAFX_OK;
}

static VmafxStatus choose_rate(const Pass *pass, VmafxError *error)
{
    CvvdpPlan *plan = pass->plan;
    plan->rate = ((const CvvdpOptions *)pass->options[0])->fps;
    const bool is_image = pass->one_frame || pass->sides[0].still;
    if (plan->rate == 0 && (!is_image || vx_ratio_value(pass->sides[0].frame_rate) > 0))
        VX_TRY(vx_frame_rate(pass, &plan->rate, error));
    if (plan->rate <= MOST_RATE)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "%s states %g frames a second, and cvvdp takes up to %d: give the rate at which "
                   "it is shown, as in cvvdp=fps=60",
                   pass->sides[0].name, plan->rate, MOST_RATE);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    CvvdpPlan *plan = pass->plan;
    CvvdpSensitivities *sensitivities = vx_arena_alloc(&pass->arena, sizeof *sensitivities);
    if (!sensitivities)
        return vx_out_of_memory(error);
    VX_TRY(vx_require_size(pass, 4, 4, error));
    VX_TRY(vx_cvvdp_read_model(&plan->parameters, sensitivities, error));
    VX_TRY(choose_display(pass, error));
    VX_TRY(choose_rate(pass, error));
    vx_cvvdp_make_tables(pass, sensitivities);

    pass->reference_planes = pass->distorted_planes = PLANES_ALL;
    pass->reference_history = pass->distorted_history = 2 * plan->radius;
    pass->frames_after = 1; /* which tells a video's first frame from an image */
    pass->sums_size = vx_cvvdp_sums_at(plan, pass->inputs);
    pass->cost = 8;
    pass->device_bytes = vx_cvvdp_device_bytes(plan);
    VX_PICK_FORM(pass->isa, vx_cvvdp_plan_rows)(pass);
    return VMAFX_OK;
}

/* The count of frames that spared an image its rate was only a promise. */
static VmafxStatus digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                          VmafxError *error)
{
    (void)sums, (void)scratch;
    double rate;
    return ((const CvvdpPlan *)pass->plan)->rate > 0 || frame == 0
               ? VMAFX_OK
               : vx_frame_rate(pass, &rate, error);
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const uint8_t *own = (const uint8_t *)sums + vx_cvvdp_sums_at(pass->plan, subject.input);
    values[CLIP] = values[DISTORTION] = vx_cvvdp_pool(pass->plan, own);
}

static bool settle(const void *values, const Timeline *timeline, double *settled)
{
    (void)values;
    const bool alone = timeline->age == 0 && timeline->later == 0;
    if (alone && !timeline->ended)
        return false;
    settled[JOD] = vx_cvvdp_jod(timeline->pass->plan, timeline->around[0], alone);
    return true;
}

static void conclude(const Pass *pass, uint64_t frames, Subject subject, double *values)
{
    values[CLIP] = vx_cvvdp_jod(pass->plan, values[CLIP] / (double)frames, subject.age == 1);
}

static json_t *describe(const Pass *pass)
{
    const CvvdpPlan *plan = pass->plan;
    return json_pack("{s:s,s:f,s:o}", "display", plan->display_name, "pixels_per_degree",
                     plan->viewing.pixels_per_degree, "frame_rate",
                     plan->rate > 0 ? json_real(plan->rate) : json_null());
}

const Metric vx_metric_cvvdp = {
    .name = "cvvdp",
    .summary = "ColorVideoVDP: how visible the differences are on a display; 10 means not at all",
    .options = options,
    .options_size = sizeof(CvvdpOptions),
    .outputs = outputs,
    .plan_size = sizeof(CvvdpPlan),
    .reads_light = true,
    .check = check,
    .plan = plan_pass,
    .plan_gpu = vx_cvvdp_plan_gpu,
    .digest = digest,
    .score = score,
    .settle = settle,
    .conclude = conclude,
    .describe = describe,
};
