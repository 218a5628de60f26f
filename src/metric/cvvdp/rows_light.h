/* From the samples of a row to opponent colours, and from those of several frames to channels. */
#pragma once

#include "metric/cvvdp/rows.h"

static __attribute__((noinline)) Real last_samples(const uint8_t *row, int x, int width, bool deep)
{
    uint8_t copy[2 * LANES] = {0};
    if (x < width)
        memcpy(copy, row + (x << deep), (size_t)(width - x) << deep);
    return real_load_samples(copy, 0, deep);
}

VX_INLINE Real samples_at(const uint8_t *row, int x, int width, bool deep)
{
    return VX_UNLIKELY(x + LANES > width) ? last_samples(row, x, width, deep)
                                          : real_load_samples(row, x, deep);
}

/* A tile's rows are too short for the processor to see the next one coming. */
VX_INLINE void prefetch_samples(const uint8_t *row, Range columns, bool deep)
{
    for (int at = columns.begin << deep; LANES_ARE_VECTORS && at < (columns.end << deep) + 63;
         at += 64)
        __builtin_prefetch(row + at, 0, 2);
}

/* One plane's chroma for luma row y. The line starts at the sample under columns.begin. */
VX_INLINE void chroma_line(float *line, const CvvdpCoding *coding, Plane plane, Range columns,
                           int y, bool deep)
{
    const int width = coding->chroma_width, height = coding->chroma_height;
    const int shift = coding->shift_x, origin = columns.begin >> shift;
    const Range needed = {origin, ((columns.end - 1) >> shift) + 1};
    if (!width) {
        memset(line - 1, 0, (size_t)(needed.end - origin + 2) * sizeof *line);
        return;
    }
    const Range known = widened(needed, shift, width);
    const uint8_t *close = vx_row(plane, VX_MIN(y >> coding->shift_y, height - 1));
    const uint8_t *distant = vx_row(plane, cvvdp_distant_sample(y, coding->shift_y, height));
    for (int x = known.begin; x < known.end; x += LANES)
        real_store(line + (x - origin),
                   cvvdp_chroma_column(coding, samples_at(close, x, width, deep),
                                       samples_at(distant, x, width, deep)));
    extend(line, origin, known, width, 2, EDGE_CLAMP);
    if (!coding->shift_y || !(y & 1))
        prefetch_samples(vx_row(plane, VX_MIN((y >> coding->shift_y) + 1, height - 1)), known,
                         deep);
}

/* The chroma of the two vectors of pixels from column i of a line's on. */
VX_INLINE void chroma_pair(Real *pair, const float *line, int i, bool subsampled)
{
    if (subsampled) {
        const Real own = real_load(line + i / 2);
        const Real even = cvvdp_between(own, real_load(line + i / 2 - 1));
        const Real odd = cvvdp_between(own, real_load(line + i / 2 + 1));
        pair[0] = real_woven_low(even, odd);
        pair[1] = real_woven_high(even, odd);
    } else {
        pair[0] = cvvdp_between(real_load(line + i), real_load(line + i));
        pair[1] = cvvdp_between(real_load(line + i + LANES), real_load(line + i + LANES));
    }
}

VX_INLINE void signal_row(Triple *to, const Pass *pass, const CvvdpCoding *given,
                          const Picture *picture, Range columns, int y, Lines lines, bool deep)
{
    const CvvdpCoding coding = *given;
    for (int p = 1; p < 3; p++)
        chroma_line(lines.c[p], &coding, picture->plane[p], columns, y, deep);
    const int width = pass->format.width[0];
    const uint8_t *luma = vx_row(picture->plane[0], y);
    for (int i = 0; i < columns.end - columns.begin; i += PAIR) {
        Real cb[2], cr[2];
        chroma_pair(cb, lines.c[1], i, coding.shift_x);
        chroma_pair(cr, lines.c[2], i, coding.shift_x);
        VX_UNROLL
        for (int k = 0; k < 2; k++)
            *to++ =
                cvvdp_signal(&coding, samples_at(luma, columns.begin + i + k * LANES, width, deep),
                             cb[k], cr[k]);
    }
    prefetch_samples(vx_row(picture->plane[0], VX_MIN(y + 1, pass->format.height[0] - 1)), columns,
                     deep);
}

VX_INLINE void show_row(Triple *row, int count, const CvvdpPlan *plan, CvvdpCurve curve,
                        const Quad *ahead)
{
    const CvvdpDisplay display = plan->display;
    for (int i = 0; i < count; i++) {
        prefetch_quad(ahead, i);
        row[i] = cvvdp_opponent(&display, &plan->pq, (int)curve, row[i]);
    }
}

/* columns.begin is a multiple of EVEN. `ahead` is a row that will be written next. */
static void opponent_row(Triple *to, const Pass *pass, int side, const Picture *picture,
                         Range columns, int y, Lines lines, const Quad *ahead)
{
    const CvvdpPlan *plan = pass->plan;
    const int count = VX_CEIL_DIV(columns.end - columns.begin, LANES);
    if (pass->format.depth > 8)
        signal_row(to, pass, &plan->codings[side], picture, columns, y, lines, true);
    else
        signal_row(to, pass, &plan->codings[side], picture, columns, y, lines, false);
    if (plan->display.curve == CVVDP_SRGB)
        show_row(to, count, plan, CVVDP_SRGB, ahead);
    else if (plan->display.curve == CVVDP_PQ)
        show_row(to, count, plan, CVVDP_PQ, ahead);
    else
        show_row(to, count, plan, CVVDP_HLG, ahead);
}

/* A row of one frame that is to be filtered in time. */
typedef struct Moment {
    Quad *to;
    Triple *const *middle; /* in a list of the same row in frame after frame */
    const float (*taps)[CHANNELS];
    int radius;
} Moment;

/* Neighbouring frames read nearly the same rows, so they take each position together. */
static void filter_in_time(const Moment *moments, int frames, int count)
{
    for (int i = 0; i < count; i++) {
        for (const Moment *own = moments; own < moments + frames; own++) {
            Triple *const *middle = own->middle;
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only planning has no memory
            Quad sum = cvvdp_filtered((Quad){0}, own->taps[0], middle[0][i]);
            for (int t = 1; t <= own->radius; t++)
                sum = cvvdp_filtered(sum, own->taps[t], cvvdp_pair(middle[-t][i], middle[t][i]));
            own->to[i] = sum;
        }
    }
}
