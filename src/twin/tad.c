/* The names of a metric that exists only in Rust: rust/metrics/src/tad.rs. */
#include "twin/steps.h"

static const Output outputs[] = {{.name = "tad", .flags = OUTPUT_LOWER_IS_BETTER},
                                 {.name = "tad_sad", .flags = OUTPUT_LOWER_IS_BETTER},
                                 {0}};

const Metric vx_metric_tad = {
    .name = "tad",
    .summary = "total absolute difference of luma",
    .outputs = outputs,
    VX_TWIN_STEPS,
};
