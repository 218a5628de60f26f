/* The rows of a picture on their way through a reformatting, on the CPU. Only those that a filter
 * down still needs are kept. */
#include "picture/reformat/reformat.h"

#include "picture/excess.h"
#include "picture/reformat/formula.h"
#include "picture/reformat/steps.h"

/* Row y lies at place y % count. */
typedef struct Rows {
    uint8_t *data;
    ptrdiff_t stride;
    int count;
} Rows;

/* Stages that one plane goes through. */
typedef struct Flow {
    const ReformatSteps *steps;
    const Stage *stages;
    int count;
    Rows source;
    Rows results[MOST_STAGES];
    int down; /* the stage that goes down, or -1 */
    int fed;  /* the source's first row that is still to be read */
    const uint8_t **taps;
} Flow;

/* Around the colours, which themselves make a change of the number format next to them. */
typedef struct Flows {
    Flow before[3];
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
    return flow->down < 0 ? 1 : flow->stages[flow->down].filter.count;
}

static Flow lay_out_flow(const Reformatting *plan, const Stage *stages, int count, Carver *carver)
{
    Flow flow = {plan->steps, stages, count, .down = -1};
    for (int i = 0; i < count; i++)
        flow.down = stages[i].kind == STAGE_DOWN ? i : flow.down;
    for (int i = 0; i < count; i++)
        flow.results[i] = carve_rows(carver, stages[i].width, stages[i].depth,
                                     i + 1 == flow.down ? rows_read(&flow) : 1);
    flow.taps = vx_carve(carver, (size_t)(rows_read(&flow) + 1) * sizeof *flow.taps);
    return flow;
}

/* The change of the number format with which a move ends or begins; or NULL. */
static const Stage *rescale_at(const Move *move, bool end)
{
    const Stage *stage = &move->stages[end ? move->count - 1 : 0];
    return move->count && stage->kind == STAGE_RESCALE ? stage : NULL;
}

