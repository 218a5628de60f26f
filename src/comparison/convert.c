#include "comparison/convert.h"

#include <inttypes.h>
#include <string.h>

/* One thread's room for a plane before and after a step. */
typedef struct Workspace {
    uint8_t *stored;
    uint8_t *stepped;
    Scaler *scalers[2]; /* for luma and for chroma */
    const Ffmpeg *ffmpeg;
} Workspace;

static ptrdiff_t padded(size_t row_bytes)
{
    return (ptrdiff_t)VX_ROUND_UP(row_bytes + VX_ALIGNMENT, VX_ALIGNMENT);
}

static void finish_workspace(void *block)
{
    Workspace *workspace = block;
    vx_free(workspace->stored);
    vx_free(workspace->stepped);
    for (size_t i = 0; workspace->ffmpeg && i < VX_COUNT(workspace->scalers); i++)
        workspace->ffmpeg->close_scaler(workspace->scalers[i]);
}

VmafxStatus vx_conversion_init(Conversion *conversion, const Source *source, const VmafxFormat *to,
                               unsigned planes, ScaleMethod method, VmafxError *error)
{
    const Video *from = &source->video;
    *conversion = (Conversion){
        .source = source,
        .to = vx_format_of((int)to->width, (int)to->height, (int)to->depth, to->chroma),
        .method = method,
        .shift = (int)(to->depth - from->format.depth),
        .identity = to->depth == from->format.depth,
    };
    vx_recycler_init(&conversion->workspaces, sizeof(Workspace));
    const bool resized = to->width != from->format.width || to->height != from->format.height;
    if (resized && method == SCALE_NONE)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is %ux%u and the reference is %ux%u: scale it, or leave out "
                       "--scale none",
                       source->name, from->format.width, from->format.height, to->width,
                       to->height);
    for (int plane = 0; plane < 3; plane++) {
        if (!(planes >> plane & 1))
            continue;
        if (plane && from->format.chroma == VMAFX_CHROMA_400)
            conversion->step[plane] = STEP_NEUTRAL;
        else if (resized || (plane && from->format.chroma != to->chroma))
            conversion->step[plane] = STEP_SCALE;
        else if (plane && from->quarter_chroma)
            conversion->step[plane] = STEP_WIDEN;
        conversion->identity &= conversion->step[plane] == STEP_COPY;
        if (conversion->step[plane] == STEP_SCALE && !conversion->ffmpeg)
            VX_TRY(vx_ffmpeg(&conversion->ffmpeg, source->name,
                             "differs from the reference in size or chroma format. Scaling it",
                             error));
    }
    return VMAFX_OK;
}

void vx_conversion_free(Conversion *conversion)
{
    vx_recycler_free(&conversion->workspaces, finish_workspace);
}

static void fill_neutral(const Format *to, int plane, uint8_t *data, ptrdiff_t stride)
{
    for (int y = 0; y < to->height[plane]; y++, data += stride) {
        if (to->depth == 8)
            memset(data, 128, (size_t)to->width[plane]);
        for (int x = 0; to->depth > 8 && x < to->width[plane]; x++)
            ((DeepSample *)data)[x] = (uint16_t)(1 << (to->depth - 1));
    }
}

/* 4:1:1 to 4:2:2 with libvmaf's taps. */
static void widen_row(const uint8_t *in, int in_width, uint8_t *out, int out_width)
{
    static const int taps[2][4] = {{1, 110, 18, -1}, {-3, 50, 86, -5}};
    for (int x = 0; x < out_width; x++) {
        int sum = 64;
        for (int k = 0; k < 4; k++)
            sum += taps[x & 1][k] * in[VX_CLAMP(x / 2 + k - 1, 0, in_width - 1)];
        out[x] = (uint8_t)VX_CLAMP(sum >> 7, 0, 255);
    }
}

static void store_row(const uint8_t *restrict in, uint8_t *restrict out, int width, int depth,
                      int shift)
{
    if (!shift) {
        memcpy(out, in, (size_t)width << (depth > 8));
    } else if (depth == 8) {
        for (int x = 0; x < width; x++)
            ((DeepSample *)out)[x] = (uint16_t)(in[x] << (shift & 15));
    } else {
        for (int x = 0; x < width; x++)
            ((DeepSample *)out)[x] = (uint16_t)(((const DeepSample *)in)[x] << (shift & 15));
    }
}

/* The engine checks what it scores, but a conversion could hide a sample that is too large. */
static VmafxStatus check_samples(const Frame *frame, int plane, Plane samples, VmafxError *error)
{
    const Video *video = &frame->source->video;
    const unsigned depth = video->format.depth;
    const int width = vx_stored_width(video, plane);
    for (int y = 0; depth > 8 && depth < 16 && y < vx_stored_height(video, plane); y++) {
        const DeepSample *row = (const DeepSample *)vx_row(samples, y);
        uint16_t bits = 0;
        for (int x = 0; x < width; x++)
            bits |= row[x];
        for (int x = 0; bits >> depth && x < width; x++) {
            if (row[x] >> depth)
                return vx_fail(error, VMAFX_ERROR_FRAME,
                               "frame %" PRIu64 " of \"%s\" holds the sample %u, which does not "
                               "fit %u bits: check the bit depth",
                               frame->number, frame->source->name, row[x], depth);
        }
    }
    return VMAFX_OK;
}

