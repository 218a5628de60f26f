/*
 * SSIMULACRA 2's maps on the CPU, for one band of rows of one channel.
 *
 * A lane holds a quad of pixels, in four vectors: its phases. Most neighbours in a row are then in
 * the same lane, and four outputs of the blur take twelve loads instead of thirty-six. A group is
 * the LANES quads of one vector. A block is a group's part of S2_BAND rows, and is contiguous.
 */
#pragma once

#include <string.h>

#include "metric/ssimulacra2/sums.h"
#include "picture/lane_rows.h"

enum { GROUP = S2_QUAD * LANES, BLOCK = S2_BAND * GROUP };

/*
 * Columns that were blurred down wait in lines, one for each plane, row and phase. The blur across
 * reads a group and the two beside it. So lines start three vectors apart, each moves on into what
 * the next has left behind, and together they stay in the first cache.
 */
enum { LINE_STEP = 3 * LANES, LINES = S2_PLANES * S2_BAND * S2_QUAD };

typedef struct Band {
    const float *blocks[2][2]; /* of the reference and the input: from row -4 on, and from row 4 */
    int width;
    int rows;
    float *lines;
    float *columns[S2_SUMS]; /* get the sum down each column of quads */
} Band;

VX_INLINE int plane_count(unsigned wanted)
{
    return wanted & S2_OF_SSIM ? S2_PLANES : 2;
}

VX_INLINE float *line_at(const Band *band, ptrdiff_t group, int plane, ptrdiff_t row,
                         ptrdiff_t phase)
{
    return band->lines + (group + 1) * LANES +
           ((plane * S2_BAND + row) * S2_QUAD + phase) * LINE_STEP;
}

VX_INLINE Real sample_at(const Band *band, int side, ptrdiff_t group, ptrdiff_t row,
                         ptrdiff_t phase)
{
    const size_t place = (size_t)row + S2_RADIUS;
    return real_load(band->blocks[side][place / S2_BAND] + group * BLOCK + place % S2_BAND * GROUP +
                     phase * LANES);
}

/* A band's blocks have left the first cache, and often the second. The two loops over a group fetch
 * the next one's, a side each. */
VX_INLINE void prefetch_row(const Band *band, int side, ptrdiff_t group, ptrdiff_t row)
{
    VX_UNROLL
    for (ptrdiff_t i = 0; i < GROUP / 16 * 2; i++)
        __builtin_prefetch(band->blocks[side][i % 2] + group * BLOCK + row * GROUP + i / 2 * 16);
}

VX_INLINE void blur_down(const Band *band, ptrdiff_t group, unsigned wanted)
{
    for (ptrdiff_t phase = 0; phase < S2_QUAD; phase++) {
        VX_UNROLL
        for (int plane = 0; plane < 2; plane++) {
            Real column[S2_BAND + 2 * S2_RADIUS];
            prefetch_row(band, 0, group + 1, 2 * phase + plane);
            VX_UNROLL
            for (int i = 0; i < S2_BAND + 2 * S2_RADIUS; i++) {
                column[i] = s2_plane(sample_at(band, 0, group, i - S2_RADIUS, phase),
                                     sample_at(band, 1, group, i - S2_RADIUS, phase), plane,
                                     wanted & S2_OF_SSIM);
                if (i >= 2 * S2_RADIUS)
                    real_store(line_at(band, group, plane, i - 2 * S2_RADIUS, phase),
                               s2_blur(column + i - 2 * S2_RADIUS));
            }
            if (!(wanted & S2_OF_SSIM))
                continue;
            VX_UNROLL
            for (int i = 0; i < S2_BAND + 2 * S2_RADIUS; i++) {
                column[i] *= column[i];
                if (i >= 2 * S2_RADIUS)
                    real_store(
                        line_at(band, group, S2_FIRST_SQUARED + plane, i - 2 * S2_RADIUS, phase),
                        s2_blur(column + i - 2 * S2_RADIUS));
            }
        }
    }
}

/* For the groups on either side of the picture. */
VX_INLINE void clear_lines(const Band *band, ptrdiff_t group, unsigned wanted)
{
    for (ptrdiff_t line = 0; line < plane_count(wanted) * S2_BAND * S2_QUAD; line++)
        real_store(line_at(band, group, 0, 0, line), real(0));
}

