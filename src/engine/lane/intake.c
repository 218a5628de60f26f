#include "engine/lane/intake.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "picture/excess.h"
#include "simd/uncached.h"

VmafxStatus vx_frame_check(const VmafxFrame *frame, const Format *format, unsigned planes,
                           VmafxError *error)
{
    if (frame->read && (!frame->release || frame->on_device))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "a frame with `read` needs `release`, and cannot be on a device");
    for (int p = 0; p < 3 && !frame->read; p++) {
        const bool woven = frame->semiplanar && p > 0;
        const int source = woven ? 1 : p;
        if (!(planes >> p & 1))
            continue;
        if (!frame->data[source])
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "plane %d of a frame is NULL, but a metric reads it", source);
        if ((size_t)llabs(frame->stride[source]) < vx_row_bytes(format, p) << woven &&
            format->height[p] > 1)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "plane %d of a frame has a stride of %td bytes, less than a row", source,
                           frame->stride[source]);
    }
    return VMAFX_OK;
}

static Picture lay_out(const Format *format, unsigned planes, Carver *carver)
{
    Picture picture = {0};
    for (int p = 0; p < 3; p++) {
        /* Rows that need no padding get none, so that a reader can fill a plane in one call. */
        const size_t stride = VX_ROUND_UP(vx_row_bytes(format, p), 16);
        if (planes >> p & 1)
            picture.plane[p] =
                (Plane){vx_carve(carver, stride * format->height[p]), (ptrdiff_t)stride};
    }
    return picture;
}

size_t vx_buffer_size(const Format *format, unsigned planes)
{
    Carver carver = {0};
    lay_out(format, planes, &carver);
    return carver.used;
}

Picture vx_buffer_picture(const Format *format, unsigned planes, uint8_t *buffer)
{
    return lay_out(format, planes, &(Carver){.base = buffer});
}

bool vx_picture_in_arena(Picture *picture, const Format *format, unsigned planes, Arena *arena)
{
    uint8_t *buffer = vx_arena_alloc(arena, vx_buffer_size(format, planes));
    *picture = vx_buffer_picture(format, planes, buffer);
    return buffer != NULL;
}

Picture vx_frame_picture(const VmafxFrame *frame, unsigned planes)
{
    Picture picture = {0};
    for (int p = 0; p < 3; p++) {
        if (planes >> p & 1)
            picture.plane[p] = (Plane){frame->data[p], frame->stride[p]};
    }
    return picture;
}

/* Takes every `step`th sample, and moves deep ones down from the high bits. */
VX_INLINE void unweave_row(uint8_t *restrict to, const uint8_t *restrict from, int width, int step,
                           int depth)
{
    if (depth == 8) {
        for (int x = 0; x < width; x++)
            to[x] = from[x * step];
    } else {
        for (int x = 0; x < width; x++)
            ((DeepSample *)to)[x] = ((const DeepSample *)from)[x * step] >> (16 - depth);
    }
}

static void copy_plane(const VmafxFrame *frame, const Format *format, int p, Plane target,
                       bool for_device)
{
    const bool woven = frame->semiplanar && p > 0;
    const size_t skip = woven && p == 2 ? 1 + (format->depth > 8) : 0;
    const int source = woven ? 1 : p;
    const Plane from = {(const uint8_t *)frame->data[source] + skip, frame->stride[source]};
    for (int y = 0; y < format->height[p]; y++) {
        uint8_t *to = (uint8_t *)vx_row(target, y);
        if (woven)
            unweave_row(to, vx_row(from, y), format->width[p], 2, format->depth);
        else if (frame->semiplanar || frame->high_bits)
            unweave_row(to, vx_row(from, y), format->width[p], 1, format->depth);
        else if (for_device)
            vx_copy_uncached(to, vx_row(from, y), vx_row_bytes(format, p));
        else
            memcpy(to, vx_row(from, y), vx_row_bytes(format, p));
    }
}

VmafxStatus vx_frame_load(const VmafxFrame *frame, const Format *format, const Picture *target,
                          bool for_device, VmafxError *error)
{
    void *data[3];
    ptrdiff_t stride[3];
    for (int p = 0; p < 3; p++) {
        data[p] = (void *)target->plane[p].data;
        stride[p] = target->plane[p].stride;
        if (data[p] && !frame->read)
            copy_plane(frame, format, p, target->plane[p], for_device);
    }
    if (for_device)
        vx_end_uncached();
    if (!frame->read)
        return VMAFX_OK;
    VmafxError cause = {.message = "the frame could not be read"};
    const VmafxStatus status = frame->read(frame->user, data, stride, &cause);
    return status == VMAFX_OK ? VMAFX_OK : vx_fail(error, status, "%s", cause.message);
}

VmafxStatus vx_picture_check_range(const Picture *picture, const Format *format, VmafxError *error)
{
    static const char *const names[] = {"Y", "Cb", "Cr"};
    for (int p = 0; p < 3; p++) {
        const Plane plane = picture->plane[p];
        const int width = format->width[p], depth = format->depth;
        if (!plane.data || !vx_rows_exceed(plane, 0, format->height[p], width, depth))
            continue;
        int x = 0, y = 0;
        while (y < format->height[p] - 1 && !vx_rows_exceed(plane, y, y + 1, width, depth))
            y++;
        const DeepSample *row = (const DeepSample *)vx_row(plane, y);
        while (x < width - 1 && !(row[x] >> depth))
            x++;
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "the %s sample at column %d, row %d is %u, but %d bits reach only %d; "
                       "check the bit depth and the byte order",
                       names[p], x, y, row[x], depth, (1 << depth) - 1);
    }
    return VMAFX_OK;
}
