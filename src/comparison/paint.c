#include "comparison/paint.h"

#include <math.h>

#include "base/memory.h"
#include "comparison/png.h"
#include "picture/reformat/colours.h"
#include "picture/reformat/formula.h"

typedef struct Area {
    int left;
    int top;
    int width; /* of the image, each of whose pixels covers `factor` samples each way */
    int height;
    int factor;
} Area;

static int sample(const Sitting *sitting, int side, int plane, int x, int y)
{
    const Format *format = &sitting->format;
    if (plane && (!format->width[plane] || !format->height[plane]))
        return 1 << (format->depth - 1);
    if (plane) {
        x = VX_MIN(x >> (format->chroma != VMAFX_CHROMA_444), format->width[plane] - 1);
        y = VX_MIN(y >> (format->chroma == VMAFX_CHROMA_420), format->height[plane] - 1);
    }
    return vx_sample(vx_row(sitting->pictures[side].plane[plane], y), x, format->depth > 8);
}

static uint64_t squared_error(const Sitting *sitting, Area area)
{
    uint64_t sum = 0;
    for (int y = area.top; y < area.top + area.height; y += 3) {
        for (int x = area.left; x < area.left + area.width; x += 3) {
            const int64_t difference = sample(sitting, 0, 0, x, y) - sample(sitting, 1, 0, x, y);
            sum += (uint64_t)(difference * difference);
        }
    }
    return sum;
}

static Area choose_area(const Sitting *sitting, const VmafxStill *still)
{
    const int width = sitting->format.width[0];
    const int height = sitting->format.height[0];
    const int longer = VX_MAX(width, height);
    const int side = still->max_side ? (int)VX_MIN(still->max_side, (unsigned)longer) : longer;
    if (!still->crop) {
        const int factor = VX_MIN(VX_CEIL_DIV(longer, side), VX_MIN(width, height));
        return (Area){0, 0, width / factor, height / factor, factor};
    }
    Area area = {0, 0, VX_MAX(width * side / longer, 1), VX_MAX(height * side / longer, 1), 1};
    Area worst = area;
    uint64_t most = 0;
    for (area.top = 0; area.top + area.height <= height; area.top += VX_CEIL_DIV(area.height, 2)) {
        for (area.left = 0; area.left + area.width <= width;
             area.left += VX_CEIL_DIV(area.width, 2)) {
            const uint64_t error = squared_error(sitting, area);
            worst = error > most ? area : worst;
            most = VX_MAX(most, error);
        }
    }
    return worst;
}

/* Both sides take the pair's range and matrix, since that is how the metrics saw them. */
static void to_rgb(const Sitting *sitting, const double ycbcr[3], uint8_t *rgb)
{
    const LumaWeights weight = vx_luma_weights(sitting->matrix);
    const bool full = sitting->range == VMAFX_RANGE_FULL;
    const double luma = full ? ycbcr[0] : (ycbcr[0] - 16) * 255 / 219;
    const double gain = full ? 2 : 2.0 * 255 / 224;
    const double red = luma + gain * (1 - weight.red) * (ycbcr[2] - 128);
    const double blue = luma + gain * (1 - weight.blue) * (ycbcr[1] - 128);
    const double green =
        (luma - weight.red * red - weight.blue * blue) / (1 - weight.red - weight.blue);
    const double channels[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)(VX_CLAMP(channels[i], 0, 255) + 0.5);
}

/* Light is kept up to half of HDR's reference white, and above that nears the screen's white. All
 * of a pixel's components are dimmed alike, so that it keeps its hue. */
static void tone_map(const ColourPath *path, VmafxRange range, const double planes[3], uint8_t *rgb)
{
    const float white = 2.03F;
    const bool full = range == VMAFX_RANGE_FULL;
    const Triple signal = {{(float)(full ? planes[0] / 255 : (planes[0] - 16) / 219),
                            (float)((planes[1] - 128) / (full ? 255 : 224)),
                            (float)((planes[2] - 128) / (full ? 255 : 224))}};
    const Triple light = new_light(path, signal, false);
    const float peak = VX_MAX(VX_MAX(light.c[0], light.c[1]), light.c[2]) / white;
    const float gain = (peak > 0.5F ? (1 - 0.25F / peak) / peak : 1) / white;
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)rounded(255 * path->signal_table[signal_index(light.c[i] * gain)], 8);
}

static void paint(const Sitting *sitting, int side, Area area, uint8_t *rgb)
{
    const Colours screen = {VMAFX_RANGE_FULL, MATRIX_IDENTITY, TRANSFER_BT709, PRIMARIES_BT709};
    const Colours *hdr = &sitting->hdr[side];
    const ColourPath path = hdr->transfer ? vx_colour_path(hdr, &screen) : (ColourPath){0};
    const double unit = ldexp((double)area.factor * area.factor, sitting->format.depth - 8);
    for (int pixel = 0; pixel < area.width * area.height; pixel++) {
        const int left = area.left + pixel % area.width * area.factor;
        const int top = area.top + pixel / area.width * area.factor;
        double means[3];
        for (int plane = 0; plane < 3; plane++) {
            int64_t sum = 0;
            for (int y = top; y < top + area.factor; y++) {
                for (int x = left; x < left + area.factor; x++)
                    sum += sample(sitting, side, plane, x, y);
            }
            means[plane] = (double)sum / unit;
        }
        if (hdr->transfer)
            tone_map(&path, hdr->range, means, rgb + 3 * (size_t)pixel);
        else
            to_rgb(sitting, means, rgb + 3 * (size_t)pixel);
    }
}

VmafxStatus vx_paint(const Sitting *sitting, VmafxStill *still, VmafxError *error)
{
    const Area area = choose_area(sitting, still);
    uint8_t *rgb = vx_alloc(3 * (size_t)area.width * (size_t)area.height);
    if (!rgb)
        return vx_out_of_memory(error);
    still->left = (unsigned)area.left;
    still->top = (unsigned)area.top;
    VmafxStatus status = VMAFX_OK;
    for (int side = 0; side < 2 && status == VMAFX_OK; side++) {
        paint(sitting, side, area, rgb);
        status =
            vx_png(rgb, area.width, area.height, &still->png[side], &still->png_bytes[side], error);
    }
    vx_free(rgb);
    return status;
}
