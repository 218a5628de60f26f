#include "picture/strip.h"

#include <string.h>

typedef struct PlaneStrip {
    const Conversion *conversion;
    const Picture *stored;
    int plane;
    Plane to;

    uint8_t *turned[3]; /* a band of each plane that is read */
    uint8_t *mixed;
    ptrdiff_t band_stride;

    uint8_t *ring; /* the lines of whole bands that are scaled across */
    ptrdiff_t line_stride;
    int ring_lines;
    const uint8_t **lines; /* twice around the ring, so that an output's follow each other */
    void *across_scratch;
} PlaneStrip;

/* An odd number of cache lines, so that a band's rows do not compete for the same sets. */
static ptrdiff_t padded_stride(size_t row_bytes)
{
    return (ptrdiff_t)(VX_CEIL_DIV(row_bytes, VX_ALIGNMENT) | 1) * VX_ALIGNMENT;
}

static size_t lay_out(PlaneStrip *strip, void *scratch)
{
    const Conversion *conversion = strip->conversion;
    const VmafxVideo *video = &conversion->video;
    const Step step = conversion->step[strip->plane];
    Carver carver = {scratch, 0};
    strip->band_stride = padded_stride((size_t)vx_shown_width(conversion, strip->plane)
                                       << (video->format.depth > 8));
    const size_t band_bytes = BAND_ROWS * (size_t)strip->band_stride;
    const bool recolours = vx_recolours(conversion, strip->plane);
    const bool turns = vx_has_to_turn(conversion) && !recolours;
    for (int i = 0; turns && i < (video->rgb ? 3 : 1); i++)
        strip->turned[i] = vx_carve(&carver, band_bytes);
    if (video->rgb || recolours)
        strip->mixed = vx_carve(&carver, band_bytes);
    if (step == STEP_SCALE || step == STEP_WIDEN) {
        const Scaler *scaler = &conversion->scaler[strip->plane > 0];
        strip->line_stride =
            padded_stride(vx_line_bytes(scaler->across.outputs, (int)video->format.depth));
        strip->ring_lines = (VX_ROUND_UP(scaler->down.count - 2, BAND_ROWS) + BAND_ROWS) / 2;
        strip->ring = vx_carve(&carver, (size_t)(strip->ring_lines * strip->line_stride));
        strip->lines = vx_carve(&carver, 2 * (size_t)strip->ring_lines * sizeof *strip->lines);
        strip->across_scratch = vx_carve(&carver, vx_across_scratch_size(&scaler->across));
    }
    return carver.used;
}

size_t vx_strip_scratch_size(const Conversion *conversion, int plane)
{
    return lay_out(&(PlaneStrip){.conversion = conversion, .plane = plane}, NULL);
}

