/* CAMBI's descriptor. */
#include "metric/cambi/forms.h"
#include "metric/cambi/heatmap.h"
#include "metric/cambi/tables.h"

#include <string.h>

enum { LEAST_SIDE = 216 };
#define DEFAULT_TOPK 0.6

static const char *const transfers[] = {"bt1886", "pq", NULL};

#define AT(field) offsetof(CambiOptions, field)
// clang-format off
static const Option option_table[] = {
    {"cambi_eotf", "ceot", "transfer function; wins over eotf unless it is bt1886",
     OPTION_STRING, AT(cambi_eotf), .initial_text = "bt1886", .choices = transfers},
    {"cambi_high_res_speedup", "hrs", "1080, 1440 or 2160: halve pictures of that size and above",
     OPTION_INT, AT(high_res_speedup), .max = 2160},
    {"cambi_max_val", "cmxv", "cap on every output",
     OPTION_DOUBLE, AT(max_val), .initial = 1000, .max = 1000},
    {"cambi_topk", "ctpk", "the same as topk, which wins unless it is 0.6",
     OPTION_DOUBLE, AT(cambi_topk), .initial = DEFAULT_TOPK, .min = 0.0001, .max = 1},
    {"cambi_vis_lum_threshold", "vlt", "luminance in cd/m2 below which banding is ignored",
     OPTION_DOUBLE, AT(vis_lum_threshold), .max = 300},
    {"enc_bitdepth", "encbd", "bit depth of the encode; below 10, dither is smoothed away",
     OPTION_INT, AT(enc_bitdepth), .min = 6, .max = 16},
    {"enc_height", "ench", "height of the encode, if it was scaled up",
     OPTION_INT, AT(enc_height), .min = 150, .max = 7680},
    {"enc_width", "encw", "width of the encode, if it was scaled up",
     OPTION_INT, AT(enc_width), .min = 180, .max = 7680},
    {"eotf", "eotf", "transfer function: bt1886 or pq",
     OPTION_STRING, AT(eotf), .initial_text = "bt1886"},
    {"full_ref", NULL, "also score the reference, and the banding added to it",
     OPTION_BOOL, AT(full_ref), .merge = MERGE_EITHER},
    {"heatmaps_path", NULL, "folder for maps of the banding at each scale",
     OPTION_STRING, AT(heatmaps_path), .merge = MERGE_EITHER},
    {"max_log_contrast", "mlc", "steps of up to 2 to this power of 10-bit codes count as banding",
     OPTION_INT, AT(max_log_contrast), .initial = 2, .max = 5},
    {"src_height", "srch", "height at which the reference is scored",
     OPTION_INT, AT(src_height), .min = 200, .max = 4320},
    {"src_width", "srcw", "width at which the reference is scored",
     OPTION_INT, AT(src_width), .min = 320, .max = 7680},
    {"topk", "topk", "fraction of the picture, worst first, that is pooled",
     OPTION_DOUBLE, AT(topk), .initial = DEFAULT_TOPK, .min = 0.0001, .max = 1},
    {"tvi_threshold", "tvit", "relative change of luminance above which a step is visible",
     OPTION_DOUBLE, AT(tvi_threshold), .initial = 0.019, .min = 0.0001, .max = 1},
    {"window_size", "ws", "side of the window at 3840x2160",
     OPTION_INT, AT(window_size), .initial = 65, .min = 15, .max = 127},
    {0},
};
// clang-format on

static bool wants_reference(const void *options, const Format *format)
{
    (void)format;
    return ((const CambiOptions *)options)->full_ref;
}

enum { OUT_DISTORTED, OUT_SOURCE, OUT_ADDED };
static const Output outputs[] = {
    {.name = "cambi", .key = "Cambi_feature_cambi_score", .flags = OUTPUT_LOWER_IS_BETTER},
    {.name = "cambi_source",
     .flags = OUTPUT_NO_SUFFIX | OUTPUT_LOWER_IS_BETTER,
     .wanted = wants_reference},
    {.name = "cambi_full_reference",
     .flags = OUTPUT_NO_SUFFIX | OUTPUT_LOWER_IS_BETTER,
     .wanted = wants_reference},
    {0},
};

