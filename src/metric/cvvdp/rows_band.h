/*
 * One band of a rectangle, as its level's rows stream in: the next level, the contrasts, their
 * masking and the sums. Layer 0 of a level is the reference's, and the others are inputs'.
 */
#pragma once

#include "metric/cvvdp/rows.h"

enum {
    PYRAMID_ROWS = 5,
    MASKED_ROWS = 4, /* at a time, since the blur's loads would wait for the second cache */
    BLUR_ROWS = 2 * CVVDP_BLUR + MASKED_ROWS,
    TALLIED_ROWS = 32, /* a Tally can hold so many of the widest */
};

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
    Quad *masks; /* the powers, of row after row at each position */
} Bench;

typedef struct Band {
    const CvvdpLevel *level;
    Extent x, y;
    Rows fine, coarse;
    Rows masks, differences; /* of each input */
    int next_coarse, next_contrast, next_summed;
    Tally (*tallies)[CHANNELS]; /* these two: of each input */
    uint64_t (*sums)[CHANNELS];
} Band;

static Bench carve_bench(Carver *carver, const CvvdpPlan *plan, int inputs, int width)
{
    const size_t quads = (size_t)(width + MARGIN) / LANES;
    Bench bench = {.masking = &plan->masking, .inputs = inputs};
    bench.lines = carve_lines(carver, width);
    bench.mutual = carve_lines(carver, width);
    bench.contrasts = vx_carve(carver, quads * sizeof(Quad));
    bench.sensitivities = vx_carve(carver, quads * sizeof(Quad));
    bench.masks = vx_carve(carver, MASKED_ROWS * quads * sizeof(Quad));
    return bench;
}

/* `pixels` is the rectangle's on this axis, at full size. */
static Extent extent_of(Range pixels, int band, int length, const Extent *next)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): there are few bands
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
        band->differences = carve_rows(carver, band->x.contrasts, CVVDP_BLUR + MASKED_ROWS, inputs);
        band->tallies = vx_carve(carver, (size_t)inputs * sizeof *band->tallies);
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

/* A fine row that is soon to be reduced. Rows come in strips, which have left the near caches. */
static const Quad *row_ahead(const Band *band, int layer, int y)
{
    return row_at(&band->fine, layer, band->fine.first_column, y + PYRAMID_ROWS);
}

static void contrast_reference(const Band *band, const Bench *bench, int y)
{
    const Lines lines = bench->lines;
    const int first = rounded_down(band->x.contrasts.begin, EVEN);
    const int offset = first / 2 - expand_down(band, lines, 0, y);
    const Quad *fine = row_at(&band->fine, 0, first, y);
    const CvvdpLevel *level = band->level;
    const Quad *ahead = row_ahead(band, 0, y);
    Quad *contrasts = bench->contrasts, *sensitivities = bench->sensitivities;
    for (int i = 0, count = VX_CEIL_DIV(band->x.contrasts.end - first, PAIR); i < count; i++) {
        Quad expanded[2];
        expand_across(expanded, lines, offset + i * LANES);
        Real positions[] = {cvvdp_background(expanded[0]), cvvdp_background(expanded[1])};
        cvvdp_positions(level, positions, 2);
        VX_UNROLL
        for (int k = 0; k < 2; k++) {
            contrasts[2 * i + k] = cvvdp_contrast(fine[2 * i + k], expanded[k]);
            sensitivities[2 * i + k].c[0] = positions[k];
        }
    }
    /* The positions have waited here, so that neither loop is one long chain. */
    for (int i = 0, count = VX_CEIL_DIV(band->x.contrasts.end - first, LANES); i < count; i++) {
        prefetch_quad(ahead, i);
        sensitivities[i] = cvvdp_sensitivity(level, sensitivities[i].c[0]);
    }
}

