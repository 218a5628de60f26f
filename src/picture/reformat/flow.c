/* The rows of a picture on their way through a reformatting, on the CPU. Only those that a filter
 * down still needs are kept. */
#include "picture/reformat/reformat.h"

#include "picture/reformat/formula.h"
#include "picture/reformat/steps.h"

/* Row y lies at place y % count. */
typedef struct Rows {
    uint8_t *data;
    ptrdiff_t stride;
    int count;
} Rows;

/* One move of one plane. */
typedef struct Flow {
    const Move *move;
    const ReformatSteps *steps;
    Rows source;
    Rows results[MOST_STAGES]; /* of each stage but the last */
    int down;                  /* the stage that goes down, or -1 */
    int fed;                   /* the first row that the stages before it have not made */
    const uint8_t **taps;
} Flow;

typedef struct Flows {
    Flow before[3];
    Rows mixing[3];
    Flow after[3];
} Flows;

static uint8_t *row_in(Rows rows, int y)
{
    return rows.data + (y < rows.count ? y : y % rows.count) * rows.stride;
}

/* An odd number of cache lines, so that the rows do not compete for the same sets. */
static Rows carve_rows(Carver *carver, int width, int depth, int count)
{
    const ptrdiff_t stride =
        (ptrdiff_t)(VX_CEIL_DIV(width * sample_bytes(depth), VX_ALIGNMENT) | 1) * VX_ALIGNMENT;
    return (Rows){vx_carve(carver, (size_t)(stride * count)), stride, count};
}

static int rows_read(const Flow *flow)
{
    return flow->down < 0 ? 1 : flow->move->stages[flow->down].filter.count;
}

static Flow lay_out_flow(const Reformatting *plan, const Move *move, Carver *carver)
{
    Flow flow = {move, plan->steps, .down = -1};
    for (int i = 0; i < move->count; i++)
        flow.down = move->stages[i].kind == STAGE_DOWN ? i : flow.down;
    for (int i = 0; i < move->count - 1; i++)
        flow.results[i] = carve_rows(carver, move->stages[i].width, move->stages[i].depth,
                                     i + 1 == flow.down ? rows_read(&flow) : 1);
    flow.taps = vx_carve(carver, (size_t)(rows_read(&flow) + 1) * sizeof *flow.taps);
    return flow;
}

static size_t lay_out(Flows *flows, const Reformatting *plan, void *scratch)
{
    Carver carver = {scratch, 0};
    for (int plane = 0; plane < 3; plane++) {
        flows->before[plane] = lay_out_flow(plan, &plan->before[plane > 0], &carver);
        if (!plan->mixes)
            continue;
        Flow *after = &flows->after[plane];
        flows->mixing[plane] = carve_rows(&carver, plan->width, FLOAT_DEPTH, 1);
        *after = lay_out_flow(plan, &plan->after[plane > 0], &carver);
        after->source = carve_rows(&carver, plan->width, FLOAT_DEPTH, rows_read(after));
    }
    return carver.used;
}

size_t vx_reformat_scratch_size(const Reformatting *plan)
{
    Flows flows;
    return lay_out(&flows, plan, NULL);
}

static Rows input_of(const Flow *flow, int stage)
{
    return stage ? flow->results[stage - 1] : flow->source;
}

/* Stages that stay within row y. The move's last one writes to `result`. */
static void run_along(const Flow *flow, int begin, int end, int y, uint8_t *result)
{
    for (int i = begin; i < end; i++) {
        const Stage *stage = &flow->move->stages[i];
        uint8_t *to = i + 1 < flow->move->count ? row_in(flow->results[i], y) : result;
        (stage->kind == STAGE_RESCALE ? flow->steps->rescale : flow->steps->across)(
            stage, row_in(input_of(flow, i), y), to);
    }
}

static void gather_taps(Flow *flow, int y)
{
    const Filter *filter = &flow->move->stages[flow->down].filter;
    const int first = filter->first[y];
    for (flow->fed = VX_MAX(flow->fed, first); flow->fed < first + filter->count; flow->fed++)
        run_along(flow, 0, flow->down, flow->fed, NULL);
    for (int k = 0; k < filter->count; k++)
        flow->taps[k] = row_in(input_of(flow, flow->down), first + k);
    flow->taps[filter->count] = flow->taps[filter->count - 1];
}

/* Rows are asked for in order. */
static void make_row(Flow *flow, int y, uint8_t *result)
{
    const Move *move = flow->move;
    if (flow->down >= 0) {
        gather_taps(flow, y);
        flow->steps->down(&move->stages[flow->down], flow->taps, y,
                          flow->down + 1 < move->count ? flow->results[flow->down].data : result);
    }
    run_along(flow, flow->down + 1, move->count, y, result);
}

/* Makes the rows from `y` on that the source's rows up to `last` determine, and returns the next.
 */
static int drain(Flow *flow, int y, int last, Plane to)
{
    const Stage *down = flow->down < 0 ? NULL : &flow->move->stages[flow->down];
    for (; down ? y < down->height && down->filter.first[y] + down->filter.count <= last + 1
                : y <= last;
         y++)
        make_row(flow, y, (uint8_t *)vx_row(to, y));
    return y;
}

static void mix_rows(const Reformatting *plan, Flows *flows, const Picture *to)
{
    int made[3] = {0};
    for (int y = 0; y < plan->height; y++) {
        const float *unmixed[3];
        float *mixed_rows[3];
        for (int plane = 0; plane < 3; plane++) {
            make_row(&flows->before[plane], y, flows->mixing[plane].data);
            unmixed[plane] = (const float *)flows->mixing[plane].data;
            mixed_rows[plane] = (float *)row_in(flows->after[plane].source, y);
        }
        plan->steps->colours(&plan->path, unmixed, mixed_rows, plan->width);
        for (int plane = 0; plane < 3; plane++) {
            if (plan->planes >> plane & 1)
                made[plane] = drain(&flows->after[plane], made[plane], y, to->plane[plane]);
        }
    }
}

void vx_reformat(const Reformatting *plan, const Picture *from, const Picture *to, void *scratch)
{
    Flows flows;
    lay_out(&flows, plan, scratch);
    for (int plane = 0; plane < 3; plane++)
        flows.before[plane].source =
            (Rows){(uint8_t *)from->plane[plane].data, from->plane[plane].stride, INT32_MAX};
    if (plan->mixes) {
        mix_rows(plan, &flows, to);
        return;
    }
    for (int plane = 0; plane < 3; plane++) {
        const Move *move = flows.before[plane].move;
        for (int y = 0; plan->planes >> plane & 1 && y < move->stages[move->count - 1].height; y++)
            make_row(&flows.before[plane], y, (uint8_t *)vx_row(to->plane[plane], y));
    }
}
