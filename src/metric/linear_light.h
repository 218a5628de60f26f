/* How a metric that `reads_light` gets it. SDR's white is 1, HLG's peak 10 and PQ's 100. */
#pragma once

#include "metric/metric.h"
#include "metric/sides.h"
#include "picture/lighting.h"

typedef struct LightWish {
    unsigned primaries;
    const double (*matrix)[3]; /* these two, if given: the metric gets matrix * light + bias */
    double bias[3];
    ColourHabit habit;
} LightWish;

typedef struct LinearLight {
    const Lighting *sides;
    LightRow *row;
} LinearLight;

/* For plan(): settles the colours, and asks for all planes. */
VmafxStatus vx_light_plan(Pass *pass, const LightWish *wish, LinearLight *light, VmafxError *error);

/* Any rows of the current frame, in any order; see LightRow. */
static inline void vx_light_row(const LinearLight *light, const Frames *frames, int side, int x,
                                int y, int count, float *const to[3])
{
    light->row(&light->sides[side], vx_picture_of_side(frames, side, 0), x, y, count, to);
}

/* For the kernels' light_run, in picture/lighting_gpu.h. */
typedef struct GpuLight GpuLight;
GpuLight vx_light_on_gpu(const LinearLight *light, const Pass *pass, GpuProgram *program);
