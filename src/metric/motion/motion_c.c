#include <stdlib.h>

#include "metric/motion/motion.h"

static const int64_t taps[MOTION_TAPS] = {MOTION_FAR, MOTION_NEAR, MOTION_CENTRE, MOTION_NEAR,
                                          MOTION_FAR};

VX_INLINE void blur_columns(const Format *format, Plane earlier, Plane later, int y, bool deep,
                            int32_t *restrict blurred)
{
    const int width = format->width[0], depth = format->depth;
    const uint8_t *a[MOTION_TAPS], *b[MOTION_TAPS];
    for (int k = 0; k < MOTION_TAPS; k++) {
        const int row = vx_mirror(y + k - MOTION_RADIUS, format->height[0]);
        a[k] = vx_row(earlier, row);
        b[k] = vx_row(later, row);
    }
    for (int x = 0; x < width; x++) {
        int64_t sum = 1 << (depth - 1);
        for (int k = 0; k < MOTION_TAPS; k++)
            sum += taps[k] * (vx_sample(a[k], x, deep) - vx_sample(b[k], x, deep));
        blurred[x] = (int32_t)(sum >> depth);
    }
}

static uint64_t sum_blurred_row(const int32_t *row, int width)
{
    uint64_t total = 0;
    for (int x = 0; x < width; x++) {
        int64_t sum = 1 << 15;
        for (int k = 0; k < MOTION_TAPS; k++)
            sum += taps[k] * row[x + k - MOTION_RADIUS];
        total += llabs(sum >> 16);
    }
    return total;
}

void vx_motion_measure_c(const Pass *pass, const Frames *frames, int part, void *scratch,
                         void *sums)
{
    const Format *format = &pass->format;
    const int width = format->width[0];
    const Plane earlier = frames->reference[pass->reference_history]->plane[0];
    const Plane later = frames->reference[0]->plane[0];
    int32_t *row = vx_motion_rows(&(Carver){scratch, 0}, width).wide;

    const int end = vx_part_start(format->height[0], part + 1, pass->parts);
    for (int y = vx_part_start(format->height[0], part, pass->parts); y < end; y++) {
        if (format->depth > 8)
            blur_columns(format, earlier, later, y, true, row);
        else
            blur_columns(format, earlier, later, y, false, row);
        VX_FILL_MARGINS(row, width, MOTION_RADIUS, vx_mirror);
        *(uint64_t *)sums += sum_blurred_row(row, width);
        vx_watch_row(frames, vx_row(later, y), format);
    }
}
