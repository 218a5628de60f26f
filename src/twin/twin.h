/* The Rust twins, as the engine sees them. */
#pragma once

#include "metric/metric.h"
#include "model/model.h"

/* Refuses a build without Rust. */
VmafxStatus vx_require_twins(VmafxError *error);

/* For a metric of the build's list. */
bool vx_has_twin(const Metric *metric);
bool vx_only_in_rust(const Metric *metric);

/* For a metric that has a twin: a descriptor with its tables and the twin's steps. */
Metric vx_twin_of(const Metric *metric);

/* vx_model_regress and vx_model_rescale. */
VmafxStatus vx_twin_predict(const ModelEntry *entry, const double *features, double *regressed,
                            double *score, VmafxError *error);

/* vx_model_bootstrap. */
VmafxStatus vx_twin_bootstrap(const VmafxModel *model, double *regressed,
                              double statistics[BOOTSTRAP_COUNT], VmafxError *error);
