/* The names of a metric that exists only in Rust: rust/metrics/src/tad.rs. */
#include "twin/steps.h"

static const Output outputs[] = {{.name = "tad"}, {.name = "tad_sad"}, {0}};

const Metric vx_metric_tad = {
    .name = "tad",
    .summary = "total absolute difference of luma",
    .outputs = outputs,
    VX_TWIN_STEPS,
};
