#include "comparison/framing.h"

#include <math.h>

double vx_displayed_shape(const VmafxVideo *video)
{
    const VmafxFormat format = vx_shown_format(video);
    const double stated = vx_ratio_value(video->sample_aspect);
    const double sample = !stated ? 1 : video->orientation & VMAFX_TRANSPOSE ? 1 / stated : stated;
    return sample * format.width / format.height;
}

static VmafxChroma scored_chroma(VmafxChroma chroma)
{
    return chroma == VMAFX_CHROMA_400   ? VMAFX_CHROMA_420
           : chroma == VMAFX_CHROMA_411 ? VMAFX_CHROMA_422
                                        : chroma;
}

bool vx_is_coarser(VmafxChroma a, VmafxChroma b)
{
    return scored_chroma(a) < scored_chroma(b);
}

static bool same_size(VmafxFormat a, VmafxFormat b)
{
    return a.width == b.width && a.height == b.height;
}

static VmafxStatus crop_as_asked(const Comparison *comparison, const Input *side, VmafxVideo *video,
                                 VmafxError *error)
{
    const VmafxArea area = vx_settings_of(comparison, side)->crop.area;
    const VmafxFormat shown = vx_shown_format(video);
    if (!area.width)
        return VMAFX_OK;
    if (area.left + area.width > shown.width || area.top + area.height > shown.height)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "%s %u:%u:%u:%u does not lie inside \"%s\", which is %ux%u: W + X may be at "
                       "most %u, and "
                       "H + Y at most %u",
                       vx_spell(&comparison->settings,
                                side == comparison->reference ? "crop" : "crop_dist", NULL)
                           .text,
                       area.width, area.height, area.left, area.top, side->media.name, shown.width,
                       shown.height, shown.width, shown.height);
    vx_crop_shown(video, area);
    return VMAFX_OK;
}

/* A tool that ignores a container's crop made the other input from the whole picture. */
static void reconsider_crop(const Comparison *comparison, const Input *input, const Input *side,
                            VmafxVideo *video, const VmafxVideo *other)
{
    VmafxVideo whole = *video;
    whole.crop = (VmafxArea){0};
    const VmafxFormat wanted = vx_shown_format(other);
    if (vx_settings_of(comparison, side)->crop.area.width ||
        same_size(vx_shown_format(video), wanted) || !same_size(vx_shown_format(&whole), wanted))
        return;
    *video = whole;
    vx_note(vx_context_warnings(comparison->context), input->number, "crop",
            "the crop that \"%s\" states is not applied, since the other input has its whole size, "
            "%ux%u",
            side->media.name, wanted.width, wanted.height);
}

VmafxStatus vx_choose_crops(const Comparison *comparison, const Input *input, VmafxError *error)
{
    VmafxVideo *ours = &input->recipe->distorted.video;
    VmafxVideo *theirs = &input->recipe->reference.video;
    VX_TRY(crop_as_asked(comparison, input, ours, error));
    if (!comparison->reference)
        return VMAFX_OK;
    VX_TRY(crop_as_asked(comparison, comparison->reference, theirs, error));
    reconsider_crop(comparison, input, input, ours, theirs);
    reconsider_crop(comparison, input, comparison->reference, theirs, ours);
    return VMAFX_OK;
}

static unsigned even_side(double length, unsigned most)
{
    return (unsigned)fmax(2, fmin(2 * round(length / 2), most & ~1U));
}

static void fit_screen(VmafxFormat *format, const Screen *screen, double shape)
{
    const bool turns = shape < 1 && screen->width > screen->height;
    const unsigned width = turns ? screen->height : screen->width;
    const unsigned height = turns ? screen->width : screen->height;
    format->width = even_side((height & ~1U) * shape, width);
    format->height = even_side((width & ~1U) / shape, height);
}

static VmafxChroma choose_chroma(ChromaChoice choice, VmafxChroma reference, VmafxChroma distorted)
{
    switch (choice) {
    case SCORE_CHROMA_COARSER:
        return vx_is_coarser(distorted, reference) ? scored_chroma(distorted) : reference;
    case SCORE_CHROMA_420:
        return VMAFX_CHROMA_420;
    case SCORE_CHROMA_422:
        return VMAFX_CHROMA_422;
    case SCORE_CHROMA_444:
        return VMAFX_CHROMA_444;
    default:
        return reference;
    }
}

VmafxStatus vx_choose_format(const Comparison *comparison, const Input *input, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    Recipe *recipe = input->recipe;
    VmafxFormat *format = &recipe->target.format;
    const VmafxFormat own = vx_shown_format(vx_video_of(input));
    if (settings->scale == SCALE_NONE && !same_size(own, *format))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is %ux%u and the reference is %ux%u: scale it, or leave out %s",
                       input->media.name, own.width, own.height, format->width, format->height,
                       vx_spell(settings, "scale", "none").text);
    const Treatment *leader = comparison->reference ? &recipe->reference : &recipe->distorted;
    if (settings->display.screen.width)
        fit_screen(format, &settings->display.screen, vx_displayed_shape(&leader->video));
    const VmafxChroma usual = format->chroma;
    format->chroma = choose_chroma(settings->score_chroma, usual, own.chroma);
    if (settings->score_chroma == SCORE_CHROMA_COARSER && format->chroma != usual)
        vx_note(vx_context_warnings(comparison->context), input->number, "chroma",
                "\"%s\" is scored at its own %s, to which the reference's %s is reduced",
                input->media.name, vx_chroma_name(format->chroma), vx_chroma_name(usual));
    return VMAFX_OK;
}