static VmafxStatus check(const void *values, VmafxError *error)
{
    const CambiOptions *options = values;
    if (strcmp(options->cambi_eotf, "pq") == 0 || strcmp(options->eotf, "pq") == 0 ||
        strcmp(options->eotf, "bt1886") == 0)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_OPTION, "option 'eotf' must be one of bt1886, pq, not '%s'",
                   options->eotf);
}

/* Variants differ only in their cap. */
static bool shares(const void *options, const void *other_options)
{
    for (const Option *option = option_table; option->name; option++) {
        if (option->offset != AT(max_val) && !vx_option_equal(option, options, other_options))
            return false;
    }
    return true;
}

static VmafxStatus choose_sizes(const Pass *pass, CambiPlan *plan, VmafxError *error)
{
    const CambiOptions *options = pass->options[0];
    const int width = pass->format.width[0];
    const int height = pass->format.height[0];
    const bool encoded = options->enc_width && options->enc_height && options->enc_width <= width &&
                         options->enc_height <= height;
    const bool sourced = options->src_width && options->src_height;
    CambiGeometry *encode = &plan->distorted;
    CambiGeometry *source = &plan->reference;
    encode->width = encoded ? options->enc_width : width;
    encode->height = encoded ? options->enc_height : height;
    source->width = sourced ? options->src_width : width;
    source->height = sourced ? options->src_height : height;

    if (encode->width < LEAST_SIDE && encode->height < LEAST_SIDE)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "%dx%d is too small for cambi, which needs a width or height of at least "
                       "%d; %s or choose another model or metric",
                       encode->width, encode->height, LEAST_SIDE,
                       encoded ? "raise enc_width and enc_height" : "scale the videos up");
    if ((source->width - encode->width) * (source->height - encode->height) < 0)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "cambi: the source size %dx%d is larger than the encode size %dx%d one way "
                       "and smaller the other; correct src_width and src_height",
                       source->width, source->height, encode->width, encode->height);

    const int lines = options->high_res_speedup;
    plan->speedup = (lines == 1080 || lines == 1440 || lines == 2160) &&
                    encode->width * encode->height >= lines * 16 / 9 * lines;
    return VMAFX_OK;
}

static int flat_threshold(int width, int height)
{
    int log_tiles = 0;
    while (1 << log_tiles < (width / 64) * (height / 64))
        log_tiles++;
    return (15 + 3 * log_tiles) >> 1;
}

static void plan_scales(CambiGeometry *geometry, bool speedup, double fraction)
{
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const int width = VX_CEIL_DIV(geometry->width, 1 << (s + speedup));
        const int height = VX_CEIL_DIV(geometry->height, 1 << (s + speedup));
        const int samples = width * height;
        const int pooled = (int)(fraction * samples);
        geometry->scale[s] =
            (CambiScale){width, height, VX_CLAMP(pooled, 1, samples), geometry->samples};
        geometry->samples += samples;
    }
}

