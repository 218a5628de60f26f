/*
 * One band of a rectangle, as its level's rows stream in: the next level, the contrasts, their
 * masking and the sums. Layer 0 of a level is the reference's, and the others are inputs'.
 */
#pragma once

#include "metric/cvvdp/rows.h"

enum { BLUR_ROWS = 2 * CVVDP_BLUR + 1, PYRAMID_ROWS = 5 };

/* What a band needs of one axis. */
typedef struct Extent {
    Range summed;
    Range contrasts;
    Range expanded; /* of the next level, for those */
    Range coarse;   /* the same, with what the next band needs */
    Range fine;     /* of its own level */
} Extent;

/* Memory that lasts only for a row, and serves all bands. */
typedef struct Bench {
    const CvvdpMasking *masking;
    int inputs;
    Lines lines;
    Lines mutual;
    Quad *contrasts; /* these two: the reference's */
    Quad *sensitivities;
} Bench;

typedef struct Band {
    const CvvdpLevel *level;
    Extent x, y;
    Rows fine, coarse;
    Rows masks, differences; /* of each input */
    int next_coarse, next_contrast, next_summed;
    uint64_t (*sums)[CHANNELS]; /* of each input */
} Band;

static Bench carve_bench(Carver *carver, const CvvdpPlan *plan, int inputs, int width)
{
    const size_t quads = (size_t)(width + MARGIN) / LANES;
    Bench bench = {.masking = &plan->masking, .inputs = inputs};
    bench.lines = carve_lines(carver, width);
    bench.mutual = carve_lines(carver, width);
    bench.contrasts = vx_carve(carver, quads * sizeof(Quad));
    bench.sensitivities = vx_carve(carver, quads * sizeof(Quad));
    return bench;
}

/* `pixels` is the rectangle's on this axis, at full size. */
static Extent extent_of(Range pixels, int band, int length, const Extent *next)
{
    Extent extent = {.summed = {pixels.begin >> band, VX_CEIL_DIV(pixels.end, 1 << band)}};
    extent.contrasts = widened(extent.summed, CVVDP_BLUR, length);
    extent.expanded = widened((Range){extent.contrasts.begin / 2, (extent.contrasts.end + 1) / 2},
                              1, (length + 1) / 2);
    extent.coarse = next ? next->fine : extent.expanded;
    extent.fine = widened((Range){2 * extent.coarse.begin, 2 * extent.coarse.end - 1}, 2, length);
    return extent;
}

/* Bands `first` up to `end`, with all their rows but the first's fine and the last's coarse ones.
 */
static void carve_bands(Band *bands, Carver *carver, const CvvdpPlan *plan, int first, int end,
                        Range columns, Range rows, int inputs)
{
    for (int number = end - 1; number >= first; number--) {
        Band *band = &bands[number - first];
        Band *next = number + 1 < end ? band + 1 : NULL;
        const CvvdpLevel *level = &plan->levels[number];
        *band = (Band){.level = level,
                       .x = extent_of(columns, number, level->width, next ? &next->x : NULL),
                       .y = extent_of(rows, number, level->height, next ? &next->y : NULL)};
        band->next_coarse = band->y.coarse.begin;
        band->next_contrast = band->y.contrasts.begin;
        band->next_summed = band->y.summed.begin;
        if (next)
            next->fine = band->coarse =
                carve_rows(carver, band->x.coarse, PYRAMID_ROWS, 1 + inputs);
        band->masks = carve_rows(carver, band->x.summed, BLUR_ROWS, inputs);
        band->differences = carve_rows(carver, band->x.contrasts, 1 + CVVDP_BLUR, inputs);
        band->sums = vx_carve(carver, (size_t)inputs * sizeof *band->sums);
    }
}

