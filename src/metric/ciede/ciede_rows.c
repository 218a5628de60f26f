/* CIEDE2000 on the CPU, in every form: each step runs over a short span of a row. */
#include "metric/ciede/ciede.h"
#include "picture/lane_rows.h"

enum { SPAN = 128, STEPS = SPAN / LANES };

/* Chroma for the `count` pixels from column x on, which is even. */
VX_INLINE void load_chroma(const Pass *pass, Plane plane, int x, int y, int count, float *to)
{
    const CiedePlan *plan = pass->plan;
    const Format *format = &pass->format;
    const bool deep = format->depth > 8;
    const SampleRange range = plan->chroma;
    const uint8_t *row = vx_row(plane, VX_MIN(y >> plan->shift_y, format->height[1] - 1));
    if (!plan->shift_x) {
        convert_samples(to, row, x, count, deep, range.zero, range.scale);
        return;
    }
    ptrdiff_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        const Real value = (real_load_samples(row, (x + i) >> 1, deep) - range.zero) * range.scale;
        real_store(to + i, real_twice_low(value));
        real_store(to + i + LANES, real_twice_high(value));
    }
    for (; i < count; i++) {
        const int column = VX_MIN((x + (int)i) / 2, format->width[1] - 1);
        to[i] = ((float)vx_sample(row, column, deep) - range.zero) * range.scale;
    }
}

/* Lanes past the span's end get one colour in every picture, so their difference is 0. */
static void load_lab(const Pass *pass, const Picture *picture, int x, int y, int count, Lab *lab)
{
    const CiedePlan *plan = pass->plan;
    const int steps = VX_CEIL_DIV(count, LANES);
    _Alignas(VX_ALIGNMENT) float yuv[3][SPAN];
    for (int plane = 0; plane < 3; plane++)
        real_store(yuv[plane] + (steps - 1) * LANES, real(0));
    convert_samples(yuv[0], vx_row(picture->plane[0], y), x, count, pass->format.depth > 8,
                    plan->luma.zero, plan->luma.scale);
    load_chroma(pass, picture->plane[1], x, y, count, yuv[1]);
    load_chroma(pass, picture->plane[2], x, y, count, yuv[2]);

    Rgb rgb[STEPS];
    for (ptrdiff_t i = 0; i < steps; i++) {
        rgb[i] = ciede_linear_rgb(real_load(yuv[0] + i * LANES), real_load(yuv[1] + i * LANES),
                                  real_load(yuv[2] + i * LANES));
    }
    for (ptrdiff_t i = 0; i < steps; i++)
        lab[i] = ciede_lab(rgb[i]);
}

static int64_t sum_differences(const Lab *one, const Lab *two, int steps)
{
    ColourPair pairs[STEPS];
    HueChange hues[STEPS];
    Real lightness[STEPS];
    for (ptrdiff_t i = 0; i < steps; i++)
        pairs[i] = ciede_pair(one[i], two[i]);
    for (ptrdiff_t i = 0; i < steps; i++) {
        hues[i] = ciede_hue_change(pairs[i]);
        lightness[i] = ciede_lightness_term(one[i].l, two[i].l, CIEDE_KL);
    }
    Tally tally = {0};
    for (ptrdiff_t i = 0; i < steps; i++)
        tally_add(&tally, ciede_fixed(ciede_difference(lightness[i], pairs[i], hues[i], CIEDE_KH)));
    return tally_total(tally);
}

void LANE_FORM(vx_ciede_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                 void *sums)
{
    (void)scratch;
    int64_t *totals = sums;
    const int width = pass->format.width[0];
    const int end = vx_part_start(pass->format.height[0], part + 1, pass->parts);
    for (int y = vx_part_start(pass->format.height[0], part, pass->parts); y < end; y++) {
        for (int x = 0; x < width; x += SPAN) {
            const int count = VX_MIN(SPAN, width - x);
            Lab reference[STEPS];
            Lab distorted[STEPS];
            load_lab(pass, frames->reference[0], x, y, count, reference);
            for (int input = 0; input < pass->inputs; input++) {
                load_lab(pass, &frames->distorted[0][input], x, y, count, distorted);
                totals[input] += sum_differences(reference, distorted, VX_CEIL_DIV(count, LANES));
            }
        }
    }
}
