/* Y4M and raw video, whose frames lie in the input as they are. */
#pragma once

#include "media/kind.h"

typedef struct Layout {
    Format stored;
    size_t stride[3];
    size_t start[3];
    size_t frame_bytes;
    uint64_t first_frame; /* its place in the input */
    bool marked;          /* each frame follows a FRAME line */
} Layout;

/* Chroma rows end in `spare_bytes` that belong to no sample. */
Layout vx_layout_of(const VmafxVideo *video, size_t spare_bytes);
VmafxStatus vx_planar_open(Media *media, const Layout *layout, VmafxError *error);

VmafxStatus vx_y4m_open(Media *media, VmafxError *error);

bool vx_raw_fits(const Stream *stream, const VmafxFormat *format);
VmafxStatus vx_raw_open(Media *media, const VmafxFormat *format, VmafxError *error);
