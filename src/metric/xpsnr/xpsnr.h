/* XPSNR: each block's squared error, weighted by the activity of the reference's luma. */
#pragma once

#include "metric/metric.h"
#include "metric/xpsnr/formula.h"

/* One kind of sum, for one row of blocks of one plane. */
typedef struct XpsnrTask {
    const XpsnrPlan *plan;
    int kind;        /* XPSNR_DETAIL, XPSNR_CHANGE or XPSNR_ERROR */
    Plane planes[3]; /* the reference's; then its earlier ones, or the distorted one */
    int width;       /* as stored */
    int height;
    int depth;
    int block_width;
    uint64_t *sums; /* of the row's first block, in the kind's first table */
} XpsnrTask;

/* Adds the cells of `area` to their blocks. `scratch` has three rows of 32-bit words. */
typedef void XpsnrFunction(const XpsnrTask *task, XpsnrArea area, void *scratch);
VX_DECLARE_FORMS(XpsnrFunction, vx_xpsnr_add);

/* A scratch row has a word for each pair of columns, and a vector to spare. */
static inline ptrdiff_t xpsnr_pitch(int width)
{
    return vx_row_pitch(width / 2 + 16, sizeof(uint32_t));
}

static inline ptrdiff_t xpsnr_blocks(const XpsnrPlan *plan)
{
    return (ptrdiff_t)plan->columns * plan->rows;
}

VmafxStatus vx_xpsnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