VX_INLINE void blur_across(const Band *band, ptrdiff_t group, int row, int plane,
                           Real (*blurred)[S2_PLANES])
{
    Real around[3 * S2_QUAD];
    VX_UNROLL
    for (int i = 0; i < 3 * S2_QUAD; i++)
        around[i] = real_load(line_at(band, group, plane, row, i % S2_QUAD) + i / S2_QUAD - 1);
    VX_UNROLL
    for (int phase = 0; phase < S2_QUAD; phase++)
        blurred[phase][plane] = s2_blur(around + phase);
}

VX_INLINE void find_errors(const Band *band, ptrdiff_t group, int row, unsigned wanted,
                           Real (*blurred)[S2_PLANES], S2Errors *quad)
{
    VX_UNROLL
    for (int phase = 0; phase < S2_QUAD; phase++) {
        quad[phase] =
            s2_errors(sample_at(band, 0, group, row, phase), sample_at(band, 1, group, row, phase),
                      blurred[phase], wanted & S2_OF_SSIM);
    }
}

/* The lanes in which a phase is inside the picture, when `pixels` of the row are left. */
VX_INLINE Mask lanes_inside(int pixels, int phase)
{
    return first_lanes((pixels - phase + S2_QUAD - 1) / S2_QUAD);
}

VX_INLINE void add_quad(Real *sums, const S2Errors *quad, unsigned wanted)
{
    VX_UNROLL
    for (int sum = 0; sum < S2_SUMS; sum++) {
        if (wanted >> sum & 1)
            sums[sum] += s2_quad_sum(quad, sum);
    }
}

/* A row is added during the next, or its sums would fill the processor's queue while they wait for
 * the divisions. Before the first, zeros are. */
VX_INLINE void sum_group(const Band *band, ptrdiff_t group, unsigned wanted)
{
    const int pixels = band->width - (int)group * GROUP;
    Real sums[S2_SUMS] = {0};
    S2Errors quad[S2_QUAD] = {0};
    for (int row = 0; row < band->rows; row++) {
        Real blurred[S2_QUAD][S2_PLANES];
        prefetch_row(band, 1, group + 2, row);
        blur_across(band, group, row, 0, blurred);
        add_quad(sums, quad, wanted);
        VX_UNROLL
        for (int plane = 1; plane < plane_count(wanted); plane++)
            blur_across(band, group, row, plane, blurred);
        find_errors(band, group, row, wanted, blurred, quad);
        if (VX_UNLIKELY(pixels < GROUP)) {
            VX_UNROLL
            for (int phase = 0; phase < S2_QUAD; phase++) {
                quad[phase].ssim = real_keep(lanes_inside(pixels, phase), quad[phase].ssim);
                quad[phase].edge = real_keep(lanes_inside(pixels, phase), quad[phase].edge);
            }
        }
    }
    add_quad(sums, quad, wanted);
    VX_UNROLL
    for (int sum = 0; sum < S2_SUMS; sum++)
        real_store(band->columns[sum] + group * LANES, sums[sum]);
}

VX_INLINE void sum_groups(Band band, unsigned wanted)
{
    const ptrdiff_t groups = VX_CEIL_DIV(band.width, GROUP);
    clear_lines(&band, -1, wanted);
    for (ptrdiff_t group = 0; group <= groups; group++) {
        if (group < groups)
            blur_down(&band, group, wanted);
        else
            clear_lines(&band, group, wanted);
        if (group > 0)
            sum_group(&band, group - 1, wanted);
    }
}

/* The finest scale is most of the work, and has loops for just its sums. */
static void sum_columns(const Band *band, unsigned wanted)
{
    enum { FINEST_Y = (1 << S2_SSIM | 1 << S2_LOSS) << S2_MAPS };
    if (!(wanted & ~S2_OF_RING))
        sum_groups(*band, S2_OF_RING);
    else if (wanted == FINEST_Y)
        sum_groups(*band, FINEST_Y);
    else
        sum_groups(*band, S2_OF_ALL);
}

/* Adds the band to the words of its channel and scale. */
static void measure_band(const Band *band, unsigned wanted, uint64_t *words)
{
    const int quads = VX_CEIL_DIV(band->width, S2_QUAD);
    sum_columns(band, wanted);
    for (int sum = 0; sum < S2_SUMS; sum++) {
        if (!(wanted >> sum & 1))
            continue;
        memset(band->columns[sum] + quads, 0, S2_CELL_QUADS * sizeof(float));
        for (int quad = 0; quad < quads; quad += S2_CELL_QUADS) {
            const S2Addend addend = s2_cell_addend(band->columns[sum] + quad);
            words[sum * S2_WORDS + addend.word] += addend.value;
        }
    }
}
