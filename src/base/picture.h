/* Pictures as kernels see them. */
#pragma once

#include "base/common.h"
#include "vmafx.h"

/* Planes may be lent straight from a mapped file, where a deep sample can lie at an odd address. */
typedef uint16_t DeepSample __attribute__((aligned(1), may_alias));

/* Nothing is promised about alignment, and no byte outside a row's samples may be read. */
typedef struct Plane {
    const uint8_t *data;
    ptrdiff_t stride; /* in bytes */
} Plane;

typedef struct Picture {
    Plane plane[3];
} Picture;

typedef struct Format {
    int width[3]; /* as measured: subsampled chroma rounds down, and is 0 in 4:0:0 */
    int height[3];
    int depth;
    VmafxChroma chroma;
} Format;

enum { PLANES_LUMA = 1, PLANES_CHROMA = 6, PLANES_ALL = 7 };

static inline Format vx_format_of(int width, int height, int depth, VmafxChroma chroma)
{
    const bool grey = chroma == VMAFX_CHROMA_400;
    const int w = grey ? 0 : width >> (chroma != VMAFX_CHROMA_444);
    const int h = grey ? 0 : height >> (chroma == VMAFX_CHROMA_420);
    return (Format){{width, w, w}, {height, h, h}, depth, chroma};
}

/* Grey video has none, nor has a picture that is too small for a subsampled sample. */
static inline bool vx_has_chroma(const Format *format)
{
    return format->width[1] > 0 && format->height[1] > 0;
}

static inline size_t vx_row_bytes(const Format *format, int plane)
{
    return (size_t)format->width[plane] << (format->depth > 8);
}

/* What a sample counts in 8-bit steps. */
static inline float vx_sample_step(int depth)
{
    return 1.0F / (float)(1 << (depth - 8));
}

VX_INLINE const uint8_t *vx_row(Plane plane, int y)
{
    return plane.data + y * plane.stride;
}

VX_INLINE int vx_sample(const uint8_t *row, int x, bool deep)
{
    return deep ? ((const DeepSample *)row)[x] : row[x];
}

/* The edge rule of most filters: -i reads i, and length - 1 + i reads length - 1 - i. */
VX_INLINE int vx_mirror(int i, int length)
{
    if (i < 0)
        return -i;
    return i < length ? i : 2 * length - 2 - i;
}

/* The rule that repeats the edge samples: -i reads i - 1, and length - 1 + i reads length - i. */
VX_INLINE int vx_reflect(int i, int length)
{
    if (i < 0)
        return -1 - i;
    return i < length ? i : 2 * length - 1 - i;
}

/* vx_mirror before the start, and vx_reflect past the end. */
VX_INLINE int vx_mirror_unevenly(int i, int length)
{
    if (i < 0)
        return -i;
    return i < length ? i : 2 * length - 1 - i;
}

/* Extends a row of any type by `radius` samples on either side, by one of those rules. */
#define VX_FILL_MARGINS(row, length, radius, rule)                                                 \
    for (int i_ = 1, length_ = (length); i_ <= (radius); i_++) {                                   \
        (row)[-i_] = (row)[rule(-i_, length_)];                                                    \
        (row)[length_ - 1 + i_] = (row)[rule(length_ - 1 + i_, length_)];                          \
    }
