/*
 * SSIMULACRA 2 on the CPU, in every form. Rows of light flow down the pyramid. Each scale keeps the
 * last sixteen rows of every side's channels, and measures a band whenever eight more are in.
 */
#include "metric/lane_scratch.h"
#include "metric/ssimulacra2/band.h"
#include "metric/ssimulacra2/ssimulacra2.h"

typedef struct Scale {
    int width;
    int height;
    int top; /* of the rows that this part measures */
    int bottom;
    float *cones; /* three rows for each side; at scale 0 the sides take turns in the same three */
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
        scale->pitch = row_pitch(VX_ROUND_UP(scale->width, WIDEST_GROUP));
        scale->cones = carve_floats(&carver, (s ? planes : S2_CHANNELS) * scale->pitch);
    }
    work->cleared_bytes = carver.used;
    for (Scale *scale = work->scales; scale < work->scales + plan->pyramid.scales; scale++) {
        /* An odd number, so that the blocks of a band use different cache sets. */
        const ptrdiff_t groups = VX_CEIL_DIV(scale->width, WIDEST_GROUP) | 1;
        scale->blocks_pitch = groups * WIDEST_GROUP * S2_BAND;
        scale->blocks = carve_floats(&carver, 2 * planes * scale->blocks_pitch);
    }
    const ptrdiff_t quads = work->scales[0].pitch / S2_QUAD;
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
    return work->scales[s].cones + (ptrdiff_t)(s ? side : 0) * S2_CHANNELS * work->scales[s].pitch;
}

/* Where a row of cones goes. Either place may be NULL. */
typedef struct Targets {
    float *channels;
    ptrdiff_t channel_step;
    float *halved;
    ptrdiff_t halved_pitch;
    bool lower; /* of the two rows that are halved into one */
} Targets;

/* One kind of cone in a group: to its phases, and on to the next scale. */
VX_INLINE void split_group(const float *from, float *halved, bool lower, int cone, Triple *phases)
{
    Real evens[2], odds[2];
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        const Real a = real_load(from + 2 * i * LANES), b = real_load(from + (2 * i + 1) * LANES);
        evens[i] = real_evens(a, b);
        odds[i] = real_odds(a, b);
        if (halved) {
            const Real pair = evens[i] + odds[i];
            real_store(halved + i * LANES,
                       lower ? s2_halved(real_load(halved + i * LANES), pair) : pair);
        }
    }
    phases[0].c[cone] = real_evens(evens[0], evens[1]);
    phases[1].c[cone] = real_evens(odds[0], odds[1]);
    phases[2].c[cone] = real_odds(evens[0], evens[1]);
    phases[3].c[cone] = real_odds(odds[0], odds[1]);
}

static void convert_row(const Scale *scale, float *cones, Targets to)
{
    const int width = scale->width;
    const ptrdiff_t pitch = scale->pitch;
    for (ptrdiff_t cone = 0; cone < 3; cone++)
        cones[cone * pitch + width] = cones[cone * pitch + width - 1];
    for (ptrdiff_t x = 0; x < width; x += GROUP) {
        Triple phases[S2_QUAD];
        VX_UNROLL
        for (int cone = 0; cone < 3; cone++) {
            split_group(cones + cone * pitch + x,
                        to.halved ? to.halved + cone * to.halved_pitch + x / 2 : NULL, to.lower,
                        cone, phases);
        }
        if (!to.channels)
            continue;
        VX_UNROLL
        for (ptrdiff_t phase = 0; phase < S2_QUAD; phase++) {
            const Triple channels = s2_channels(phases[phase]);
            VX_UNROLL
            for (int c = 0; c < S2_CHANNELS; c++)
                real_store(to.channels + c * to.channel_step + x * S2_BAND + phase * LANES,
                           channels.c[c]);
        }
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
        float *cones = cones_of(work, s, side);
        if (s == 0) {
            float *const rows[3] = {cones, cones + scale->pitch, cones + 2 * scale->pitch};
            vx_light_row(&work->plan->cones, work->frames, side, 0, VX_MIN(y, scale->height - 1),
                         scale->width, rows);
        }
        const Targets to = {kept ? channel_row(scale, side, 0, y) : NULL, 2 * scale->blocks_pitch,
                            last_scale ? NULL : cones_of(work, s + 1, side),
                            last_scale ? 0 : scale[1].pitch, y % 2};
        convert_row(scale, cones, to);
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
