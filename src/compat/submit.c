/* vmaf_read_pictures: checks a pair, and lends it to the engine. */
#include <stdlib.h>
#include <string.h>

#include "conversion.h"

static bool is_picture(const VmafPicture *picture)
{
    return picture && picture->ref && vx_has_pixel_format(picture);
}

static int require_format(const VmafContext *context, const VmafPicture *picture,
                          VmafxFormat wanted, const char *origin)
{
    static const char *const chroma[] = {"4:2:0", "4:2:2", "4:4:4", "4:0:0"};
    const VmafxFormat got = vx_picture_format(picture);
    if (memcmp(&got, &wanted, sizeof got) == 0)
        return 0;
    return vx_compat_refuse(context,
                            "a picture is %ux%u %s at %u bits, but %s is %ux%u %s at %u bits",
                            got.width, got.height, chroma[got.chroma], got.depth, origin,
                            wanted.width, wanted.height, chroma[wanted.chroma], wanted.depth);
}

static int start(VmafContext *context, const VmafPicture *first, const VmafPicture *distorted)
{
    VmafxError error;
    context->in_use = true;
    VmafxVideo *videos = context->videos;
    videos[0].format = vx_picture_format(first);
    for (int side = 0; context->target && side < 2; side++)
        videos[side] = vx_picture_video(side ? distorted : first);
    context->needs = VMAFX_INIT(VmafxNeeds);
    const VmafxStatus status =
        context->target
            ? vmafx_start_videos(context->native, videos, &(const VmafxVideo *){&videos[1]}, 0,
                                 &context->needs, &error)
            : vmafx_start(context->native, &videos->format, 0, &context->needs, &error);
    if (status != VMAFX_OK)
        return vx_compat_result(context, status, &error);
    context->started = true;

    const unsigned planes = context->needs.reference_planes | context->needs.distorted_planes;
    if (vx_block_on_device(first->ref) && planes & ~VMAFX_PLANE_Y)
        vx_compat_log(context, VMAF_LOG_LEVEL_WARNING,
                      "a feature reads the chroma of device pictures, which FFmpeg's libvmaf_cuda "
                      "filter does not fill: through that filter, only luma scores are right");

    /* With threads, libvmaf has a pool even if nobody asked for one. Ours is empty until used. */
    VmafPicture shape;
    if (context->pool || !context->config.n_threads ||
        !vx_picture_shape(&shape, first->pix_fmt, first->bpc, first->w[0], first->h[0], false))
        return 0;
    return vx_pool_replace(&context->pool, &shape, 2 * context->config.n_threads + 2, NULL);
}

static int require_alike(const VmafContext *context, const VmafPicture *reference,
                         const VmafPicture *distorted)
{
    const int result =
        require_format(context, distorted, vx_picture_format(reference), "its reference");
    return result || !context->started
               ? result
               : require_format(context, reference, context->videos->format, "the first pair");
}

static int require_convertible(const VmafContext *context, const VmafPicture *reference,
                               const VmafPicture *distorted)
{
    const int result = vx_compat_check_for_target(context, reference, distorted);
    for (int side = 0; result == 0 && context->started && side < 2; side++) {
        const VmafxVideo video = vx_picture_video(side ? distorted : reference);
        if (!vx_same_video(&video, &context->videos[side]))
            return vx_compat_refuse(context,
                                    "a %s picture differs from the first in its format, size or "
                                    "colours",
                                    side ? "distorted" : "reference");
    }
    return result;
}

/* Without motion, indices come in any order, but each only once. */
static int make_room_for(VmafContext *context, unsigned index)
{
    if (index / 8 < context->index_bytes)
        return context->indices[index / 8] >> index % 8 & 1
                   ? vx_compat_refuse(context, "frame %u was submitted before", index)
                   : 0;
    const size_t bytes = context->index_bytes + index / 8 + 1;
    uint8_t *indices = calloc(bytes, 1);
    if (!indices)
        return -ENOMEM;
    if (context->indices)
        memcpy(indices, context->indices, context->index_bytes);
    free(context->indices);
    context->indices = indices;
    context->index_bytes = bytes;
    return 0;
}

static int admit(VmafContext *context, const VmafPicture *reference, const VmafPicture *distorted,
                 unsigned index)
{
    if (!is_picture(reference) || !is_picture(distorted))
        return vx_compat_refuse(context, "a pair needs two pictures that the library made");
    if (vx_block_on_device(reference->ref) != vx_block_on_device(distorted->ref))
        return vx_compat_refuse(context, "only one picture of a pair is in device memory");
    int result =
        (context->target ? require_convertible : require_alike)(context, reference, distorted);
    if (result == 0 && !context->started)
        result = start(context, reference, distorted);
    const bool temporal = context->needs.frames_before || context->needs.frames_after;
    if (result == 0 && temporal && !context->has_frames && index != 0)
        return vx_compat_refuse(context, "motion needs the first index to be 0, not %u", index);
    return result ? result : make_room_for(context, index);
}

static int submit(VmafContext *context, const VmafPicture *reference, const VmafPicture *distorted,
                  unsigned index)
{
    const VmafxFrame frames[] = {vx_block_lend(reference), vx_block_lend(distorted)};
    const VmafxFrame *const inputs[] = {&frames[1]};
    VmafxError error;
    return vx_compat_result(context, vmafx_submit(context->native, index, frames, inputs, &error),
                            &error);
}

static int download(const VmafContext *context, VmafPicture *copy, const VmafPicture *picture,
                    unsigned planes)
{
    const int result = vx_picture_take(copy, picture, vx_store_shared(), false);
    for (int plane = 0; plane < 3 && result == 0; plane++) {
        if (planes >> plane & 1 &&
            !vx_driver_download(&picture->ref->store->cuda, copy->data[plane], picture->data[plane],
                                (size_t)picture->stride[plane] * picture->h[plane]))
            return vx_compat_refuse(context, "a picture cannot be copied from the device");
    }
    return result;
}

/* For device pictures in a context that works on the CPU. */
static int submit_copies(VmafContext *context, const VmafPicture *reference,
                         const VmafPicture *distorted, unsigned index)
{
    VmafPicture copies[2] = {0};
    int result = download(context, &copies[0], reference, context->needs.reference_planes);
    if (result == 0)
        result = download(context, &copies[1], distorted, context->needs.distorted_planes);
    if (result == 0)
        result = submit(context, &copies[0], &copies[1], index);
    vmaf_picture_unref(&copies[0]);
    vmaf_picture_unref(&copies[1]);
    return result;
}

static int flush(VmafContext *context)
{
    context->flushed = true;
    if (!context->started)
        return 0;
    VmafxError error;
    return vx_compat_result(context, vmafx_finish(context->native, &error), &error);
}

int vmaf_read_pictures(VmafContext *context, VmafPicture *reference, VmafPicture *distorted,
                       unsigned index)
{
    if (!context)
        return -EINVAL;
    if (context->flushed)
        return vx_compat_refuse(context, "the context has been flushed already");
    if (!reference && !distorted)
        return flush(context);
    int result = admit(context, reference, distorted, index);
    if (result != 0)
        return result;
    result = vx_block_on_device(reference->ref) && !context->needs.on_device
                 ? submit_copies(context, reference, distorted, index)
                 : submit(context, reference, distorted, index);
    if (result != 0)
        return result;
    context->has_frames = true;
    context->indices[index / 8] |= 1U << index % 8;
    if (distorted->ref != reference->ref)
        vmaf_picture_unref(distorted);
    vmaf_picture_unref(reference);
    memset(distorted, 0, VX_OLD_PICTURE_SIZE);
    return 0;
}