static Band turned_band(const PlaneStrip *strip, int plane, int top, int bottom, uint8_t *room)
{
    const Conversion *conversion = strip->conversion;
    const PlaneWalk walk = vx_walk_of(conversion, strip->stored, plane);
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

static Band recoloured_band(const PlaneStrip *strip, int top, int bottom)
{
    const Conversion *conversion = strip->conversion;
    const ShownPicture from = vx_shown_picture(conversion, strip->stored);
    const Band band = {{strip->mixed, strip->band_stride},
                       from.plane[strip->plane].width,
                       VX_MIN(bottom - top, BAND_ROWS),
                       from.depth};
    for (int y = 0; y < band.height; y++)
        conversion->recolour->row(&conversion->recolouring, &from, strip->plane, top + y,
                                  strip->mixed + y * strip->band_stride);
    return band;
}

/* The band from row `top` on, after crop, turn and colour. */
static Band shown_band(const PlaneStrip *strip, int top, int bottom)
{
    const Conversion *conversion = strip->conversion;
    if (vx_recolours(conversion, strip->plane))
        return recoloured_band(strip, top, bottom);
    if (!conversion->video.rgb)
        return turned_band(strip, strip->plane, top, bottom, strip->turned[0]);
    Band bands[3];
    for (int i = 0; i < 3; i++)
        bands[i] = turned_band(strip, i, top, bottom, strip->turned[i]);
    conversion->rows->mix(&conversion->mix[strip->plane], bands, strip->mixed, strip->band_stride);
    bands[0].samples = (Plane){strip->mixed, strip->band_stride};
    return bands[0];
}

static OutputRow output_row(const PlaneStrip *strip, int y)
{
    const Format *to = &strip->conversion->to;
    const int depth = (int)strip->conversion->video.format.depth;
    return (OutputRow){(uint8_t *)vx_row(strip->to, y), strip->to.stride, to->width[strip->plane],
                       depth, to->depth - depth};
}

static void fill_neutral(const PlaneStrip *strip)
{
    const Format *to = &strip->conversion->to;
    const size_t bytes = vx_row_bytes(to, strip->plane);
    const OutputRow first = output_row(strip, 0);
    if (to->depth == 8)
        memset(first.data, 128, bytes);
    for (int x = 0; to->depth > 8 && x < first.width; x++)
        ((DeepSample *)first.data)[x] = (uint16_t)(1 << (to->depth - 1));
    for (int y = 1; y < to->height[strip->plane]; y++)
        memcpy(output_row(strip, y).data, first.data, bytes);
}

static void copy_rows(const PlaneStrip *strip)
{
    const int bottom = strip->conversion->to.height[strip->plane];
    for (int top = 0; top < bottom; top += BAND_ROWS) {
        const Band band = shown_band(strip, top, bottom);
        for (int y = 0; y < band.height; y++)
            strip->conversion->rows->copy(vx_row(band.samples, y), output_row(strip, top + y));
    }
}

/* Output rows `top` to `bottom` - 1 from the ring, whose first line began at input row `start`.
 * Neighbouring rows read the same lines, so they go in panels that keep those in the first cache.
 */
static void scale_down(const PlaneStrip *strip, const ScaleTaps *down, int start, int top,
                       int bottom)
{
    enum { CACHED_BYTES = 24 << 10, LEAST_PANEL = 512 };
    const OutputRow whole = output_row(strip, top);
    const int window = (int)vx_line_bytes(whole.width, whole.depth) * VX_MIN(down->count / 2, 64);
    const int panels = VX_CEIL_DIV(window, CACHED_BYTES);
    const int panel =
        VX_MAX(VX_ROUND_UP(VX_CEIL_DIV(whole.width, panels), LINE_COLUMNS), LEAST_PANEL);
    const RowSteps *rows = strip->conversion->rows;
    const bool has_twins = rows->down_twins && whole.depth > 8;
    const int first_line = (down->first[top] - start) / 2 % strip->ring_lines;
    for (int left = 0; left < whole.width; left += panel) {
        const ptrdiff_t offset = (ptrdiff_t)vx_line_bytes(left, whole.depth);
        OutputRow row = whole;
        row.data += left << (row.depth + row.shift > 8);
        row.width = VX_MIN(panel, whole.width - left);
        for (int y = top; y < bottom; y++, row.data += row.stride) {
            int line = first_line + (down->first[y] - down->first[top]) / 2;
            line -= line >= strip->ring_lines ? strip->ring_lines : 0;
            const int16_t *weight = down->weight + (ptrdiff_t)y * down->count;
            if (has_twins && y + 1 < bottom && down->first[y + 1] == down->first[y] &&
                rows->down_twins(weight, down->count, strip->lines + line, offset, &row)) {
                y++;
                row.data += row.stride;
            } else {
                rows->down(weight, down->count, strip->lines + line, offset, &row);
            }
        }
    }
}

static void scale_rows(const PlaneStrip *strip)
{
    const Scaler *scaler = &strip->conversion->scaler[strip->plane > 0];
    const ScaleTaps *down = &scaler->down;
    for (int i = 0; i < 2 * strip->ring_lines; i++)
        strip->lines[i] = strip->ring + i % strip->ring_lines * strip->line_stride;
    const int bottom = strip->conversion->to.height[strip->plane];
    const Squeeze squeeze = strip->conversion->squeeze[strip->plane > 0];
    const int start = down->first[0];
    const int end = VX_MIN(down->first[bottom - 1] + down->count, down->inputs);
    for (int top = 0, next = start; top < bottom; next += BAND_ROWS) {
        const Band band = shown_band(strip, next, end);
        uint8_t *room = strip->ring + (next - start) / 2 % strip->ring_lines * strip->line_stride;
        strip->conversion->rows->across(scaler, &band, room, strip->line_stride,
                                        strip->across_scratch);
        if (squeeze.gain)
            strip->conversion->recolour->squeeze(squeeze, room,
                                                 VX_CEIL_DIV(band.height, 2) * strip->line_stride);
        int ready = top;
        while (ready < bottom && VX_MIN(down->first[ready] + down->count, end) <= next + BAND_ROWS)
            ready++;
        if (ready > top)
            scale_down(strip, down, start, top, ready);
        top = ready;
    }
}

void vx_convert_plane(const Conversion *conversion, const Picture *stored, int plane, Plane to,
                      void *scratch)
{
    PlaneStrip strip = {.conversion = conversion, .stored = stored, .plane = plane, .to = to};
    lay_out(&strip, scratch);
    if (strip.ring_lines > 0)
        scale_rows(&strip);
    else if (conversion->step[plane] == STEP_NEUTRAL)
        fill_neutral(&strip);
    else
        copy_rows(&strip);
}
