#include "metric/metric.h"

static const Output outputs[] = {{0}};

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)pass, (void)error;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    (void)pass, (void)sums, (void)subject, (void)values;
}

const Metric vx_metric_null = {
    .name = "null",
    .summary = "measures nothing",
    .outputs = outputs,
    .plan = plan_pass,
    .score = score,
};