/* A whole plane in memory, wherever the frame lies. */
static VmafxStatus fetch(Workspace *workspace, const Frame *frame, int plane, Plane *samples,
                         VmafxError *error)
{
    const Video *video = &frame->source->video;
    *samples = frame->plane[plane];
    if (samples->data)
        return VMAFX_OK;
    const ptrdiff_t stride = padded(vx_stored_row_bytes(video, 0));
    if (!workspace->stored)
        workspace->stored = vx_alloc((size_t)stride * video->format.height);
    if (!workspace->stored)
        return vx_out_of_memory(error);
    *samples = (Plane){workspace->stored, stride};
    return vx_planar_read(frame, plane, workspace->stored, stride,
                          vx_stored_row_bytes(video, plane), vx_stored_height(video, plane), error);
}

static bool scale(const Conversion *conversion, Workspace *workspace, int plane, Plane samples,
                  ptrdiff_t stride)
{
    const Video *from = &conversion->source->video;
    /* Scale to the size that a file would have, of which an odd last row or column is not used. */
    const Format *format = &conversion->to;
    const Video to = {
        .format = {format->width[0], format->height[0], format->depth, format->chroma}};
    const Scaling scaling = {vx_stored_width(from, plane), vx_stored_height(from, plane),
                             vx_stored_width(&to, plane),  vx_stored_height(&to, plane),
                             (int)from->format.depth,      conversion->method};
    Scaler **scaler = &workspace->scalers[plane > 0];
    workspace->ffmpeg = conversion->ffmpeg;
    if (!*scaler)
        *scaler = conversion->ffmpeg->open_scaler(&scaling);
    return *scaler && conversion->ffmpeg->scale(*scaler, samples, scaling.from_height,
                                                workspace->stepped, stride);
}

static VmafxStatus apply_step(const Conversion *conversion, Workspace *workspace, int plane,
                              Plane *samples, VmafxError *error)
{
    const Format *to = &conversion->to;
    const ptrdiff_t stride = padded(vx_row_bytes(to, 0));
    if (!workspace->stepped)
        workspace->stepped = vx_alloc((size_t)stride * (size_t)(to->height[0] + 1));
    if (!workspace->stepped)
        return vx_out_of_memory(error);
    const Step step = conversion->step[plane];
    if (step == STEP_SCALE && !scale(conversion, workspace, plane, *samples, stride))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "FFmpeg cannot scale \"%s\" to %dx%d: give it the reference's format",
                       conversion->source->name, to->width[0], to->height[0]);
    for (int y = 0; step == STEP_WIDEN && y < to->height[plane]; y++)
        widen_row(vx_row(*samples, y), vx_stored_width(&conversion->source->video, plane),
                  workspace->stepped + y * stride, to->width[plane]);
    *samples = (Plane){workspace->stepped, stride};
    return VMAFX_OK;
}

static VmafxStatus convert_plane(const Conversion *conversion, Workspace *workspace,
                                 const Frame *frame, int plane, uint8_t *data, ptrdiff_t stride,
                                 VmafxError *error)
{
    const Format *to = &conversion->to;
    const Step step = conversion->step[plane];
    const bool unchanged = step == STEP_COPY && !conversion->shift;
    if (step == STEP_NEUTRAL) {
        fill_neutral(to, plane, data, stride);
        return VMAFX_OK;
    }
    if (unchanged && !frame->plane[plane].data)
        return vx_planar_read(frame, plane, data, stride, vx_row_bytes(to, plane),
                              to->height[plane], error);
    Plane samples;
    VX_TRY(fetch(workspace, frame, plane, &samples, error));
    if (!unchanged)
        VX_TRY(check_samples(frame, plane, samples, error));
    if (step != STEP_COPY)
        VX_TRY(apply_step(conversion, workspace, plane, &samples, error));
    for (int y = 0; y < to->height[plane]; y++)
        store_row(vx_row(samples, y), data + y * stride, to->width[plane],
                  to->depth - conversion->shift, conversion->shift);
    return VMAFX_OK;
}

VmafxStatus vx_convert_frame(Conversion *conversion, const Frame *frame, void *const data[3],
                             const ptrdiff_t stride[3], VmafxError *error)
{
    Workspace *workspace = vx_recycler_take(&conversion->workspaces);
    if (!workspace)
        return vx_out_of_memory(error);
    VmafxStatus status = VMAFX_OK;
    for (int plane = 0; plane < 3 && status == VMAFX_OK; plane++) {
        if (data[plane] && conversion->to.width[plane] && conversion->to.height[plane])
            status = convert_plane(conversion, workspace, frame, plane, data[plane], stride[plane],
                                   error);
    }
    vx_recycler_return(&conversion->workspaces, workspace);
    return status;
}
