#include "metric/xpsnr/xpsnr.h"

#include <float.h>
#include <math.h>

#include "base/exact_math.h"
#include "metric/sides.h"

typedef struct XpsnrOptions {
    double fps;
} XpsnrOptions;

static const Option option_table[] = {
    {"fps", NULL, "the frame rate; 0 takes the reference's", OPTION_DOUBLE,
     offsetof(XpsnrOptions, fps), .max = DBL_MAX, .merge = MERGE_REFUSE},
    {0},
};

enum { OUT_FRAME, OUT_CLIP = 3 };

static const Output outputs[] = {
    {.name = "xpsnr_y"},
    {"xpsnr_cb", .wanted = vx_wanted_with_chroma},
    {"xpsnr_cr", .wanted = vx_wanted_with_chroma},
    {"xpsnr_y", "xpsnr_y_aggregate", .flags = OUTPUT_AGGREGATE},
    {"xpsnr_cb", "xpsnr_cb_aggregate", .flags = OUTPUT_AGGREGATE, .wanted = vx_wanted_with_chroma},
    {"xpsnr_cr", "xpsnr_cr_aggregate", .flags = OUTPUT_AGGREGATE, .wanted = vx_wanted_with_chroma},
    {0},
};

/* `digest` turns the tables of change into tables of weights. */
typedef union Entry {
    uint64_t sum;
    double weight;
} Entry;

static double plane_area(const Format *format, int plane)
{
    return (double)format->width[plane] * format->height[plane];
}

static double size_beside_uhd(const Format *format)
{
    return sqrt(plane_area(format, 0) / (3840 * 2160));
}

/* 0 if the frame is too small for weights. */
static int block_side(const Format *format)
{
    return 4 * (int)(32 * size_beside_uhd(format) + 0.5);
}

static XpsnrArea inner_part(const XpsnrPlan *plan, XpsnrArea area)
{
    return (XpsnrArea){VX_MAX(area.left, plan->cell), VX_MAX(area.top, plan->cell),
                       VX_MIN(area.right, plan->width - plan->cell),
                       VX_MIN(area.bottom, plan->height - plan->cell)};
}

static int pixels_in(XpsnrArea area)
{
    return VX_MAX(area.right - area.left, 0) * VX_MAX(area.bottom - area.top, 0);
}

static XpsnrTask task_of(const Pass *pass, int kind, int plane, uint64_t *sums)
{
    const XpsnrPlan *plan = pass->plan;
    return (XpsnrTask){.plan = plan,
                       .kind = kind,
                       .width = pass->format.width[plane],
                       .height = pass->format.height[plane],
                       .depth = pass->format.depth,
                       .block_width = plan->side >> (plane ? plan->shift_x : 0),
                       .sums = sums};
}

static void measure_row(const Pass *pass, const Frames *frames, int row, void *scratch,
                        uint64_t *sums)
{
    const XpsnrPlan *plan = pass->plan;
    XpsnrFunction *add = VX_PICK_FORM(pass->isa, vx_xpsnr_add);
    const XpsnrArea whole = {0, row * plan->side, plan->width,
                             VX_MIN((row + 1) * plan->side, plan->height)};
    for (int kind = XPSNR_DETAIL; kind <= XPSNR_CHANGE; kind++) {
        XpsnrTask task = task_of(pass, kind, 0, sums + kind * xpsnr_blocks(plan));
        for (int age = 0; age <= plan->order; age++)
            task.planes[age] = frames->reference[age]->plane[0];
        add(&task, kind == XPSNR_DETAIL ? inner_part(plan, whole) : whole, scratch);
    }
    for (int p = 0; p < plan->planes; p++) {
        const int height = plan->side >> (p ? plan->shift_y : 0);
        const XpsnrArea area = {0, row * height, pass->format.width[p],
                                VX_MIN((row + 1) * height, pass->format.height[p])};
        for (int input = 0; input < pass->inputs; input++) {
            const int table = XPSNR_ERROR + 3 * input + p;
            XpsnrTask task = task_of(pass, XPSNR_ERROR, p, sums + table * xpsnr_blocks(plan));
            task.planes[0] = frames->reference[0]->plane[p];
            task.planes[1] = frames->distorted[0][input].plane[p];
            add(&task, area, scratch);
        }
    }
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const XpsnrPlan *plan = pass->plan;
    const int end = vx_part_start(plan->rows, part + 1, pass->parts);
    for (int row = vx_part_start(plan->rows, part, pass->parts); row < end; row++)
        measure_row(pass, frames, row, scratch, (uint64_t *)sums + (ptrdiff_t)row * plan->columns);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    double rate = ((const XpsnrOptions *)pass->options[0])->fps;
    if (rate == 0 && !pass->sides[0].still) /* a first frame's score is the same at any rate */
        VX_TRY(vx_frame_rate(pass, &rate, error));

    const Format *format = &pass->format;
    XpsnrPlan *plan = pass->plan;
    plan->side = block_side(format) ? block_side(format) : 64;
    plan->cell = plane_area(format, 0) > 2048 * 1152 ? 2 : 1;
    plan->width = VX_ROUND_UP(format->width[0], plan->cell);
    plan->height = VX_ROUND_UP(format->height[0], plan->cell);
    plan->columns = VX_CEIL_DIV(plan->width, plan->side);
    plan->rows = VX_CEIL_DIV(plan->height, plan->side);
    plan->order = rate < 32 ? 1 : 2;
    plan->planes = vx_has_chroma(format) ? 3 : 1;
    plan->shift_x = format->chroma != VMAFX_CHROMA_444;
    plan->shift_y = format->chroma == VMAFX_CHROMA_420;

    pass->measure = measure;
    pass->parts = vx_strip_count(pass, plan->rows, VX_CEIL_DIV(64, plan->side));
    pass->scratch_size = 3 * xpsnr_pitch(format->width[0]) * sizeof(uint32_t);
    pass->sums_size = (XPSNR_ERROR + 3 * pass->inputs) * xpsnr_blocks(plan) * sizeof(Entry);
    pass->reference_planes = pass->distorted_planes = plan->planes > 1 ? PLANES_ALL : PLANES_LUMA;
    pass->reference_history = pass->frames_before = plan->order;
    pass->every_frame = true;
    pass->cost = 0.25;
    return VMAFX_OK;
}

