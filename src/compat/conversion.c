/* Colours of pictures: vmaf_picture_convert, and the rules for models with a conversion target.
 * vmafx.h has neither, so this file alone reaches below it. */
#include "conversion.h"

#include <stdlib.h>
#include <string.h>

#include "model/model.h"
#include "picture/convert.h"

/* A value that no enumeration has counts as unknown. */
static unsigned code_of(const unsigned codes[4], unsigned value)
{
    return value < 4 ? codes[value] : 0;
}

static Colours colours_of(VmafColor color)
{
    static const unsigned ranges[4] = {0, VMAFX_RANGE_LIMITED, VMAFX_RANGE_FULL};
    static const unsigned matrices[4] = {0, MATRIX_BT709, MATRIX_BT2020, MATRIX_ICTCP};
    static const unsigned transfers[4] = {0, TRANSFER_BT709, TRANSFER_PQ};
    static const unsigned primaries[4] = {0, PRIMARIES_BT709, PRIMARIES_BT2020, PRIMARIES_P3};
    return (Colours){code_of(ranges, color.range), code_of(matrices, color.matrix),
                     code_of(transfers, color.trc), code_of(primaries, color.primaries)};
}

VmafxVideo vx_picture_video(const VmafPicture *picture)
{
    const Colours colours = colours_of(picture->color);
    return VMAFX_INIT(VmafxVideo, .format = vx_picture_format(picture),
                      .chroma_width = picture->w[1], .chroma_height = picture->h[1],
                      .range = colours.range, .matrix = colours.matrix,
                      .transfer = colours.transfer, .primaries = colours.primaries);
}

bool vx_same_video(const VmafxVideo *a, const VmafxVideo *b)
{
    return !memcmp(&a->format, &b->format, sizeof a->format) && a->range == b->range &&
           a->matrix == b->matrix && a->transfer == b->transfer && a->primaries == b->primaries;
}

/* What zimg refuses. */
static int check_picture(const VmafContext *context, const VmafPicture *picture, const char *name)
{
    const Colours own = colours_of(picture->color);
    const bool narrow =
        picture->pix_fmt == VMAF_PIX_FMT_YUV420P || picture->pix_fmt == VMAF_PIX_FMT_YUV422P;
    if (!vx_is_complete(&own))
        return vx_compat_refuse(
            context, "%s has an unknown%s%s%s%s, so it cannot be converted", name,
            own.range ? "" : " color.range", own.primaries ? "" : " color.primaries",
            own.transfer ? "" : " color.trc", own.matrix ? "" : " color.matrix");
    if (own.matrix == MATRIX_ICTCP &&
        (own.transfer != TRANSFER_PQ || own.primaries != PRIMARIES_BT2020))
        return vx_compat_refuse(context, "%s is ICtCp, which needs BT.2020 and PQ", name);
    if ((narrow && picture->w[0] % 2) ||
        (picture->pix_fmt == VMAF_PIX_FMT_YUV420P && picture->h[0] % 2) ||
        VX_MAX(picture->w[0], picture->h[0]) > VMAFX_MAX_SIDE)
        return vx_compat_refuse(context,
                                "%s is %ux%u, but a side must be at most %d, and even where chroma "
                                "is subsampled",
                                name, picture->w[0], picture->h[0], VMAFX_MAX_SIDE);
    return 0;
}

/* ---- Models with a target ---- */

unsigned vx_compat_target_of(const VmafModel *model)
{
    return model->native->target.display;
}

int vx_compat_add_model(VmafContext *context, const VmafModel *model)
{
    const ModelTarget *target = &model->native->target;
    if (context->has_models && target->display != context->target)
        return vx_compat_refuse(context,
                                "the model '%s' needs the pictures in another form than the models "
                                "before it: give it a context of its own",
                                model->name);
    VmafxError error;
    const VmafxStatus status =
        vmafx_add_model(context->native, model->native, VMAFX_PREDICT_NONE, &error);
    if (status != VMAFX_OK)
        return vx_compat_result(context, status, &error);
    context->assumes_colours = vx_is_complete(&target->assumed);
    context->has_models = true;
    context->target = target->display;
    return 0;
}

static bool is_untagged(const VmafPicture *picture)
{
    const VmafColor *color = &picture->color;
    return !color->range && !color->primaries && !color->trc && !color->matrix;
}

static bool are_near(unsigned a, unsigned b)
{
    return VX_MAX(a, b) - VX_MIN(a, b) <= 2;
}

static int check_sizes(const VmafContext *context, VmafxFormat reference, VmafxFormat distorted)
{
    const VmafxFormat a = vx_target_format(context->target, reference);
    const VmafxFormat b = vx_target_format(context->target, distorted);
    const bool turned =
        (reference.width > reference.height && distorted.width < distorted.height) ||
        (reference.width < reference.height && distorted.width > distorted.height);
    const bool unscaled = context->target == TARGET_UNSCALED;
    if (unscaled ? a.width != b.width || a.height != b.height
                 : turned || !are_near(a.width, b.width) || !are_near(a.height, b.height))
        return vx_compat_refuse(context, "the pictures are %ux%u and %ux%u, which differ in %s",
                                reference.width, reference.height, distorted.width,
                                distorted.height, unscaled ? "size" : "their proportions");
    if ((unscaled || VX_MIN(reference.width, reference.height) == context->target) &&
        (reference.width | reference.height) % 2)
        return vx_compat_refuse(context, "the reference is %ux%u, which 4:2:0 cannot be",
                                reference.width, reference.height);
    return 0;
}

