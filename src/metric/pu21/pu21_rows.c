/* PU21 on the CPU, in every form. */
#include "metric/pu21/pu21.h"
#include "picture/lane_rows.h"

/* Panels overlap by the filter's margin, and so do parts. */
typedef struct Panel {
    int left;
    int columns;
    int own_columns; /* whose errors it counts */
} Panel;

static void load_values(const PuPlan *plan, const Frames *frames, int side, Panel panel, int y,
                        float *to)
{
    _Alignas(VX_ALIGNMENT) float unused[PU_PANEL];
    const PuCurve curve = plan->curve;
    vx_light_row(&plan->light, frames, side, panel.left, y, panel.columns,
                 (float *const[]){to, unused, unused});
    for (ptrdiff_t i = 0; i < panel.columns; i += LANES)
        real_store(to + i, pu_ratio(curve, real_load(to + i)));
    for (ptrdiff_t i = 0; i < panel.columns; i += LANES)
        real_store(to + i, pu_value(curve, real_load(to + i)));
}

static void add_errors(const float *difference, int count, PuSums *sums)
{
    Tally whole = {0};
    Tally rest = {0};
    for (int i = 0; i < count; i += LANES) {
        const PuError error =
            pu_error(real_keep(first_lanes(count - i), real_load(difference + i)));
        tally_add(&whole, error.whole);
        tally_add(&rest, error.rest);
    }
    sums->error += (uint64_t)tally_total(whole);
    sums->error_rest += (uint64_t)tally_total(rest);
}

typedef float Moments[PU_MOMENTS][PU_PANEL + 2 * LIGHT_ROW_STEP];

/* The means of a ring's values and of their squares, down the rows from `top` on. */
static void blur_down(const float *ring, int top, int columns, float *mean, float *mean_square)
{
    const float *rows[PU_TAPS];
    for (int k = 0; k < PU_TAPS; k++)
        rows[k] = ring + (ptrdiff_t)((top + k) % PU_TAPS) * (PU_PANEL + LIGHT_ROW_STEP);
    ptrdiff_t i = 0;
    for (; i < columns; i += LANES) {
        Real v[PU_TAPS];
        VX_UNROLL
        for (int k = 0; k < PU_TAPS; k++)
            v[k] = real_load(rows[k] + i);
        real_store(mean + i, pu_blurred(v, false));
        real_store(mean_square + i, pu_blurred(v, true));
    }
    real_store(mean + i, real(0));
    real_store(mean_square + i, real(0));
}

static int64_t sum_similarities(const PuRing *ring, int top, int columns)
{
    _Alignas(VX_ALIGNMENT) Moments down;
    blur_down((const float *)ring->sum, top, columns, down[0], down[1]);
    blur_down((const float *)ring->difference, top, columns, down[2], down[3]);
    const int count = columns - PU_MARGIN;
    Tally tally = {0};
    for (int i = 0; i < count; i += LANES) {
        Real mean[PU_MOMENTS];
        VX_UNROLL
        for (int m = 0; m < PU_MOMENTS; m++) {
            Real v[PU_TAPS];
            VX_UNROLL
            for (int k = 0; k < PU_TAPS; k++)
                v[k] = real_load(down[m] + i + k);
            mean[m] = pu_blurred(v, false);
        }
        tally_add(&tally, real_bits(real_keep(first_lanes(count - i),
                                              real_from_bits(pu_similarity(mean)))));
    }
    return tally_total(tally);
}

static void measure_panel(const Pass *pass, const Frames *frames, int part, Panel panel,
                          PuRing *rings, PuSums *sums)
{
    const int positions = pass->format.height[0] - PU_MARGIN;
    const int top = vx_part_start(positions, part, pass->parts);
    const int end = vx_part_start(positions, part + 1, pass->parts);
    _Alignas(VX_ALIGNMENT) float reference[PU_PANEL];
    for (int y = top; y < end + PU_MARGIN; y++) {
        load_values(pass->plan, frames, 0, panel, y, reference);
        for (int input = 0; input < pass->inputs; input++) {
            float *sum = rings[input].sum[y % PU_TAPS];
            float *difference = rings[input].difference[y % PU_TAPS];
            load_values(pass->plan, frames, 1 + input, panel, y, sum);
            for (ptrdiff_t i = 0; i < panel.columns; i += LANES) {
                const Real theirs = real_load(reference + i);
                const Real ours = real_load(sum + i);
                real_store(sum + i, pu_sum(theirs, ours));
                real_store(difference + i, theirs - ours);
            }
            if (y < end || end == positions)
                add_errors(difference, panel.own_columns, &sums[input]);
            if (y - PU_MARGIN >= top)
                sums[input].similarity +=
                    (uint64_t)sum_similarities(&rings[input], y - PU_MARGIN, panel.columns);
        }
    }
}

void LANE_FORM(vx_pu21_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                void *sums)
{
    const int width = pass->format.width[0];
    for (int left = 0; left < width - PU_MARGIN; left += PU_PANEL - PU_MARGIN) {
        const int columns = VX_MIN(PU_PANEL, width - left);
        const Panel panel = {left, columns, left + columns < width ? columns - PU_MARGIN : columns};
        measure_panel(pass, frames, part, panel, scratch, sums);
    }
}
