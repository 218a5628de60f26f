/* The pictures of a lane's frames lie in a ring of equal blocks. */
#pragma once

#include "gpu/kernel.h"

typedef struct GpuRing {
    size_t step;  /* in bytes */
    int count;    /* more than the history */
    int position; /* of the present frame */
} GpuRing;

VX_INLINE size_t gpu_ring_offset(GpuRing ring, int age)
{
    const int position = ring.position - age;
    return (size_t)(position < 0 ? position + ring.count : position) * ring.step;
}

/* The same plane as in the present frame, `age` frames earlier. */
VX_INLINE GpuPlane gpu_earlier(GpuPlane plane, GpuRing ring, int age)
{
    plane.data = plane.data - gpu_ring_offset(ring, 0) + gpu_ring_offset(ring, age);
    return plane;
}