static void blur_across(const Band *band, Lines mutual, int origin, Quad *to)
{
    float taps[1 + CVVDP_BLUR];
    memcpy(taps, band->level->across, sizeof taps);
    for (int c = 0; c < CHANNELS; c++)
        extend(mutual.c[c], origin, band->x.contrasts, band->level->width, CVVDP_BLUR, EDGE_MIRROR);
    for (int x = band->x.summed.begin, end = band->x.summed.end; x < end; x += LANES, to++) {
        Quad sum;
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            sum.c[c] = cvvdp_blur_middle(real_load(mutual.c[c] + (x - origin)), taps, false);
        VX_UNROLL
        for (int n = CHANNELS; n < CHANNELS * (1 + CVVDP_BLUR); n++) {
            const int t = n / CHANNELS, c = n % CHANNELS;
            const float *at = mutual.c[c] + (x - origin);
            sum.c[c] =
                real_scale_add(real_load(at - t) + real_load_later(at, t), taps[t], sum.c[c]);
        }
        *to = sum;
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
    Quad *masks = row_at(&band->masks, input, band->x.summed.begin, y);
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
    blur_across(band, mutual, first, masks);
}

/* From row `top` on, into bench->masks. Rows past the last one are harmless. */
static void mask_rows(const Band *band, const Bench *bench, int input, int top)
{
    const CvvdpLevel *level = band->level;
    const Range columns = band->x.summed;
    const Quad *rows[BLUR_ROWS];
    for (int i = 0; i < BLUR_ROWS; i++)
        rows[i] = row_at(&band->masks, input, columns.begin,
                         inside(top - CVVDP_BLUR + i, level->height, EDGE_MIRROR));
    float taps[1 + CVVDP_BLUR];
    memcpy(taps, level->down, sizeof taps);
    const CvvdpPower *powers = bench->masking->inhibition;
    Quad *to = bench->masks;
    for (int i = 0, count = CHANNELS * VX_CEIL_DIV(columns.end - columns.begin, LANES); i < count;
         i++) {
        const int c = i % CHANNELS;
        Real column[BLUR_ROWS], masks[MASKED_ROWS];
        VX_UNROLL
        for (int r = 0; r < BLUR_ROWS; r++)
            column[r] = ((const Real *)rows[r])[i];
        VX_UNROLL
        for (int n = 0; n < MASKED_ROWS * (1 + CVVDP_BLUR); n++) {
            const int t = n / MASKED_ROWS, r = n % MASKED_ROWS;
            const Real *middle = &column[CVVDP_BLUR + r];
            masks[r] = t ? real_scale_add(middle[-t] + middle[t], taps[t], masks[r])
                         : cvvdp_blur_middle(*middle, taps, true);
        }
        cvvdp_powers(&powers[c], masks, MASKED_ROWS);
        VX_UNROLL
        for (int r = 0; r < MASKED_ROWS; r++)
            to[i / CHANNELS * MASKED_ROWS + r].c[c] = masks[r];
    }
}

static void sum_row(const Band *band, const Bench *bench, int input, int y, const Quad *masks)
{
    const Range columns = band->x.summed;
    const Quad *differences = row_at(&band->differences, input, columns.begin, y);
    const Quad *ahead = row_ahead(band, 1 + input, y + CVVDP_BLUR + MASKED_ROWS - 2);
    const CvvdpMasking masking = *bench->masking;
    Tally tallies[CHANNELS];
    memcpy(tallies, band->tallies[input], sizeof tallies);
    for (int i = 0, left = columns.end - columns.begin; left > 0; i++, left -= LANES) {
        prefetch_quad(ahead, i);
        const Quad terms = cvvdp_terms(&masking, masks[MASKED_ROWS * i], differences[i]);
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            tally_add(&tallies[c], real_round(real_keep(first_lanes(left), terms.c[c])));
    }
    memcpy(band->tallies[input], tallies, sizeof tallies);
    if (y % TALLIED_ROWS && y + 1 < band->y.summed.end)
        return;
    for (int c = 0; c < CHANNELS; c++)
        band->sums[input][c] += (uint64_t)tally_total(band->tallies[input][c]);
    memset(band->tallies[input], 0, sizeof tallies);
}

/* Whether row y is among the first `made` of a level, or lies past a level that is complete. */
static bool is_made(int y, int made, const CvvdpLevel *level)
{
    return VX_MIN(y, level->height - 1) < made;
}

static void sum_what_is_ready(Band *band, const Bench *bench)
{
    while (band->next_summed < band->y.summed.end) {
        const int top = band->next_summed, end = VX_MIN(top + MASKED_ROWS, band->y.summed.end);
        if (!is_made(end - 1 + CVVDP_BLUR, band->next_contrast, band->level))
            return;
        for (int input = 0; input < bench->inputs; input++) {
            mask_rows(band, bench, input, top);
            for (int y = top; y < end; y++)
                sum_row(band, bench, input, y, bench->masks + (y - top));
        }
        band->next_summed = end;
    }
}

static void contrast_what_is_ready(Band *band, const Bench *bench)
{
    while (band->next_contrast < band->y.contrasts.end &&
           is_made(band->next_contrast / 2 + 1, band->next_coarse, band->level + 1)) {
        contrast_reference(band, bench, band->next_contrast);
        for (int input = 0; input < bench->inputs; input++)
            contrast_input(band, bench, input, band->next_contrast);
        band->next_contrast++;
        sum_what_is_ready(band, bench);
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
    contrast_what_is_ready(band, bench);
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
