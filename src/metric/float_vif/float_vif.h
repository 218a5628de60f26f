/* The filters add their terms in libvmaf's order, since a threshold follows them. */
#pragma once

#include "metric/filter/rows.h"
#include "metric/float_vif/formula.h"
#include "metric/metric.h"

enum {
    FLOAT_VIF_BAND = 16,   /* the most rows that a form measures at once */
    FLOAT_VIF_BATCH = 4,   /* rows that are decimated at once */
    FLOAT_VIF_MARGIN = 64, /* floats that may be read on either side of a row */
};

/* The rows under a filter, for all rows of a band or a batch. Each is aligned, and mirrored into
 * its margins. Where the outputs end early, the last row that they need is repeated. */
typedef const float *FloatVifWindow[FLOAT_VIF_BAND + VX_MAX_TAPS - 1];

/* `scratch` is the form's own, and starts as zeros. */
typedef struct FloatVifForm {
    int band_rows;
    size_t (*scratch_size)(const Pass *pass);

    /* Adds the terms of a band's first `height` rows, given a window for each side. */
    void (*measure)(const Pass *pass, int scale, const FloatVifWindow *windows, int height,
                    void *scratch, int64_t *sums);

    /* Makes a batch's first `height` rows of `scale`, from a window on the scale before. */
    void (*decimate)(const Pass *pass, int scale, const FloatVifWindow window, int height,
                     void *scratch, float *const *out);
} FloatVifForm;
VX_DECLARE_FORMS(const FloatVifForm, vx_float_vif_form);

typedef struct FloatVifPlan {
    Extent size[FLOAT_VIF_SCALES];
    Gaussian filter[FLOAT_VIF_SCALES]; /* also makes its scale's image from the one before */
    int first_scale;                   /* 1 if every variant skips scale 0 */
    Resampler resampler;
    FloatVifVariant variants[VX_MAX_VARIANTS];
    const RowOperations *rows;
    const FloatVifForm *form;
} FloatVifPlan;

MeasureFunction vx_float_vif_measure;
size_t vx_float_vif_scratch_size(const Pass *pass);
VmafxStatus vx_float_vif_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
