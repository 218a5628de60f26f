/* Where one frame's pictures lie in a block of memory: the same on the device and in staging. */
#pragma once

#include "gpu/kernel.h"

/* Picture 0 is the reference, and picture 1 + i is distorted input i. */
typedef struct GpuLayout {
    Format format;
    int inputs;
    int stride[3];
    unsigned planes[2];  /* of the reference, and of each distorted input */
    size_t offset[2][3]; /* from the picture's start */
    size_t picture_bytes[2];
    size_t bytes;
} GpuLayout;

static inline GpuLayout vx_gpu_layout(const Format *format, int inputs, unsigned reference_planes,
                                      unsigned distorted_planes)
{
    GpuLayout layout = {*format, inputs, .planes = {reference_planes, distorted_planes}};
    for (int p = 0; p < 3; p++) {
        layout.stride[p] = (int)VX_ROUND_UP(vx_row_bytes(format, p), GPU_ROW_ALIGNMENT);
        const size_t bytes = (size_t)layout.stride[p] * format->height[p];
        for (int role = 0; role < 2; role++) {
            layout.offset[role][p] = layout.picture_bytes[role];
            if (layout.planes[role] >> p & 1)
                layout.picture_bytes[role] += VX_ROUND_UP(bytes, GPU_PLANE_MARGIN);
        }
    }
    layout.bytes =
        layout.picture_bytes[0] + inputs * layout.picture_bytes[1] + 2 * GPU_PLANE_MARGIN;
    return layout;
}

/* Plane 0 gives a picture's start even if it is left out, and picture 1 + inputs the end. */
static inline size_t vx_gpu_plane_offset(const GpuLayout *layout, int picture, int plane)
{
    const size_t start =
        picture > 0 ? layout->picture_bytes[0] + (picture - 1) * layout->picture_bytes[1] : 0;
    return GPU_PLANE_MARGIN + start + layout->offset[picture > 0][plane];
}
