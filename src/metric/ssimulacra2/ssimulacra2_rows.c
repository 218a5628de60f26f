/*
 * SSIMULACRA 2 on the CPU, in every form. Rows of light flow down the pyramid. Each scale keeps the
 * last sixteen rows of every side's channels, and measures a band whenever eight more are in.
 */
#include "metric/lane_scratch.h"
#include "metric/ssimulacra2/band.h"
#include "metric/ssimulacra2/ssimulacra2.h"

#if LANES_ARE_VECTORS
#include "simd/pin.h"
#else
#define PIN(value) (void)0
#endif

_Static_assert((int)LIGHT_PHASES == (int)S2_QUAD, "light comes in quads");

typedef struct Scale {
    int width;
    int height;
    int top; /* of the rows that this part measures */
    int bottom;
    /* Three rows for each side, in pairs of vectors: the even columns, then the odd ones. At scale
     * 0 the sides take turns in one span of three rows, in phases. */
    float *cones;
    ptrdiff_t pitch;
    float *blocks; /* two rows of blocks for each side and channel */
    ptrdiff_t blocks_pitch;
} Scale;

typedef struct Work {
    const Pass *pass;
    const S2Plan *plan;
    const Frames *frames;
    uint64_t *sums;
    Scale scales[S2_SCALES];
    float *lines;
    float *columns[S2_SUMS];
    size_t cleared_bytes;
} Work;

static float *carve_floats(Carver *carver, ptrdiff_t count)
{
    return vx_carve(carver, (size_t)count * sizeof(float));
}

static size_t lay_out(Work *work, const Pass *pass, void *scratch)
{
    enum { WIDEST_GROUP = S2_QUAD * MOST_LANES };
    const S2Plan *plan = pass->plan;
    const ptrdiff_t planes = (ptrdiff_t)(1 + pass->inputs) * S2_CHANNELS;
    Carver carver = {scratch, 0};
    *work = (Work){.pass = pass, .plan = plan};
    for (int s = 0; s < plan->pyramid.scales; s++) {
        Scale *scale = &work->scales[s];
        scale->width = plan->pyramid.width[s];
        scale->height = plan->pyramid.height[s];
        scale->pitch = row_pitch(s ? VX_ROUND_UP(scale->width, WIDEST_GROUP) : LIGHT_SPAN);
        scale->cones = carve_floats(&carver, (s ? planes : S2_CHANNELS) * scale->pitch);
    }
    work->cleared_bytes = carver.used;
    for (Scale *scale = work->scales; scale < work->scales + plan->pyramid.scales; scale++) {
        /* An odd number, so that the blocks of a band use different cache sets. */
        const ptrdiff_t groups = VX_CEIL_DIV(scale->width, WIDEST_GROUP) | 1;
        scale->blocks_pitch = groups * WIDEST_GROUP * S2_BAND;
        scale->blocks = carve_floats(&carver, 2 * planes * scale->blocks_pitch);
    }
    const ptrdiff_t quads = row_pitch(VX_ROUND_UP(work->scales[0].width, WIDEST_GROUP)) / S2_QUAD;
    work->lines = carve_floats(&carver, (ptrdiff_t)LINES * LINE_STEP + quads);
    for (int sum = 0; sum < S2_SUMS; sum++)
        work->columns[sum] = carve_floats(&carver, quads + S2_CELL_QUADS);
    return carver.used;
}

static size_t scratch_size(const Pass *pass)
{
    Work work;
    return lay_out(&work, pass, NULL);
}

/* Row y, from -S2_RADIUS on, in its first block. */
static float *channel_row(const Scale *scale, int side, int channel, int y)
{
    const int place = y + S2_RADIUS;
    return scale->blocks + (ptrdiff_t)(place % S2_BAND) * GROUP +
           (2 * (side * S2_CHANNELS + channel) + place / S2_BAND % 2) * scale->blocks_pitch;
}

static float *cones_of(const Work *work, int s, int side)
{
    return work->scales[s].cones + (ptrdiff_t)side * S2_CHANNELS * work->scales[s].pitch;
}

/* Where a row of cones goes. Either place may be NULL. */
typedef struct Targets {
    float *channels;
    ptrdiff_t channel_step;
    float *halved;
    ptrdiff_t halved_pitch;
    bool lower;    /* of the two rows that are halved into one */
    bool positive; /* the cones are known to be */
} Targets;

