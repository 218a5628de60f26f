/* Plans a conversion. */
#include "picture/convert.h"

#include <string.h>

#include "picture/colour.h"
#include "picture/reformat/reformat.h"
#include "picture/strip.h"

static VmafxChroma scored_chroma(VmafxChroma chroma)
{
    return chroma == VMAFX_CHROMA_411 ? VMAFX_CHROMA_422 : chroma;
}

static VmafxStatus plan_crop(Conversion *conversion, VmafxError *error)
{
    const VmafxVideo *video = &conversion->video;
    const VmafxFormat *format = &video->format;
    const VmafxArea crop =
        video->crop.width ? video->crop : (VmafxArea){0, 0, format->width, format->height};
    if (!crop.height || (uint64_t)crop.left + crop.width > format->width ||
        (uint64_t)crop.top + crop.height > format->height)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a crop of %ux%u at %u,%u does not fit %ux%u",
                       crop.width, crop.height, crop.left, crop.top, format->width, format->height);
    conversion->crop[0] = crop;

    /* In chroma, the corner rounds down and the size up. */
    const Format stored = vx_stored_format(video);
    const Format cropped = vx_stored_format(
        &(VmafxVideo){.format = {crop.width, crop.height, format->depth, format->chroma}});
    const int left = (int)crop.left / (format->chroma == VMAFX_CHROMA_444   ? 1
                                       : format->chroma == VMAFX_CHROMA_411 ? 4
                                                                            : 2);
    const int top = (int)crop.top >> (format->chroma == VMAFX_CHROMA_420);
    conversion->crop[1] =
        (VmafxArea){left, top, VX_CLAMP(stored.width[1] - left, 0, cropped.width[1]),
                    VX_CLAMP(stored.height[1] - top, 0, cropped.height[1])};
    return VMAFX_OK;
}

static Step step_of(const Conversion *conversion, int plane)
{
    const VmafxFormat from = vx_shown_format(&conversion->video);
    const Format *to = &conversion->to;
    if (plane && from.chroma == VMAFX_CHROMA_400)
        return STEP_NEUTRAL;
    if ((int)from.width != to->width[0] || (int)from.height != to->height[0])
        return STEP_SCALE;
    if (!plane)
        return STEP_COPY;
    const bool lopsided = conversion->video.orientation & VMAFX_TRANSPOSE &&
                          scored_chroma(from.chroma) == VMAFX_CHROMA_422;
    if (lopsided || scored_chroma(from.chroma) != to->chroma)
        return STEP_SCALE;
    return from.chroma == VMAFX_CHROMA_411 ? STEP_WIDEN : STEP_COPY;
}

/* Full-range RGB that only takes a matrix is left to libswscale's formula. */
static VmafxStatus plan_colours(Conversion *conversion, VmafxError *error)
{
    const VmafxVideo *video = &conversion->video;
    const ColourChange change = vx_change_to(&conversion->target, video);
    if (!change.from.range ||
        (video->rgb && change.from.range == VMAFX_RANGE_FULL && !change.from.transfer))
        return VMAFX_OK;
    if (vx_unsupported_colour(&change.from) != PROPERTY_COUNT ||
        vx_unsupported_colour(&change.to) != PROPERTY_COUNT)
        return vx_fail(error, VMAFX_ERROR_INPUT, "the colours of a video cannot be converted");
    conversion->recolouring = vx_recolouring(&change, (int)video->format.depth);
    conversion->in_place = false;
    return VMAFX_OK;
}

/* Rounding to 8 bits twice can move a score by half a point, so the scaler changes the range
 * between its passes, with libswscale's numbers. */
static void plan_squeeze(Conversion *conversion, int plane)
{
    const VmafxVideo *video = &conversion->video;
    if (conversion->recolouring.reach == REACH_RANGE && video->range == VMAFX_RANGE_FULL &&
        video->format.depth == 8 && conversion->step[plane] == STEP_SCALE)
        conversion->squeeze[plane > 0] =
            plane ? (Squeeze){1799 * 8, 4081085 * 8} : (Squeeze){14071, 33561947};
}

static unsigned planes_read_for(const Conversion *conversion, int plane)
{
    const bool mixes = conversion->video.rgb || conversion->recolouring.reach > REACH_RANGE;
    const bool has_chroma = conversion->crop[1].width && conversion->crop[1].height;
    return mixes && has_chroma ? PLANES_ALL : 1U << plane;
}

