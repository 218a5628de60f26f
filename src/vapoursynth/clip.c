#include "vapoursynth/clip.h"

#include <limits.h>

#include "base/memory.h"

typedef struct Loan {
    const Clip *clip;
    const VSFrame *frame;
} Loan;

/* -1 if the frame does not state it. */
static int property(const Clip *clip, const VSFrame *frame, const char *name)
{
    int absent;
    const VSMap *properties = clip->api->getFramePropertiesRO(frame);
    const int value = clip->api->mapGetIntSaturated(properties, name, 0, &absent);
    return absent ? -1 : value;
}

static unsigned colour_code(const Clip *clip, const VSFrame *frame, const char *name)
{
    enum { UNSPECIFIED = 2 };
    const int code = property(clip, frame, name);
    return code < 0 || code == UNSPECIFIED ? 0 : (unsigned)code;
}

/* The older property counts the other way round. */
static VmafxRange range_of(const Clip *clip, const VSFrame *frame)
{
    if (clip->info.format.floating)
        return clip->info.format.family == VS_FAMILY_RGB ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED;
    const int full = property(clip, frame, "_Range");
    const int limited = property(clip, frame, "_ColorRange");
    if (full < 0 && limited < 0)
        return VMAFX_RANGE_UNKNOWN;
    return (full < 0 ? !limited : full) ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED;
}

static void read_colours(const Clip *clip, const VSFrame *frame, VmafxVideo *video)
{
    video->range = range_of(clip, frame);
    video->matrix = video->rgb ? 0 : colour_code(clip, frame, "_Matrix");
    video->transfer = colour_code(clip, frame, "_Transfer");
    video->primaries = colour_code(clip, frame, "_Primaries");
}

static bool find_chroma(const VSFormat *format, VmafxChroma *chroma)
{
    static const struct {
        int across, down;
        VmafxChroma chroma;
    } known[] = {{0, 0, VMAFX_CHROMA_444},
                 {1, 0, VMAFX_CHROMA_422},
                 {1, 1, VMAFX_CHROMA_420},
                 {2, 0, VMAFX_CHROMA_411}};
    for (size_t i = 0; i < VX_COUNT(known); i++) {
        if (known[i].across == format->shift_across && known[i].down == format->shift_down) {
            *chroma = format->family == VS_FAMILY_GREY ? VMAFX_CHROMA_400 : known[i].chroma;
            return true;
        }
    }
    return false;
}

static VmafxStatus describe_format(Clip *clip, VmafxError *error)
{
    const VSVideo *info = &clip->info;
    const VSFormat *format = &info->format;
    const bool floating = format->floating;
    if (format->family == VS_FAMILY_VARIES || !info->width)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "%s has no constant format and size: give it one with resize", clip->name);
    clip->video = VMAFX_INIT(VmafxVideo, .rgb = format->family == VS_FAMILY_RGB,
                             .format = {(unsigned)info->width, (unsigned)info->height,
                                        floating ? 16 : (unsigned)format->bits});
    if (!find_chroma(format, &clip->video.format.chroma) || (floating && format->bits != 32)) {
        char name[32];
        clip->api->getVideoFormatName(format, name);
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "%s is %s, which cannot be scored: convert it with resize", clip->name,
                       name);
    }
    if (info->rate_numerator <= UINT_MAX && info->rate_denominator <= UINT_MAX)
        clip->video.frame_rate =
            (VmafxRatio){(unsigned)info->rate_numerator, (unsigned)info->rate_denominator};
    return VMAFX_OK;
}

VmafxStatus vx_clip_describe(Clip *clip, VmafxError *error)
{
    clip->info = *clip->api->getVideoInfo(clip->node);
    VX_TRY(describe_format(clip, error));
    char cause[sizeof error->message];
    const VSFrame *frame = clip->api->getFrame(0, clip->node, cause, sizeof cause);
    if (!frame)
        return vx_fail(error, VMAFX_ERROR_INPUT, "%s: %s", clip->name, cause);
    read_colours(clip, frame, &clip->video);
    clip->video.siting = (unsigned)property(clip, frame, "_ChromaLocation") + 1;
    clip->video.interlaced = property(clip, frame, "_FieldBased") > 0;
    clip->api->freeFrame(frame);
    return VMAFX_OK;
}

/* VapourSynth has R, G, B where the library has G, B, R. */
static int own_plane(const Clip *clip, int plane)
{
    return clip->video.rgb ? (plane + 1) % 3 : plane;
}

static void quantise_row(const float *from, uint16_t *to, int width, float scale, float zero)
{
    for (int x = 0; x < width; x++) {
        const float code = from[x] * scale + zero + 0.5f;
        const float positive = code > 0 ? code : 0; /* NaN too */
        to[x] = (uint16_t)(positive < UINT16_MAX ? positive : UINT16_MAX);
    }
}

/* To 16 bits: RGB at full range, and Y'CbCr at limited range. */
static VmafxStatus read_floats(void *user, void *const data[3], const ptrdiff_t stride[3],
                               VmafxError *error)
{
    (void)error;
    const Loan *loan = user;
    const Clip *clip = loan->clip;
    const VSAPI *api = clip->api;
    for (int plane = 0; plane < clip->info.format.planes; plane++) {
        const int own = own_plane(clip, plane);
        const float scale = clip->video.rgb ? UINT16_MAX : plane ? 224 << 8 : 219 << 8;
        const float zero = clip->video.rgb ? 0 : plane ? 128 << 8 : 16 << 8;
        const uint8_t *from = api->getReadPtr(loan->frame, own);
        for (int y = 0; data[plane] && y < api->getFrameHeight(loan->frame, own); y++)
            quantise_row((const float *)(from + y * api->getStride(loan->frame, own)),
                         (uint16_t *)((uint8_t *)data[plane] + y * stride[plane]),
                         api->getFrameWidth(loan->frame, own), scale, zero);
    }
    return VMAFX_OK;
}

static void give_back(void *user)
{
    Loan *loan = user;
    loan->clip->api->freeFrame(loan->frame);
    vx_free(loan);
}

static const char *changed_colour(const Clip *clip, const VSFrame *frame)
{
    const VmafxVideo *first = &clip->video;
    VmafxVideo now = *first;
    read_colours(clip, frame, &now);
    if (now.range != first->range)
        return "range";
    if (now.matrix != first->matrix)
        return "matrix";
    if (now.transfer != first->transfer)
        return "transfer";
    return now.primaries != first->primaries ? "primaries" : NULL;
}

VmafxStatus vx_clip_lend(const Clip *clip, const VSFrame *frame, int number, VmafxFrame *lent,
                         VmafxError *error)
{
    const char *changed = changed_colour(clip, frame);
    if (changed)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "%s: frame %d differs from frame 0 in its %s: score the parts apart, or "
                       "tag them alike with std.SetFrameProps",
                       clip->name, number, changed);
    Loan *loan = vx_alloc(sizeof *loan);
    if (!loan)
        return vx_out_of_memory(error);
    *loan = (Loan){clip, clip->api->addFrameRef(frame)};
    *lent = VMAFX_INIT(VmafxFrame, .release = give_back, .user = loan);
    if (clip->info.format.floating)
        lent->read = read_floats;
    for (int plane = 0; !lent->read && plane < clip->info.format.planes; plane++) {
        lent->data[plane] = clip->api->getReadPtr(frame, own_plane(clip, plane));
        lent->stride[plane] = clip->api->getStride(frame, own_plane(clip, plane));
    }
    return VMAFX_OK;
}
