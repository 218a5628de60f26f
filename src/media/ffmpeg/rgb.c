#include "media/ffmpeg/rgb.h"

#include <libavutil/intfloat.h>
#include <math.h>

#include "base/picture.h"
#include "picture/packed_float.h"

enum { RUN = 256, HALF_BITS = 16, FLOAT_BITS = 32 };

bool vx_rgb_unpacks(const AVPixFmtDescriptor *pixels)
{
    const int deepest = pixels->flags & AV_PIX_FMT_FLAG_FLOAT ? FLOAT_BITS : 16;
    return pixels->flags & AV_PIX_FMT_FLAG_PAL ||
           (pixels->flags & AV_PIX_FMT_FLAG_RGB && !(pixels->flags & AV_PIX_FMT_FLAG_BAYER) &&
            pixels->comp[0].depth >= 4 && pixels->comp[0].depth <= deepest);
}

static float from_half(uint32_t half)
{
    const int exponent = (int)(half >> 10 & 31);
    const float size =
        ldexpf((float)((half & 1023) | (exponent ? 1024 : 0)), VX_MAX(exponent, 1) - 25);
    return half >> 15 ? -size : size;
}

static uint32_t from_float(float value, bool packs)
{
    if (packs)
        return packed_float(value);
    return value > 0 ? (uint32_t)lrintf(65535 * fminf(value, 1)) : 0;
}

/* Whatever the packing. Shallow components are shifted, not stretched. */
static void unpack_any_row(const AVFrame *from, int component, int y, uint8_t *to, int depth,
                           bool packs_floats)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(from->format);
    const int bits = pixels->comp[component].depth;
    const bool floating = pixels->flags & AV_PIX_FMT_FLAG_FLOAT;
    uint32_t run[RUN];
    for (int left = 0; left < from->width; left += RUN) {
        const int count = VX_MIN(RUN, from->width - left);
        av_read_image_line2(run, (const uint8_t **)from->data, from->linesize, pixels, left, y,
                            component, count, 0, sizeof *run);
        for (int x = 0; x < count; x++) {
            const uint32_t sample = !floating ? run[x] << (depth - bits)
                                    : bits == HALF_BITS
                                        ? from_float(from_half(run[x]), packs_floats)
                                        : from_float(av_int2float(run[x]), packs_floats);
            if (depth > 8)
                ((DeepSample *)to)[left + x] = (uint16_t)sample;
            else
                to[left + x] = (uint8_t)sample;
        }
    }
}

static void unpack_row(const AVFrame *from, int component, int y, uint8_t *restrict to, int depth,
                       bool packs_floats)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(from->format);
    const bool palette = pixels->flags & AV_PIX_FMT_FLAG_PAL;
    const AVComponentDescriptor *place = &pixels->comp[palette ? 0 : component];
    const uint8_t *restrict row =
        from->data[place->plane] + (ptrdiff_t)y * from->linesize[place->plane] + place->offset;
    const ptrdiff_t step = place->step;
    const int width = from->width;
    const int high = pixels->flags & AV_PIX_FMT_FLAG_BE ? 0 : 1;
    if (palette) {
        const uint32_t *colours = (const uint32_t *)from->data[1];
        for (int x = 0; x < width; x++)
            to[x] = (uint8_t)(colours[row[x]] >> (16 - 8 * component));
    } else if (place->depth == 8) {
        for (int x = 0; x < width; x++)
            to[x] = row[x * step];
    } else if (place->depth == 16 && !(pixels->flags & AV_PIX_FMT_FLAG_FLOAT)) {
        for (int x = 0; x < width; x++)
            ((DeepSample *)to)[x] =
                (uint16_t)(row[x * step + high] << 8 | row[x * step + 1 - high]);
    } else {
        unpack_any_row(from, component, y, to, depth, packs_floats);
    }
}

void vx_rgb_unpack(const AVFrame *from, AVFrame *to, int depth, bool packs_floats)
{
    for (int y = 0; y < from->height; y++) {
        for (int plane = 0; plane < 3; plane++)
            unpack_row(from, (plane + 1) % 3, y,
                       to->data[plane] + (ptrdiff_t)y * to->linesize[plane], depth, packs_floats);
    }
}