static VmafxStatus plan_step(Conversion *conversion, int plane, Arena *arena, VmafxError *error)
{
    const Format *to = &conversion->to;
    const Step step = conversion->step[plane] = step_of(conversion, plane);
    if (step == STEP_NEUTRAL)
        return VMAFX_OK;
    conversion->stored_planes |= planes_read_for(conversion, plane);
    plan_squeeze(conversion, plane);
    const int width = vx_shown_width(conversion, plane);
    const int height = vx_shown_height(conversion, plane);
    if (width < (step == STEP_COPY ? to->width[plane] : 1) ||
        height < (step == STEP_SCALE ? 1 : to->height[plane]))
        return vx_fail(error, VMAFX_ERROR_USAGE, "chroma planes of %dx%d are too small for %ux%u",
                       width, height, conversion->crop[0].width, conversion->crop[0].height);
    Scaler *scaler = &conversion->scaler[plane > 0];
    if (step == STEP_COPY || scaler->across.first)
        return VMAFX_OK;

    /* To the size that a file would have, of which an odd last row or column is not used. */
    const Format file = vx_stored_format(
        &(VmafxVideo){.format = {to->width[0], to->height[0], to->depth, to->chroma}});
    const ScaleMethod method = conversion->target.method;
    const bool made = step == STEP_WIDEN
                          ? vx_widening_taps(&scaler->across, width, file.width[plane], arena)
                          : vx_scaling_taps(&scaler->across, AXIS_ACROSS, width, file.width[plane],
                                            method, arena);
    scaler->turns = to->depth == 8 ? 4 : 2;
    const int rows = step == STEP_WIDEN ? height : file.height[plane];
    if (!made || !vx_scaling_taps(&scaler->down, AXIS_DOWN, height, rows, method, arena) ||
        !vx_plan_windows(&scaler->windows, &scaler->across, (int)conversion->video.format.depth,
                         conversion->rows->blocks, scaler->turns, arena))
        return vx_out_of_memory(error);
    return VMAFX_OK;
}

static VmafxStatus plan_planes(Conversion *conversion, const VmafxVideo *video,
                               const Target *target, unsigned planes, Isa isa, Arena *arena,
                               VmafxError *error)
{
    const VmafxFormat *to = &target->format;
    const bool mixes_rgb = video->rgb && !target->as_decoded;
    *conversion = (Conversion){
        .video = *video,
        .target = *target,
        .to = vx_format_of((int)to->width, (int)to->height, (int)to->depth,
                           vx_chroma_in(target, video)),
        .in_place = to->depth == video->format.depth && !mixes_rgb && !video->orientation,
        .rows = VX_PICK_FORM(isa, vx_row_steps),
        .recolour = VX_PICK_FORM(isa, vx_recolour_steps),
    };
    conversion->video.rgb = mixes_rgb;
    VX_TRY(plan_crop(conversion, error));
    VX_TRY(plan_colours(conversion, error));
    for (int plane = 0; plane < 3; plane++) {
        if (!(planes >> plane & 1) || !conversion->to.width[plane] || !conversion->to.height[plane])
            continue;
        conversion->planes |= 1U << plane;
        VX_TRY(plan_step(conversion, plane, arena, error));
        conversion->in_place &= conversion->step[plane] == STEP_COPY;
        if (mixes_rgb)
            conversion->mix[plane] =
                vx_colour_mix(plane, target->matrix, target->range, (int)video->format.depth);
        conversion->scratch_size =
            VX_MAX(conversion->scratch_size, vx_strip_scratch_size(conversion, plane));
    }
    return VMAFX_OK;
}

/* Room for the shown picture, unless it is read where it lies. */
static Picture carve_shown(const Conversion *showing, Carver *carver)
{
    Picture picture = {0};
    for (int plane = 0; plane < 3 && !showing->in_place; plane++) {
        const size_t stride = VX_ROUND_UP(vx_row_bytes(&showing->to, plane), VX_ALIGNMENT);
        if (showing->planes >> plane & 1)
            picture.plane[plane] =
                (Plane){vx_carve(carver, stride * showing->to.height[plane]), (ptrdiff_t)stride};
    }
    return picture;
}