int vx_compat_check_for_target(const VmafContext *context, const VmafPicture *reference,
                               const VmafPicture *distorted)
{
    VmafPicture pair[] = {*reference, *distorted};
    /* The engine fills in what the model assumes. Any known colours do for the checks. */
    if (context->assumes_colours && is_untagged(reference) && is_untagged(distorted))
        pair[0].color = pair[1].color =
            (VmafColor){VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT709, VMAF_COLOR_TRC_BT709,
                        VMAF_COLOR_MATRIX_BT709};
    int result = check_picture(context, &pair[0], "the reference picture");
    if (result == 0)
        result = check_picture(context, &pair[1], "the distorted picture");
    return result
               ? result
               : check_sizes(context, vx_picture_format(reference), vx_picture_format(distorted));
}

/* ---- vmaf_picture_convert ---- */

struct VmafPictureConvertContext {
    VmafxVideo source;
    VmafPicture result; /* without memory */
    Conversion conversion;
    void *scratch;
    Arena arena;
};

static int plan_conversion(VmafPictureConvertContext *context, const VmafPicture *source,
                           const VmafPictureConvertTarget *target)
{
    static const ScaleMethod methods[] = {SCALE_BICUBIC, SCALE_BILINEAR, SCALE_BICUBIC,
                                          SCALE_LANCZOS};
    VmafPicture own;
    VmafPicture *result = &context->result;
    if ((unsigned)target->resample_filter >= VX_COUNT(methods) ||
        !vx_picture_shape(&own, source->pix_fmt, source->bpc, source->w[0], source->h[0], false) ||
        !vx_picture_shape(result, target->pix_fmt, target->bpc, target->w ? target->w : own.w[0],
                          target->h ? target->h : own.h[0], false))
        return -EINVAL;
    own.color = source->color;
    result->color = target->color;
    if (check_picture(NULL, &own, "the source") || check_picture(NULL, result, "the target"))
        return -EINVAL;
    context->source = vx_picture_video(&own);
    const Target wanted = {vx_picture_format(result), .method = methods[target->resample_filter],
                           .reformatted = colours_of(target->color)};
    VmafxError error;
    const VmafxStatus status =
        vx_conversion_make(&context->conversion, &context->source, &wanted, PLANES_ALL,
                           vx_best_isa(0), &context->arena, &error);
    if (status != VMAFX_OK)
        return vx_compat_result(NULL, status, &error);
    context->scratch = vx_arena_alloc(&context->arena, context->conversion.scratch_size);
    return context->scratch ? 0 : -ENOMEM;
}

int vmaf_picture_convert_context_init(VmafPictureConvertContext **context,
                                      const VmafPicture *source,
                                      const VmafPictureConvertTarget *target)
{
    if (!context)
        return -EINVAL;
    *context = NULL;
    if (!source || !target)
        return -EINVAL;
    VmafPictureConvertContext *made = calloc(1, sizeof *made);
    const int result = made ? plan_conversion(made, source, target) : -ENOMEM;
    if (result == 0)
        *context = made;
    else
        vmaf_picture_convert_context_close(made);
    return result;
}

static Picture planes_of(const VmafPicture *picture)
{
    Picture planes;
    for (int p = 0; p < 3; p++)
        planes.plane[p] = (Plane){picture->data[p], picture->stride[p]};
    return planes;
}

static bool has_planes(const VmafPicture *picture, unsigned planes)
{
    for (int p = 0; p < 3; p++) {
        if (planes >> p & 1 && !picture->data[p])
            return false;
    }
    return !picture->ref || !vx_block_on_device(picture->ref);
}

int vmaf_picture_convert(VmafPictureConvertContext *context, VmafPicture *result,
                         const VmafPicture *source)
{
    if (!context || !result || !source || result == source || !vx_has_pixel_format(source))
        return -EINVAL;
    const VmafxVideo given = vx_picture_video(source);
    if (!vx_same_video(&given, &context->source))
        return vx_compat_refuse(NULL, "a picture differs in its format, size or colours from the "
                                      "one that its conversion was planned for");
    if (!has_planes(source, context->conversion.stored_planes))
        return vx_compat_refuse(NULL, "only pictures in host memory can be converted");
    const int taken = vx_picture_take(result, &context->result, vx_store_shared(), true);
    if (taken != 0)
        return taken;
    result->color = context->result.color;
    const Picture from = planes_of(source);
    const Picture to = planes_of(result);
    vx_convert(&context->conversion, &from, &to, context->scratch);
    return 0;
}

int vmaf_picture_convert_context_close(VmafPictureConvertContext *context)
{
    if (!context)
        return -EINVAL;
    vx_arena_free(&context->arena);
    free(context);
    return 0;
}