/* One kind of cone in a group: to its phases, and on to the next scale. */
VX_INLINE void split_group(const float *from, bool in_phases, float *halved, bool lower, int cone,
                           Triple *phases)
{
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        const Real a = real_load(from + i * LANES), b = real_load(from + (i + 2) * LANES);
        phases[i].c[cone] = in_phases ? a : real_evens(a, b);
        phases[i + 2].c[cone] = in_phases ? b : real_odds(a, b);
    }
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        const Real pair = phases[2 * i].c[cone] + phases[2 * i + 1].c[cone];
        if (halved)
            real_store(halved + i * LANES,
                       lower ? s2_halved(real_load(halved + i * LANES), pair) : pair);
    }
}

/* A root is a long chain, and a processor sees too few of them ahead. So those of several phases go
 * step by step, as many as have registers. */
enum { TOGETHER = LANES == 8 ? 1 : S2_QUAD };

VX_INLINE void store_channels(const Triple *cones, float *to, ptrdiff_t channel_step)
{
    Triple rough[TOGETHER], factor[TOGETHER];
    VX_UNROLL
    for (int i = 0; i < 3 * TOGETHER; i++) {
        S2Root root = s2_begin_root(cones[i / 3].c[i % 3]);
        PIN(root.w);
        rough[i / 3].c[i % 3] = root.rough;
        factor[i / 3].c[i % 3] = root.w;
    }
    VX_UNROLL
    for (int i = 0; i < 3 * TOGETHER; i++) {
        Real own = s2_root_factor(factor[i / 3].c[i % 3]);
        PIN(own);
        factor[i / 3].c[i % 3] = own;
    }
    VX_UNROLL
    for (ptrdiff_t phase = 0; phase < TOGETHER; phase++) {
        const Triple channels = s2_mix_roots(rough[phase], factor[phase]);
        VX_UNROLL
        for (int c = 0; c < S2_CHANNELS; c++)
            real_store(to + c * channel_step + phase * LANES, channels.c[c]);
    }
}

/* `count` columns from `left` on, with which the three rows of `cones` begin. */
VX_INLINE void convert_span(float *cones, ptrdiff_t pitch, bool in_phases, ptrdiff_t left,
                            int count, Targets to)
{
    if (count % 2) {
        const int step = in_phases ? S2_QUAD : 2, x = count - 1, within = x % (step * LANES);
        float *last = cones + (x - within + within % step * LANES + within / step);
        for (ptrdiff_t cone = 0; cone < 3; cone++)
            last[cone * pitch + LANES] = last[cone * pitch];
    }
    for (ptrdiff_t x = left; x < left + count; x += GROUP, cones += GROUP) {
        Triple phases[S2_QUAD];
        VX_UNROLL
        for (int cone = 0; cone < 3; cone++) {
            split_group(cones + cone * pitch, in_phases,
                        to.halved ? to.halved + cone * to.halved_pitch + x / 2 : NULL, to.lower,
                        cone, phases);
        }
        if (!to.channels)
            continue;
        if (VX_UNLIKELY(!to.positive)) {
            VX_UNROLL
            for (int i = 0; i < 3 * S2_QUAD; i++)
                phases[i / 3].c[i % 3] = s2_positive(phases[i / 3].c[i % 3]);
        }
        VX_UNROLL
        for (ptrdiff_t phase = 0; phase < S2_QUAD; phase += TOGETHER)
            store_channels(phases + phase, to.channels + x * S2_BAND + phase * LANES,
                           to.channel_step);
    }
}

/* Span by span, so that the light stays in the first cache. */
static void convert_light(const Work *work, int side, int y, Targets to)
{
    const Scale *scale = &work->scales[0];
    float *const rows[3] = {scale->cones, scale->cones + scale->pitch,
                            scale->cones + 2 * scale->pitch};
    for (int x = 0; x < scale->width; x += LIGHT_SPAN) {
        const int count = VX_MIN(LIGHT_SPAN, scale->width - x);
        LANE_FORM(vx_lighting_phases)
        (&work->plan->cones.sides[side], vx_picture_of_side(work->frames, side, 0), x, y, count,
         rows);
        convert_span(scale->cones, scale->pitch, true, x, count, to);
    }
}

