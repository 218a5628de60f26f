/* Lends a loaded model's numbers to the Rust side. */
#include "model/regression.h"
#include "twin/steps.h"
#include "twin/twin.h"

_Static_assert(sizeof(Point) == 2 * sizeof(double), "the ABI takes a knot as two doubles");
_Static_assert(BOOTSTRAP_COUNT == 4, "the ABI writes four statistics");

static VxRustScale scale_of(const Regression *regression)
{
    const Transform *transform = &regression->transform;
    const bool *has = transform->has_term;
    return (VxRustScale){.transformed = transform->enabled,
                         .has_term = {has[0], has[1], has[2]},
                         .term = {transform->term[0], transform->term[1], transform->term[2]},
                         .knots = &transform->knots[0].x,
                         .knot_count = transform->knot_count,
                         .at_most_input = transform->at_most_input,
                         .at_least_input = transform->at_least_input,
                         .clipped = regression->clipped,
                         .clip = {regression->clip[0], regression->clip[1]}};
}

VmafxStatus vx_twin_predict(const ModelEntry *entry, const double *features, double *regressed,
                            double *score, VmafxError *error)
{
    const Regression *own = entry->regression;
    const VxRustRegression regression = {.feature_count = entry->feature_count,
                                         .gamma = own->svr.gamma,
                                         .rho = own->svr.rho,
                                         .vectors = own->svr.vectors,
                                         .vector_count = own->svr.vector_count,
                                         .normalised = own->normalised,
                                         .slopes = own->slopes,
                                         .intercepts = own->intercepts,
                                         .corrects_chroma = own->correction.enabled,
                                         .correction_strength = own->correction.strength,
                                         .chroma_feature = own->correction.chroma_feature,
                                         .luma_feature = own->correction.luma_feature};
    const VxRustScale scale = scale_of(own);
    VxRustError failure = {0};
    vx_rust_predict(&regression, &scale, features, regressed, score, &failure);
    return vx_twin_status(&failure, error);
}

VmafxStatus vx_twin_bootstrap(const VmafxModel *model, double *regressed,
                              double statistics[BOOTSTRAP_COUNT], VmafxError *error)
{
    const VxRustScale scale = scale_of(model->entries[1].regression);
    VxRustError failure = {0};
    vx_rust_bootstrap(&scale, regressed, model->entry_count - 1, statistics, &failure);
    return vx_twin_status(&failure, error);
}
