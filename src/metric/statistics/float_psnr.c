/* Luma PSNR from psnr's own sum, with a different floor under the error. */
#include "metric/psnr/psnr.h"
#include "metric/statistics/statistics.h"

static const Output outputs[] = {{.name = "float_psnr"}, {0}};

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)error;
    vx_psnr_plan_planes(pass, PLANES_LUMA);
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const Format *format = &pass->format;
    const double total = (double)((const PsnrSums *)sums)[subject.input].squared_error[0];
    values[0] = vx_peak_decibels(format, 1, total / vx_squared_step(format) / vx_luma_area(format));
}

const Metric vx_metric_float_psnr = {
    .name = "float_psnr",
    .summary = "peak signal-to-noise ratio of luma",
    .outputs = outputs,
    .plan = plan_pass,
    .plan_gpu = vx_psnr_plan_gpu,
    .score = score,
};