/* Outside the picture every channel is 0. */
static void clear_from(const Scale *scale, int side, int y, int first_column)
{
    for (int channel = 0; channel < S2_CHANNELS; channel++) {
        float *row = channel_row(scale, side, channel, y);
        for (int x = first_column / GROUP * GROUP; x < scale->width; x += GROUP) {
            for (ptrdiff_t phase = 0; phase < S2_QUAD; phase++) {
                float *at = row + (ptrdiff_t)x * S2_BAND + phase * LANES;
                real_store(at, real_keep(lanes_inside(first_column - x, phase), real_load(at)));
            }
        }
    }
}

/* Measures the band, if any, whose last row below is y. */
static void complete_row(const Work *work, int s, int y)
{
    const Scale *scale = &work->scales[s];
    const int top = y + 1 - S2_RADIUS - S2_BAND;
    if (top < scale->top || top % S2_BAND)
        return;
    Band band = {
        .width = scale->width, .rows = VX_MIN(S2_BAND, scale->height - top), .lines = work->lines};
    memcpy(band.columns, work->columns, sizeof band.columns);
    for (int channel = 0; channel < S2_CHANNELS; channel++) {
        const unsigned wanted = work->plan->pyramid.wanted[s][channel];
        for (int input = 0; wanted && input < work->pass->inputs; input++) {
            for (int half = 0; half < 2; half++) {
                const int row = top - S2_RADIUS + half * S2_BAND;
                band.blocks[0][half] = channel_row(scale, 0, channel, row);
                band.blocks[1][half] = channel_row(scale, 1 + input, channel, row);
            }
            measure_band(&band, wanted, work->sums + s2_sum_at(input, s, channel, 0));
        }
    }
}

static void add_empty_rows(const Work *work, int s, int first, int end)
{
    for (int y = first; y < end; y++) {
        for (int side = 0; side <= work->pass->inputs; side++)
            clear_from(&work->scales[s], side, y, 0);
        complete_row(work, s, y);
    }
}

/* Row y of a scale. An odd height has one row more, which repeats the last for the next scale. */
static void take_row(const Work *work, int s, int y)
{
    const Scale *scale = &work->scales[s];
    const bool kept =
        y >= scale->top - S2_RADIUS && y < VX_MIN(scale->bottom + S2_RADIUS, scale->height);
    const bool last_scale = s + 1 == work->plan->pyramid.scales;
    for (int side = 0; side <= work->pass->inputs; side++) {
        const Targets to = {kept ? channel_row(scale, side, 0, y) : NULL,
                            2 * scale->blocks_pitch,
                            last_scale ? NULL : cones_of(work, s + 1, side),
                            last_scale ? 0 : scale[1].pitch,
                            y % 2,
                            work->plan->positive};
        if (s == 0)
            convert_light(work, side, VX_MIN(y, scale->height - 1), to);
        else
            convert_span(cones_of(work, s, side), scale->pitch, false, 0, scale->width, to);
        if (kept)
            clear_from(scale, side, y, scale->width);
    }
    if (kept)
        complete_row(work, s, y);
    if (kept && y + 1 == scale->height)
        add_empty_rows(work, s, y + 1, VX_ROUND_UP(scale->bottom, S2_BAND) + S2_RADIUS);
}

static void take_down_the_pyramid(const Work *work, int y)
{
    for (int s = 0; s < work->plan->pyramid.scales; s++, y /= 2) {
        take_row(work, s, y);
        if (y % 2 == 0 && y + 1 < work->scales[s].height)
            return;
        if (y % 2 == 0)
            take_row(work, s, y + 1);
    }
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    Work work;
    lay_out(&work, pass, scratch);
    work.frames = frames;
    work.sums = sums;
    clear_spare_lanes(scratch, work.cleared_bytes);

    const int height = pass->format.height[0], step = s2_strip_step(&work.plan->pyramid);
    const int steps = VX_CEIL_DIV(height, step);
    const int top = vx_part_start(steps, part, pass->parts) * step;
    const int bottom = vx_part_start(steps, part + 1, pass->parts) * step;
    for (int s = 0; s < work.plan->pyramid.scales; s++) {
        work.scales[s].top = top >> s;
        work.scales[s].bottom = VX_MIN(bottom >> s, work.scales[s].height);
        if (top == 0)
            add_empty_rows(&work, s, -S2_RADIUS, 0);
    }
    const int reach = S2_RADIUS << (work.plan->pyramid.scales - 1);
    for (int y = VX_MAX(top - reach, 0); y < VX_MIN(bottom + reach, height); y++)
        take_down_the_pyramid(&work, y);
}

const S2Form LANE_FORM(vx_ssimulacra2) = {scratch_size, measure};
