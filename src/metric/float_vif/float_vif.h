/* The filters add their terms in libvmaf's order, since a threshold follows them. */
#pragma once

#include "metric/filter/rows.h"
#include "metric/float_vif/formula.h"
#include "metric/metric.h"

/* Rows are padded, as in rows.h. `x` and `y` are the rows under the filter's taps. */
typedef struct FloatVifForm {
    /* The vertical passes: of the first two means, and of the other three. */
    void (*reference_columns)(const Gaussian *filter, const float *const *x, int width,
                              float *const means[MEAN_COUNT]);
    void (*distorted_columns)(const Gaussian *filter, const float *const *x, const float *const *y,
                              int width, float *const means[MEAN_COUNT]);

    /* Filters a row with margins at its even columns. `width` is the result's. */
    void (*decimate)(const Gaussian *filter, const float *row, int width, float *out);

    int64_t (*sum_denominators)(FloatVifVariant variant, float *const means[MEAN_COUNT], int width);
    int64_t (*sum_numerators)(FloatVifVariant variant, float *const means[MEAN_COUNT], int width);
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
