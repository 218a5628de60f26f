#include "engine/request/pair.h"

static VmafxStatus check_format(const VmafxFormat *format, VmafxError *error)
{
    if (!format->width || !format->height || format->width > VMAFX_MAX_SIDE ||
        format->height > VMAFX_MAX_SIDE)
        return vx_fail(error, VMAFX_ERROR_INPUT, "cannot score %ux%u: a side must be from 1 to %d",
                       format->width, format->height, VMAFX_MAX_SIDE);
    if (format->depth < 8 || format->depth > 16)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot score %u bits: the depth must be from 8 to 16", format->depth);
    if ((unsigned)format->chroma > VMAFX_CHROMA_411)
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown chroma format %u",
                       (unsigned)format->chroma);
    return VMAFX_OK;
}

static bool lies_inside(unsigned start, unsigned length, unsigned side)
{
    return length && length <= side && start <= side - length;
}

/* Only the rounding of a plane's size is open. */
static bool has_possible_chroma(const VmafxVideo *video)
{
    const Format usual = vx_stored_format(&(VmafxVideo){.format = video->format});
    const Format stored = vx_stored_format(video);
    const bool subsampled = video->format.chroma != VMAFX_CHROMA_444;
    const int short_width = subsampled && video->format.width % 2;
    const int short_height = video->format.chroma == VMAFX_CHROMA_420 && video->format.height % 2;
    return stored.width[1] <= usual.width[1] && stored.width[1] >= usual.width[1] - short_width &&
           stored.height[1] <= usual.height[1] &&
           stored.height[1] >= usual.height[1] - short_height;
}

VmafxStatus vx_video_check(const VmafxVideo *video, VmafxError *error)
{
    const VmafxFormat *format = &video->format;
    const VmafxArea *crop = &video->crop;
    VX_TRY(check_format(format, error));
    if (crop->width && !(lies_inside(crop->left, crop->width, format->width) &&
                         lies_inside(crop->top, crop->height, format->height)))
        return vx_fail(error, VMAFX_ERROR_USAGE, "the crop %u:%u:%u:%u does not lie inside %ux%u",
                       crop->width, crop->height, crop->left, crop->top, format->width,
                       format->height);
    if (!has_possible_chroma(video))
        return vx_fail(error, VMAFX_ERROR_USAGE, "%ux%u at %s cannot have chroma planes of %ux%u",
                       format->width, format->height, vx_chroma_name(format->chroma),
                       video->chroma_width, video->chroma_height);
    if (video->rgb && format->chroma != VMAFX_CHROMA_444)
        return vx_fail(error, VMAFX_ERROR_USAGE, "RGB video must be 4:4:4");
    if (format->chroma == VMAFX_CHROMA_411 && format->depth != 8)
        return vx_fail(error, VMAFX_ERROR_USAGE, "4:1:1 video must have 8 bits");
    if (video->orientation > (VMAFX_FLIP_X | VMAFX_FLIP_Y | VMAFX_TRANSPOSE))
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown orientation %u", video->orientation);
    return VMAFX_OK;
}

Target vx_pair_target(const VmafxVideo *reference, const VmafxVideo *distorted, ScaleMethod method)
{
    const VmafxVideo *leader = reference ? reference : distorted;
    Target target = {vx_shown_format(leader), VMAFX_RANGE_LIMITED, .method = method};
    VmafxFormat *format = &target.format;
    format->depth = VX_MAX(format->depth, distorted->format.depth);
    if (format->chroma == VMAFX_CHROMA_400)
        format->chroma = VMAFX_CHROMA_420;
    if (format->chroma == VMAFX_CHROMA_411)
        format->chroma = VMAFX_CHROMA_422;

    /* RGB has no range or matrix of its own, so it takes those of the other side. */
    const VmafxVideo *coded = leader->rgb ? distorted : leader;
    if (coded->rgb || !reference)
        return target;
    if (coded->range == VMAFX_RANGE_FULL)
        target.range = VMAFX_RANGE_FULL;
    if (coded->matrix == MATRIX_BT709 || coded->matrix == MATRIX_BT2020)
        target.matrix = coded->matrix;
    return target;
}

static bool keeps_colours(const Target *target, const VmafxVideo *video)
{
    const Target own = {target->format, .as_decoded = true};
    return !video->rgb && !vx_change_to(target, video).from.range &&
           vx_chroma_in(target, video) == vx_chroma_in(&own, video);
}

Target vx_light_target(Target usual, const VmafxVideo *reference, const VmafxVideo *distorted)
{
    if (keeps_colours(&usual, reference) && keeps_colours(&usual, distorted))
        return usual;
    Target target = {usual.format, .method = usual.method, .as_decoded = true};
    target.format.chroma = VMAFX_CHROMA_420;
    /* In the enumeration, 4:2:0, 4:2:2 and 4:4:4 are in order. */
    target.format.chroma =
        VX_MAX(vx_chroma_in(&target, reference), vx_chroma_in(&target, distorted));
    return target;
}