static void weigh_block(const Pass *pass, int column, int row, Entry *entries)
{
    const XpsnrPlan *plan = pass->plan;
    const XpsnrArea block = {column * plan->side, row * plan->side,
                             VX_MIN((column + 1) * plan->side, plan->width),
                             VX_MIN((row + 1) * plan->side, plan->height)};
    const int inner = block_side(&pass->format) ? pixels_in(inner_part(plan, block)) : 0;

    /* FFmpeg's slip, which is part of every published figure. */
    const bool overlooked = plan->cell == 2 && block.right - block.left <= 14;
    const double detail = inner && !overlooked ? (double)entries[XPSNR_DETAIL].sum / inner : 0;
    const double least = 1 << (pass->format.depth - 6);
    for (int known = 0; known <= plan->order; known++) {
        Entry *entry = &entries[(XPSNR_CHANGE + known) * xpsnr_blocks(plan)];
        const double activity = detail + 2 * (double)entry->sum / pixels_in(block);
        entry->weight = inner ? 1 / VX_MAX(activity, least) : 1;
    }
}

/* Lowers each weight to the largest of those on its left, on its right and above. */
static void smooth_weights(const XpsnrPlan *plan, Entry *entries)
{
    const ptrdiff_t count = xpsnr_blocks(plan) - (plan->rows == 1);
    for (ptrdiff_t i = 0; i < count; i++) {
        const ptrdiff_t column = i % plan->columns;
        const double left = column > 0 ? entries[i - 1].weight : 0;
        const double right = column + 1 < plan->columns ? entries[i + 1].weight : 0;
        const double above = i >= plan->columns ? entries[i - plan->columns].weight : 0;
        entries[i].weight = fmin(entries[i].weight, fmax(fmax(left, right), above));
    }
}

static VmafxStatus digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                          VmafxError *error)
{
    (void)frame, (void)scratch, (void)error;
    const XpsnrPlan *plan = pass->plan;
    Entry *entries = sums;
    for (int row = 0; row < plan->rows; row++) {
        for (int column = 0; column < plan->columns; column++)
            weigh_block(pass, column, row, entries + (ptrdiff_t)row * plan->columns + column);
    }
    const bool smooths = plane_area(&pass->format, 0) <= 640 * 480 && plan->columns > 1;
    for (int known = 0; smooths && known <= plan->order; known++)
        smooth_weights(plan, entries + (XPSNR_CHANGE + known) * xpsnr_blocks(plan));
    return VMAFX_OK;
}

static double decibels(const Format *format, int plane, double error)
{
    const double peak = (1 << format->depth) - 1;
    return error >= 1 ? 10 * vx_log10(plane_area(format, plane) * peak * peak / error) : INFINITY;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const XpsnrPlan *plan = pass->plan;
    const Format *format = &pass->format;
    const ptrdiff_t blocks = xpsnr_blocks(plan);
    const ptrdiff_t known = VX_MIN(subject.age, (uint32_t)plan->order);
    const Entry *weights = (const Entry *)sums + (XPSNR_CHANGE + known) * blocks;
    const double scale =
        block_side(format) ? sqrt(ldexp(1, 2 * format->depth - 5) / size_beside_uhd(format)) : 1;
    for (int p = 0; p < plan->planes; p++) {
        const Entry *errors = (const Entry *)sums + (XPSNR_ERROR + 3 * subject.input + p) * blocks;
        double weighted = 0;
        for (ptrdiff_t i = 0; i < blocks; i++)
            weighted += (double)errors[i].sum * weights[i].weight;
        const double error = floor(scale * weighted + 0.5);
        values[OUT_FRAME + p] = decibels(format, p, error);
        values[OUT_CLIP + p] = sqrt(error);
    }
}

static void conclude(const Pass *pass, uint64_t frames, Subject subject, double *values)
{
    (void)subject;
    for (int p = 0; p < ((const XpsnrPlan *)pass->plan)->planes; p++) {
        const double root = values[OUT_CLIP + p] / (double)frames;
        values[OUT_CLIP + p] = decibels(&pass->format, p, root * root);
    }
}

const Metric vx_metric_xpsnr = {
    .name = "xpsnr",
    .summary = "PSNR of each plane, weighted by how busy the reference is in space and time",
    .options = option_table,
    .options_size = sizeof(XpsnrOptions),
    .outputs = outputs,
    .plan_size = sizeof(XpsnrPlan),
    .plan = plan_pass,
    .plan_gpu = vx_xpsnr_plan_gpu,
    .digest = digest,
    .score = score,
    .conclude = conclude,
};
