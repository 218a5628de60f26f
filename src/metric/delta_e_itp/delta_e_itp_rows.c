/* The colour difference on the CPU, in every form: each step runs over a short span of a row. */
#include "metric/delta_e_itp/delta_e_itp.h"
#include "picture/lane_rows.h"

enum { SPAN = 512 };

static void load_signals(const ItpPlan *restrict plan, const Frames *frames, int side, int x, int y,
                         int count, float (*cones)[SPAN])
{
    vx_light_row(&plan->cones, frames, side, x, y, count,
                 (float *const[]){cones[0], cones[1], cones[2]});
    for (int c = 0; c < 3; c++) {
        for (ptrdiff_t i = 0; i < count; i += LANES)
            real_store(cones[c] + i, itp_pq_ratio(&plan->roots, real_load(cones[c] + i)));
        for (ptrdiff_t i = 0; i < count; i += LANES)
            real_store(cones[c] + i, itp_pq_signal(real_load(cones[c] + i)));
    }
}

static int64_t sum_distances(float (*reference)[SPAN], float (*distorted)[SPAN], int count)
{
    Tally tally = {0};
    for (int i = 0; i < count; i += LANES) {
        const Whole distance = itp_distance(TRIPLE_AT(reference, i), TRIPLE_AT(distorted, i));
        tally_add(&tally, real_bits(real_keep(first_lanes(count - i), real_from_bits(distance))));
    }
    return tally_total(tally);
}

void LANE_FORM(vx_delta_e_itp_measure)(const Pass *pass, const Frames *frames, int part,
                                       void *scratch, void *sums)
{
    (void)scratch;
    _Alignas(VX_ALIGNMENT) float reference[3][SPAN];
    _Alignas(VX_ALIGNMENT) float distorted[3][SPAN];
    int64_t *totals = sums;
    const int width = pass->format.width[0];
    const int end = vx_part_start(pass->format.height[0], part + 1, pass->parts);
    for (int y = vx_part_start(pass->format.height[0], part, pass->parts); y < end; y++) {
        for (int x = 0; x < width; x += SPAN) {
            const int count = VX_MIN(SPAN, width - x);
            load_signals(pass->plan, frames, 0, x, y, count, reference);
            for (int input = 0; input < pass->inputs; input++) {
                load_signals(pass->plan, frames, 1 + input, x, y, count, distorted);
                totals[input] += sum_distances(reference, distorted, count);
            }
        }
    }
}