static VmafxStatus plan_reformatting(Conversion *conversion, Isa isa, Arena *arena,
                                     VmafxError *error)
{
    const VmafxVideo video = conversion->video;
    Target shown = {vx_shown_format(&video), .as_decoded = true};
    shown.format.chroma = VMAFX_CHROMA_420; /* for a grey video */
    const PictureKind from = {vx_format_of((int)shown.format.width, (int)shown.format.height,
                                           (int)shown.format.depth, vx_chroma_in(&shown, &video)),
                              vx_colours_of(&video)};
    const PictureKind to = {conversion->to, conversion->target.reformatted};
    if (!vx_is_complete(&from.colours) || vx_unreformattable(&from.colours) != PROPERTY_COUNT ||
        vx_unreformattable(&to.colours) != PROPERTY_COUNT)
        return vx_fail(error, VMAFX_ERROR_INPUT, "the colours of a video cannot be converted");
    if (!memcmp(&from, &to, sizeof to))
        return plan_planes(conversion, &video, &shown, conversion->planes, isa, arena, error);
    if (!from.format.width[1] || !from.format.height[1])
        return vx_fail(error, VMAFX_ERROR_INPUT, "a picture of %ux%u is too small to convert",
                       shown.format.width, shown.format.height);
    Conversion *showing = vx_arena_alloc(arena, sizeof *showing);
    Reformatting *rest = vx_arena_alloc(arena, sizeof *rest);
    if (!showing || !rest ||
        !vx_reformatting_make(rest, &from, &to, conversion->target.method, conversion->planes, isa,
                              arena))
        return vx_out_of_memory(error);
    VX_TRY(plan_planes(showing, &video, &shown, rest->mixes ? PLANES_ALL : rest->planes, isa, arena,
                       error));
    Carver carver = {0};
    carve_shown(showing, &carver);
    conversion->scratch_size = carver.used + VX_MAX(showing->scratch_size, rest->scratch_size);
    conversion->stored_planes = showing->stored_planes;
    const Format stored = vx_stored_format(&video);
    conversion->watches =
        rest->mixes && showing->in_place && !memcmp(&stored, &showing->to, sizeof stored);
    conversion->showing = showing;
    conversion->reformatting = rest;
    return VMAFX_OK;
}

VmafxStatus vx_conversion_make(Conversion *conversion, const VmafxVideo *video,
                               const Target *target, unsigned planes, Isa isa, Arena *arena,
                               VmafxError *error)
{
    if (!vx_reformats(target))
        return plan_planes(conversion, video, target, planes, isa, arena, error);
    const VmafxFormat *format = &target->format;
    const Format to =
        vx_format_of((int)format->width, (int)format->height, (int)format->depth, format->chroma);
    *conversion = (Conversion){*video, *target, to,
                               .planes = vx_has_chroma(&to) ? planes : planes & PLANES_LUMA};
    return plan_reformatting(conversion, isa, arena, error);
}

Picture vx_converted_in_place(const Conversion *conversion, const Picture *stored)
{
    Picture picture = *stored;
    for (int plane = 0; plane < 3; plane++) {
        if (stored->plane[plane].data)
            picture.plane[plane] = vx_walk_of(conversion, stored, plane).rows;
    }
    return picture;
}

static void convert_planes(const Conversion *conversion, const Picture *stored, const Picture *to,
                           void *scratch)
{
    for (int plane = 0; plane < 3; plane++) {
        if (conversion->planes >> plane & 1)
            vx_convert_plane(conversion, stored, plane, to->plane[plane], scratch);
    }
}

bool vx_convert(const Conversion *conversion, const Picture *stored, const Picture *to,
                void *scratch)
{
    const Conversion *showing = conversion->showing;
    if (!showing) {
        convert_planes(conversion, stored, to, scratch);
        return false;
    }
    Carver carver = {scratch, 0};
    const Picture shown =
        showing->in_place ? vx_converted_in_place(showing, stored) : carve_shown(showing, &carver);
    void *rest = vx_carve(&carver, 0);
    if (!showing->in_place)
        convert_planes(showing, stored, &shown, rest);
    return vx_reformat(conversion->reformatting, &shown, to,
                       conversion->watches ? &showing->to : NULL, rest);
}
