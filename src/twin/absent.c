/* A build without Rust. */
#include "twin/twin.h"

VmafxStatus vx_require_twins(VmafxError *error)
{
    return vx_fail(error, VMAFX_ERROR_OPTION,
                   "this build has no Rust twins; build it with -Drust=true, as `make full` does");
}

bool vx_has_twin(const Metric *metric)
{
    (void)metric;
    return false;
}

bool vx_only_in_rust(const Metric *metric)
{
    (void)metric;
    return false;
}

Metric vx_twin_of(const Metric *metric)
{
    return *metric;
}

// NOLINTBEGIN(readability-non-const-parameter): the signatures are those of the real functions
VmafxStatus vx_twin_predict(const ModelEntry *entry, const double *features, double *regressed,
                            double *score, VmafxError *error)
{
    (void)entry, (void)features, (void)regressed, (void)score;
    return vx_require_twins(error);
}

VmafxStatus vx_twin_bootstrap(const VmafxModel *model, double *regressed,
                              double statistics[BOOTSTRAP_COUNT], VmafxError *error)
{
    (void)model, (void)regressed, (void)statistics;
    return vx_require_twins(error);
}
// NOLINTEND(readability-non-const-parameter)
