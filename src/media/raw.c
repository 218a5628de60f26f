/* Raw video, whose only check is that its size must be a whole number of frames. */
#include <inttypes.h>

#include "base/text.h"
#include "media/planar.h"

typedef struct Suggestions {
    uint64_t file_bytes;
    char text[400];
    size_t length;
    VmafxFormat offered[6];
    size_t count;
} Suggestions;

static Layout layout_of(VmafxFormat format)
{
    return vx_layout_of(&(VmafxVideo){.format = format}, 0);
}

static const char *chroma_flag(VmafxChroma chroma)
{
    static const char *const flags[] = {"420", "422", "444", "400"};
    return flags[chroma];
}

static void offer(Suggestions *list, VmafxFormat format)
{
    if (list->count == VX_COUNT(list->offered) || format.width < 16 || format.height < 16 ||
        list->file_bytes % layout_of(format).frame_bytes)
        return;
    for (const VmafxFormat *old = list->offered; old < list->offered + list->count; old++) {
        if (old->width == format.width && old->height == format.height)
            return;
    }
    list->length +=
        vx_format(list->text + list->length, sizeof list->text - list->length,
                  "%s %ux%u (-p %s -b %u)", list->count ? "," : ". These fit:", format.width,
                  format.height, chroma_flag(format.chroma), format.depth);
    list->offered[list->count++] = format;
}

/* The likeliest slips first: another depth or layout, a side a little off, another usual size. */
static void suggest(Suggestions *list, VmafxFormat given)
{
    static const unsigned usual[][2] = {
        {7680, 4320}, {4096, 2160}, {3840, 2160}, {2560, 1440}, {2048, 1080}, {1920, 1080},
        {1920, 1088}, {1280, 720},  {1024, 768},  {960, 540},   {854, 480},   {832, 480},
        {720, 576},   {720, 480},   {640, 480},   {640, 360},   {576, 324},   {480, 270},
        {416, 240},   {352, 288},   {320, 240},   {176, 144}};
    const unsigned w = given.width;
    const unsigned h = given.height;
    for (VmafxChroma chroma = VMAFX_CHROMA_420; chroma <= VMAFX_CHROMA_444; chroma++) {
        offer(list, (VmafxFormat){w, h, given.depth, chroma});
        offer(list, (VmafxFormat){w, h, 8, chroma});
    }
    for (unsigned step = 1; step <= VX_MIN(w, h) / 8 && list->count < 3; step++) {
        offer(list, (VmafxFormat){w + step, h, given.depth, given.chroma});
        offer(list, (VmafxFormat){w - step, h, given.depth, given.chroma});
        offer(list, (VmafxFormat){w, h + step, given.depth, given.chroma});
        offer(list, (VmafxFormat){w, h - step, given.depth, given.chroma});
    }
    for (size_t i = 0; i < VX_COUNT(usual); i++)
        offer(list, (VmafxFormat){usual[i][0], usual[i][1], given.depth, given.chroma});
}

bool vx_raw_fits(const Stream *stream, const VmafxFormat *format)
{
    return stream->size % layout_of(*format).frame_bytes == 0;
}

VmafxStatus vx_raw_open(Media *media, const VmafxFormat *format, VmafxError *error)
{
    media->video.format = *format;
    vx_format(media->container, sizeof media->container, "raw");
    const Layout layout = layout_of(*format);
    const uint64_t size = media->stream->size;
    if (vx_raw_fits(media->stream, format))
        return vx_planar_open(media, &layout, error);

    Suggestions list = {.file_bytes = size};
    suggest(&list, *format);
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "the size of \"%s\", %" PRIu64 " bytes, is no whole number of frames of %ux%u "
                   "%s at %u bits: frame %" PRIu64 " is missing %" PRIu64
                   " bytes. Correct the size "
                   "or format, unless the file is cut%s",
                   media->name, size, format->width, format->height, vx_chroma_name(format->chroma),
                   format->depth, size / layout.frame_bytes,
                   layout.frame_bytes - size % layout.frame_bytes, list.text);
}