/* Completes a geometry whose size is chosen. */
static VmafxStatus plan_geometry(Pass *pass, CambiGeometry *geometry, VmafxError *error)
{
    const CambiOptions *options = pass->options[0];
    const CambiPlan *plan = pass->plan;
    const int window = options->window_size * (geometry->width + geometry->height) / 6000;
    geometry->window = (plan->speedup ? (window + 1) >> 1 : window) | 1;
    if (geometry->window > CAMBI_MAX_WINDOW)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "cambi's window would be %d samples wide at %dx%d, and the limit is %d; "
                       "lower window_size%s",
                       geometry->window, geometry->width, geometry->height, CAMBI_MAX_WINDOW,
                       plan->speedup ? "" : " or set cambi_high_res_speedup");
    geometry->flat_threshold = flat_threshold(geometry->width, geometry->height);
    plan_scales(geometry, plan->speedup,
                options->topk == DEFAULT_TOPK ? options->cambi_topk : options->topk);
    const double largest =
        (vx_cambi_largest_value(&plan->steps, geometry->window) + 1.0) * CAMBI_UNIT;
    if (largest * geometry->scale[0].pooled >= 0x1p64)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "cambi's sums could overflow at %dx%d; lower topk or max_log_contrast, or "
                       "set cambi_high_res_speedup",
                       geometry->width, geometry->height);

    const Format *format = &pass->format;
    if (geometry->width != format->width[0] || geometry->height != format->height[0]) {
        geometry->column_from = vx_cambi_sampling(format->width[0], geometry->width, &pass->arena);
        geometry->row_from = vx_cambi_sampling(format->height[0], geometry->height, &pass->arena);
        if (!geometry->column_from || !geometry->row_from)
            return vx_out_of_memory(error);
    }
    const size_t scratch_size = plan->form->scratch_size(plan, geometry);
    pass->scratch_size = VX_MAX(pass->scratch_size, scratch_size);
    return VMAFX_OK;
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const CambiPlan *plan = pass->plan;
    const bool distorted = part < pass->inputs;
    const Picture *source = distorted ? &frames->distorted[0][part] : frames->reference[0];
    CambiPicture picture = {.plan = plan,
                            .geometry = distorted ? &plan->distorted : &plan->reference,
                            .frames = frames,
                            .format = &pass->format,
                            .luma = source->plane[0],
                            .sums = (CambiSums *)sums + part};
    if (distorted && plan->heatmaps.bytes)
        picture.heat = (float *)((uint8_t *)sums + vx_cambi_heat_offset(pass, part));
    plan->form->measure(&picture, scratch);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    const CambiOptions *options = pass->options[0];
    CambiPlan *plan = pass->plan;
    plan->form = VX_PICK_FORM(pass->isa, vx_cambi_form);
    plan->depth = pass->format.depth;
    plan->smooth = (options->enc_bitdepth ? options->enc_bitdepth : plan->depth) < 10;
    VX_TRY(choose_sizes(pass, plan, error));
    if (!vx_cambi_make_tables(plan, options, &pass->arena))
        return vx_out_of_memory(error);
    VX_TRY(plan_geometry(pass, &plan->distorted, error));
    if (options->full_ref)
        VX_TRY(plan_geometry(pass, &plan->reference, error));
    if (options->heatmaps_path)
        VX_TRY(vx_cambi_open_heatmaps(pass, options->heatmaps_path, error));

    pass->measure = measure;
    pass->parts = pass->inputs + options->full_ref;
    pass->sums_size = vx_cambi_heat_offset(pass, pass->inputs);
    pass->distorted_planes = PLANES_LUMA;
    pass->watches_distorted = pass->isa != ISA_C && !plan->distorted.row_from;
    pass->reference_planes = options->full_ref ? PLANES_LUMA : 0;
    return VMAFX_OK;
}

static double picture_score(const CambiGeometry *geometry, const CambiSums *sums)
{
    double total = 0;
    for (int s = 0; s < CAMBI_SCALES; s++)
        total += (16 >> s) * ((double)sums->pooled[s] / CAMBI_UNIT / geometry->scale[s].pooled);
    return total / (geometry->window * geometry->window);
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const CambiOptions *options = pass->options[subject.variant];
    const CambiPlan *plan = pass->plan;
    const CambiSums *pictures = sums;
    const double distorted = picture_score(&plan->distorted, &pictures[subject.input]);
    values[OUT_DISTORTED] = VX_MIN(distorted, options->max_val);
    if (!options->full_ref)
        return;
    const double source = picture_score(&plan->reference, &pictures[pass->inputs]);
    values[OUT_SOURCE] = VX_MIN(source, options->max_val);
    values[OUT_ADDED] = VX_CLAMP(distorted - source, 0, options->max_val);
}

const Metric vx_metric_cambi = {
    .name = "cambi",
    .summary = "banding: visible steps in smooth areas",
    .options = option_table,
    .options_size = sizeof(CambiOptions),
    .outputs = outputs,
    .plan_size = sizeof(CambiPlan),
    .check = check,
    .shares = shares,
    .plan = plan_pass,
    .plan_gpu = vx_cambi_plan_gpu,
    .digest = vx_cambi_write_heatmaps,
    .score = score,
    .close = vx_cambi_close_heatmaps,
};