static void reduce_row(const Band *band, const Bench *bench, int layer, int y)
{
    const CvvdpLevel *level = band->level;
    const Lines lines = bench->lines;
    const int first = rounded_down(band->x.fine.begin, LANES);
    const Quad *rows[PYRAMID_ROWS];
    for (int i = 0; i < PYRAMID_ROWS; i++)
        rows[i] =
            row_at(&band->fine, layer, first, inside(2 * y - 2 + i, level->height, EDGE_REFLECT));
    for (int i = 0, count = VX_CEIL_DIV(band->x.fine.end - first, LANES); i < count; i++) {
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            real_store(lines.c[c] + i * LANES,
                       cvvdp_reduced(rows[0][i].c[c], rows[1][i].c[c], rows[2][i].c[c],
                                     rows[3][i].c[c], rows[4][i].c[c]));
    }
    for (int c = 0; c < CHANNELS; c++)
        extend(lines.c[c], first, band->x.fine, level->width, 2, EDGE_REFLECT);

    const int begin = rounded_down(band->x.coarse.begin, LANES), end = band->x.coarse.end;
    Quad *to = row_at(&band->coarse, layer, begin, y);
    for (int x = begin; x < end; x += LANES, to++) {
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++) {
            const float *at = lines.c[c] + (2 * x - first);
            const Real left[] = {real_load(at - 2), real_load(at - 2 + LANES)};
            const Real own[] = {real_load(at), real_load(at + LANES)};
            to->c[c] = cvvdp_reduced(real_evens(left[0], left[1]), real_odds(left[0], left[1]),
                                     real_evens(own[0], own[1]), real_odds(own[0], own[1]),
                                     real_evens(real_load(at + 2), real_load(at + 2 + LANES)));
        }
    }
    for (int c = 0; end == (level->width + 1) / 2 && c < CHANNELS; c++) {
        float *last = (float *)&to[-1].c[c] + (end - 1) % LANES;
        const float *line_end = lines.c[c] + (level->width - first);
        *last = cvvdp_reduced_last(*last, level->edge, line_end[-2], line_end[-1]);
    }
}

/* The next level at the height of fine row y, in lines whose column 0 is returned. */
static int expand_down(const Band *band, Lines lines, int layer, int y)
{
    const CvvdpLevel *coarse = band->level + 1;
    const int first = rounded_down(band->x.expanded.begin, LANES);
    const int count = VX_CEIL_DIV(band->x.expanded.end - first, LANES);
    const Quad *before = row_at(&band->coarse, layer, first, VX_MAX(y / 2 - 1, 0));
    const Quad *own = row_at(&band->coarse, layer, first, y / 2);
    const Quad *after = row_at(&band->coarse, layer, first, VX_MIN(y / 2 + 1, coarse->height - 1));
    for (int i = 0; i < count; i++) {
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            real_store(lines.c[c] + i * LANES,
                       y & 1 ? cvvdp_expanded_odd(own[i].c[c], after[i].c[c])
                             : cvvdp_expanded_even(before[i].c[c], own[i].c[c], after[i].c[c]));
    }
    for (int c = 0; c < CHANNELS; c++)
        extend(lines.c[c], first, band->x.expanded, coarse->width, 1, EDGE_CLAMP);
    return first;
}

/* The two vectors that the lines' vector at `at` expands to. */
VX_INLINE void expand_across(Quad *pair, Lines lines, ptrdiff_t at)
{
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        const Real own = real_load(lines.c[c] + at), after = real_load(lines.c[c] + at + 1);
        const Real even = cvvdp_expanded_even(real_load(lines.c[c] + at - 1), own, after);
        const Real odd = cvvdp_expanded_odd(own, after);
        pair[0].c[c] = real_woven_low(even, odd);
        pair[1].c[c] = real_woven_high(even, odd);
    }
}

static void contrast_reference(const Band *band, const Bench *bench, int y)
{
    const Lines lines = bench->lines;
    const int first = rounded_down(band->x.contrasts.begin, EVEN);
    const int offset = first / 2 - expand_down(band, lines, 0, y);
    const Quad *fine = row_at(&band->fine, 0, first, y);
    const CvvdpLevel *level = band->level;
    Quad *contrasts = bench->contrasts, *sensitivities = bench->sensitivities;
    for (int i = 0, count = VX_CEIL_DIV(band->x.contrasts.end - first, PAIR); i < count; i++) {
        Quad expanded[2];
        expand_across(expanded, lines, offset + i * LANES);
        VX_UNROLL
        for (int k = 0; k < 2; k++) {
            contrasts[2 * i + k] = cvvdp_contrast(fine[2 * i + k], expanded[k]);
            sensitivities[2 * i + k] = cvvdp_sensitivity(level, cvvdp_background(expanded[k]));
        }
    }
}

static void blur_across(const Band *band, Lines mutual, int origin, Quad *to)
{
    float taps[1 + CVVDP_BLUR];
    memcpy(taps, band->level->across, sizeof taps);
    for (int c = 0; c < CHANNELS; c++)
        extend(mutual.c[c], origin, band->x.contrasts, band->level->width, CVVDP_BLUR, EDGE_MIRROR);
    for (int x = band->x.summed.begin, end = band->x.summed.end; x < end; x += LANES, to++) {
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++) {
            const float *at = mutual.c[c] + (x - origin);
            Real sum = cvvdp_blur_middle(real_load(at), taps, false);
            VX_UNROLL
            for (int i = 1; i <= CVVDP_BLUR; i++)
                sum = real_scale_add(real_load(at - i) + real_load(at + i), taps[i], sum);
            to->c[c] = sum;
        }
    }
}

