/* CAMBI's pixel work, for each instruction set and for GPUs. */
#pragma once

#include "metric/cambi/plan.h"

typedef struct CambiPicture {
    const CambiPlan *plan;
    const CambiGeometry *geometry;
    const Frames *frames; /* these two are for vx_watch_row */
    const Format *format;
    Plane luma;
    CambiSums *sums;
    float *heat; /* zeroed maps of all scales, or NULL */
} CambiPicture;

struct CambiForm {
    size_t (*scratch_size)(const CambiPlan *plan, const CambiGeometry *geometry);
    void (*measure)(const CambiPicture *picture, void *scratch);
};
VX_DECLARE_FORMS(const CambiForm, vx_cambi_form);

VmafxStatus vx_cambi_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