static size_t lay_out(Flows *flows, const Reformatting *plan, void *scratch)
{
    Carver carver = {scratch, 0};
    for (int plane = 0; plane < 3; plane++) {
        const Move *before = &plan->before[plane > 0];
        const Move *after = &plan->after[plane > 0];
        const int taken = plan->mixes && rescale_at(before, true);
        flows->before[plane] = lay_out_flow(plan, before->stages, before->count - taken, &carver);
        const int given = rescale_at(after, false) != NULL;
        Flow *flow = &flows->after[plane];
        *flow = lay_out_flow(plan, after->stages + given, after->count - given, &carver);
        flow->source = carve_rows(&carver, plan->width, given ? after->stages->depth : FLOAT_DEPTH,
                                  rows_read(flow));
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

/* Stages that stay within row y. The flow's last one writes to `result`. */
static void run_along(const Flow *flow, int begin, int end, int y, uint8_t *result)
{
    for (int i = begin; i < end; i++) {
        const Stage *stage = &flow->stages[i];
        uint8_t *to = i + 1 < flow->count ? row_in(flow->results[i], y) : result;
        (stage->kind == STAGE_RESCALE ? flow->steps->rescale : flow->steps->across)(
            stage, row_in(input_of(flow, i), y), to);
    }
}

static void gather_taps(Flow *flow, int y)
{
    const Filter *filter = &flow->stages[flow->down].filter;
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
    if (flow->down >= 0) {
        gather_taps(flow, y);
        flow->steps->down(&flow->stages[flow->down], flow->taps, y,
                          flow->down + 1 < flow->count ? flow->results[flow->down].data : result);
    }
    run_along(flow, flow->down + 1, flow->count, y, result);
}

/* Makes the rows from `y` on that the source's rows up to `last` determine, and returns the next.
 */
static int drain(Flow *flow, int y, int last, Plane to)
{
    const Stage *down = flow->down < 0 ? NULL : &flow->stages[flow->down];
    for (; flow->down >= 0
               ? y < down->height && down->filter.first[y] + down->filter.count <= last + 1
               : y <= last;
         y++)
        make_row(flow, y, (uint8_t *)vx_row(to, y));
    return y;
}

/* From row y on, a plane's share for one row of colours. */
static void expect_rows(RowPort *port, Rows plane, int y, int rows, int for_rows)
{
    port->coming = plane.data + VX_MIN(y, rows - 1) * plane.stride;
    port->coming_bytes = (int)VX_CLAMP(plane.stride * VX_CEIL_DIV(rows, for_rows), 0, 1 << 16);
}

/* Takes row y as far as the colours need it. They can also sum two rows. */
static RowPort bring(const Reformatting *plan, Flow *flow, int plane, int y)
{
    const Stage *rescale = rescale_at(&plan->before[plane > 0], true);
    const Filter *down = flow->down < 0 ? NULL : &flow->stages[flow->down].filter;
    RowPort port = {row_in(input_of(flow, flow->count), y), FLOAT_DEPTH, .rescale = {1, 0}};
    if (rescale) {
        port.depth = rescale->from_depth;
        port.rescale = rescale->rescale;
    }
    if (!rescale && flow->down >= 0 && flow->down + 1 == flow->count && down->count == 2) {
        gather_taps(flow, y);
        port.data = (uint8_t *)flow->taps[0];
        port.second = (const float *)flow->taps[1];
        port.weights[0] = float_weight(down, 0, y);
        port.weights[1] = float_weight(down, 1, y);
    } else {
        make_row(flow, y, port.data);
    }
    expect_rows(&port, flow->source, down ? flow->fed : y + 1, down ? down->inputs : plan->height,
                plan->height);
    return port;
}

/* `made` rows of the plane are complete. */
static RowPort outlet(const Reformatting *plan, const Flow *flow, int plane, int y, Plane to,
                      int made)
{
    const Stage *rescale = rescale_at(&plan->after[plane > 0], false);
    const Rows rows = {(uint8_t *)to.data, to.stride, INT32_MAX};
    const bool wanted = plan->planes >> plane & 1;
    RowPort port = {row_in(wanted && !flow->count ? rows : flow->source, y), FLOAT_DEPTH,
                    .rescale = {1, 0}};
    if (rescale) {
        port.depth = rescale->depth;
        port.rescale = rescale->rescale;
    }
    if (wanted)
        expect_rows(&port, rows, made + !flow->count,
                    flow->down < 0 ? plan->height : flow->stages[flow->down].height, plan->height);
    return port;
}

/* Checks the source's rows while they are in the cache. */
typedef struct Watch {
    const Picture *picture;
    const Format *format; /* NULL if nobody asks */
    int next[3];
    bool excess;
} Watch;

static void watch_rows(Watch *watch, int plane, int end)
{
    const Format *format = watch->format;
    if (!format)
        return;
    end = VX_MIN(end, format->height[plane]);
    watch->excess |= vx_rows_exceed(watch->picture->plane[plane], watch->next[plane], end,
                                    format->width[plane], format->depth);
    watch->next[plane] = end;
}

static void mix_rows(const Reformatting *plan, Flows *flows, const Picture *to, Watch *watch)
{
    int made[3] = {0};
    for (int y = 0; y < plan->height; y++) {
        RowPort in[3];
        RowPort out[3];
        for (int plane = 0; plane < 3; plane++) {
            in[plane] = bring(plan, &flows->before[plane], plane, y);
            out[plane] =
                outlet(plan, &flows->after[plane], plane, y, to->plane[plane], made[plane]);
        }
        plan->steps->colours(&plan->path, in, out, plan->width);
        for (int plane = 0; plane < 3; plane++) {
            const Flow *source = &flows->before[plane];
            watch_rows(watch, plane, source->down < 0 ? y + 1 : source->fed);
            if (plan->planes >> plane & 1)
                made[plane] = drain(&flows->after[plane], made[plane], y, to->plane[plane]);
        }
    }
}

static void move_planes(const Reformatting *plan, Flows *flows, const Picture *to)
{
    for (int plane = 0; plane < 3; plane++) {
        const Move *move = &plan->before[plane > 0];
        for (int y = 0; plan->planes >> plane & 1 && y < move->stages[move->count - 1].height; y++)
            make_row(&flows->before[plane], y, (uint8_t *)vx_row(to->plane[plane], y));
    }
}

bool vx_reformat(const Reformatting *plan, const Picture *from, const Picture *to,
                 const Format *watched, void *scratch)
{
    Flows flows;
    lay_out(&flows, plan, scratch);
    for (int plane = 0; plane < 3; plane++)
        flows.before[plane].source =
            (Rows){(uint8_t *)from->plane[plane].data, from->plane[plane].stride, INT32_MAX};
    Watch watch = {.picture = from, .format = watched};
    if (plan->mixes)
        mix_rows(plan, &flows, to, &watch);
    else
        move_planes(plan, &flows, to);
    for (int plane = 0; plane < 3; plane++)
        watch_rows(&watch, plane, INT32_MAX);
    return watch.excess;
}