static void contrast_input(const Band *band, const Bench *bench, int input, int y)
{
    const Lines lines = bench->lines, mutual = bench->mutual;
    const int first = rounded_down(band->x.contrasts.begin, EVEN);
    const int offset = first / 2 - expand_down(band, lines, 1 + input, y);
    const Quad *fine = row_at(&band->fine, 1 + input, first, y);
    const Quad *contrasts = bench->contrasts, *sensitivities = bench->sensitivities;
    Quad *differences = row_at(&band->differences, input, first, y);
    for (int i = 0, count = VX_CEIL_DIV(band->x.contrasts.end - first, PAIR); i < count; i++) {
        Quad expanded[2];
        expand_across(expanded, lines, offset + i * LANES);
        VX_UNROLL
        for (int n = 2 * i; n < 2 * i + 2; n++) {
            const Quad own = cvvdp_contrast(fine[n], expanded[n - 2 * i]);
            VX_UNROLL
            for (int c = 0; c < CHANNELS; c++) {
                const Real other = contrasts[n].c[c], sensitivity = sensitivities[n].c[c];
                real_store(mutual.c[c] + n * LANES, cvvdp_mutual(other, own.c[c], sensitivity));
                differences[n].c[c] = cvvdp_difference(other, own.c[c], sensitivity);
            }
        }
    }
    blur_across(band, mutual, first, row_at(&band->masks, input, band->x.summed.begin, y));
}

static void sum_row(const Band *band, const Bench *bench, int input, int y)
{
    const CvvdpLevel *level = band->level;
    const Range columns = band->x.summed;
    const Quad *rows[BLUR_ROWS];
    for (int i = 0; i < BLUR_ROWS; i++)
        rows[i] = row_at(&band->masks, input, columns.begin,
                         inside(y - CVVDP_BLUR + i, level->height, EDGE_MIRROR));
    const Quad *differences = row_at(&band->differences, input, columns.begin, y);
    Tally tallies[CHANNELS] = {0};
    for (int i = 0, left = columns.end - columns.begin; left > 0; i++, left -= LANES) {
        Quad mask;
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++) {
            mask.c[c] = cvvdp_blur_middle(rows[CVVDP_BLUR][i].c[c], level->down, true);
            VX_UNROLL
            for (int t = 1; t <= CVVDP_BLUR; t++)
                mask.c[c] =
                    real_scale_add(rows[CVVDP_BLUR - t][i].c[c] + rows[CVVDP_BLUR + t][i].c[c],
                                   level->down[t], mask.c[c]);
        }
        const Quad terms = cvvdp_terms(bench->masking, mask, differences[i]);
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            tally_add(&tallies[c], real_round(real_keep(first_lanes(left), terms.c[c])));
    }
    for (int c = 0; c < CHANNELS; c++)
        band->sums[input][c] += (uint64_t)tally_total(tallies[c]);
}

/* Whether row y is among the first `made` of a level, or lies past a level that is complete. */
static bool is_made(int y, int made, const CvvdpLevel *level)
{
    return VX_MIN(y, level->height - 1) < made;
}

static void sum_what_is_ready(Band *band, const Bench *bench)
{
    while (band->next_contrast < band->y.contrasts.end &&
           is_made(band->next_contrast / 2 + 1, band->next_coarse, band->level + 1)) {
        contrast_reference(band, bench, band->next_contrast);
        for (int input = 0; input < bench->inputs; input++)
            contrast_input(band, bench, input, band->next_contrast);
        band->next_contrast++;
        for (; band->next_summed < band->y.summed.end &&
               is_made(band->next_summed + CVVDP_BLUR, band->next_contrast, band->level);
             band->next_summed++) {
            for (int input = 0; input < bench->inputs; input++)
                sum_row(band, bench, input, band->next_summed);
        }
    }
}

/* Makes the next coarse row, if the fine ones before `made` allow it, and all that follows from it
 * in this band. */
static bool advance(Band *band, const Bench *bench, int made)
{
    if (band->next_coarse == band->y.coarse.end ||
        !is_made(2 * band->next_coarse + 2, made, band->level))
        return false;
    for (int layer = 0; layer <= bench->inputs; layer++)
        reduce_row(band, bench, layer, band->next_coarse);
    band->next_coarse++;
    sum_what_is_ready(band, bench);
    return true;
}

/* One step of a chain of bands. Later bands go first, so that the rings between them stay short. */
static bool advance_chain(Band *bands, int count, const Bench *bench, int made)
{
    for (int i = count - 1; i >= 0; i--) {
        if (advance(&bands[i], bench, i ? bands[i - 1].next_coarse : made))
            return true;
    }
    return false;
}
