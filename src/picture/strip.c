#include "picture/strip.h"

#include <string.h>

typedef struct Strip {
    const Conversion *conversion;
    const Picture *stored;
    int plane;
    Plane to;

    uint8_t *turned[3]; /* a band of each plane that is read */
    uint8_t *mixed;
    ptrdiff_t band_stride;

    uint8_t *ring; /* whole bands that are scaled across */
    ptrdiff_t ring_stride;
    int ring_height;
    const uint8_t **ring_rows; /* twice around, so that an output's rows follow each other */
    void *across_scratch;
} Strip;

/* An odd number of cache lines, so that a band's rows do not compete for the same sets. */
static ptrdiff_t padded_stride(size_t row_bytes)
{
    return (ptrdiff_t)(VX_CEIL_DIV(row_bytes, VX_ALIGNMENT) | 1) * VX_ALIGNMENT;
}

static size_t lay_out(Strip *strip, void *scratch)
{
    const Conversion *conversion = strip->conversion;
    const VmafxVideo *video = &conversion->video;
    const Step step = conversion->step[strip->plane];
    Carver carver = {scratch, 0};
    strip->band_stride = padded_stride((size_t)vx_shown_width(conversion, strip->plane)
                                       << (video->format.depth > 8));
    const size_t band_bytes = BAND_ROWS * (size_t)strip->band_stride;
    for (int i = 0; vx_has_to_turn(conversion) && i < (video->rgb ? 3 : 1); i++)
        strip->turned[i] = vx_carve(&carver, band_bytes);
    if (video->rgb)
        strip->mixed = vx_carve(&carver, band_bytes);
    if (step == STEP_SCALE || step == STEP_WIDEN) {
        const Scaler *scaler = &conversion->scaler[strip->plane > 0];
        const size_t columns = VX_ROUND_UP((size_t)scaler->across.outputs, 32);
        strip->ring_stride = padded_stride(columns * (video->format.depth == 16 ? 4 : 2));
        strip->ring_height = VX_ROUND_UP(scaler->down.count - 1, BAND_ROWS) + BAND_ROWS;
        strip->ring = vx_carve(&carver, (size_t)(strip->ring_height * strip->ring_stride));
        strip->ring_rows = vx_carve(&carver, 2 * (size_t)strip->ring_height * sizeof(uint8_t *));
        strip->across_scratch = vx_carve(&carver, vx_across_scratch_size(&scaler->across));
    }
    return carver.used;
}

size_t vx_strip_scratch_size(const Conversion *conversion, int plane)
{
    return lay_out(&(Strip){.conversion = conversion, .plane = plane}, NULL);
}

static Band turned_band(const Strip *strip, int plane, int top, int bottom, uint8_t *room)
{
    const Conversion *conversion = strip->conversion;
    const Walk walk = vx_walk_of(conversion, strip->stored, plane);
    Band band = {{vx_row(walk.rows, top), walk.rows.stride},
                 vx_shown_width(conversion, plane),
                 VX_MIN(bottom - top, BAND_ROWS),
                 (int)conversion->video.format.depth};
    if (vx_has_to_turn(conversion)) {
        conversion->rows->turn(&band, walk.step, room, strip->band_stride);
        band.samples = (Plane){room, strip->band_stride};
    }
    return band;
}

/* The band from row `top` on, after crop, turn and colour. */
static Band shown_band(const Strip *strip, int top, int bottom)
{
    const Conversion *conversion = strip->conversion;
    if (!conversion->video.rgb)
        return turned_band(strip, strip->plane, top, bottom, strip->turned[0]);
    Band bands[3];
    for (int i = 0; i < 3; i++)
        bands[i] = turned_band(strip, i, top, bottom, strip->turned[i]);
    conversion->rows->mix(&conversion->mix[strip->plane], bands, strip->mixed, strip->band_stride);
    bands[0].samples = (Plane){strip->mixed, strip->band_stride};
    return bands[0];
}

static OutputRow output_row(const Strip *strip, int y)
{
    const Format *to = &strip->conversion->to;
    const int depth = (int)strip->conversion->video.format.depth;
    return (OutputRow){(uint8_t *)vx_row(strip->to, y), to->width[strip->plane], depth,
                       to->depth - depth};
}

static void fill_neutral(const Strip *strip, int top, int bottom)
{
    const Format *to = &strip->conversion->to;
    const size_t bytes = vx_row_bytes(to, strip->plane);
    const OutputRow first = output_row(strip, top);
    if (to->depth == 8)
        memset(first.data, 128, bytes);
    for (int x = 0; to->depth > 8 && x < first.width; x++)
        ((DeepSample *)first.data)[x] = (uint16_t)(1 << (to->depth - 1));
    for (int y = top + 1; y < bottom; y++)
        memcpy(output_row(strip, y).data, first.data, bytes);
}

static void copy_rows(const Strip *strip, int top, int bottom)
{
    for (; top < bottom; top += BAND_ROWS) {
        const Band band = shown_band(strip, top, bottom);
        for (int y = 0; y < band.height; y++)
            strip->conversion->rows->copy(vx_row(band.samples, y), output_row(strip, top + y));
    }
}

static void scale_rows(const Strip *strip, int top, int bottom)
{
    const RowSteps *rows = strip->conversion->rows;
    const Scaler *scaler = &strip->conversion->scaler[strip->plane > 0];
    const Taps *down = &scaler->down;
    for (int i = 0; i < 2 * strip->ring_height; i++)
        strip->ring_rows[i] = strip->ring + i % strip->ring_height * strip->ring_stride;
    const int start = down->first[top];
    const int end = VX_MIN(down->first[bottom - 1] + down->count, down->inputs);
    for (int y = top, next = start; y < bottom; y++) {
        for (; next < VX_MIN(down->first[y] + down->count, end); next += BAND_ROWS) {
            const Band band = shown_band(strip, next, end);
            uint8_t *room = strip->ring + (next - start) % strip->ring_height * strip->ring_stride;
            rows->across(&scaler->across, &band, room, strip->ring_stride, strip->across_scratch);
        }
        rows->down(down->weight + (ptrdiff_t)y * down->count,
                   strip->ring_rows + (down->first[y] - start) % strip->ring_height, down->count,
                   output_row(strip, y));
    }
}

void vx_convert_strip(const Conversion *conversion, const Picture *stored, int plane, Plane to,
                      int top, int bottom, void *scratch)
{
    Strip strip = {.conversion = conversion, .stored = stored, .plane = plane, .to = to};
    lay_out(&strip, scratch);
    if (conversion->step[plane] == STEP_NEUTRAL)
        fill_neutral(&strip, top, bottom);
    else if (conversion->step[plane] == STEP_COPY)
        copy_rows(&strip, top, bottom);
    else
        scale_rows(&strip, top, bottom);
}
