/* From features to scores. The order of every operation is libvmaf's. */
#include <math.h>
#include <stdlib.h>

#include "base/exact_math.h"
#include "model/regression.h"

/* Position 0 is the score, and 1 + i is feature i. */
static double normalise(const Regression *regression, size_t position, double value)
{
    if (!regression->normalised)
        return value;
    return regression->slopes[position] * value + regression->intercepts[position];
}

static double denormalise(const Regression *regression, size_t position, double value)
{
    if (!regression->normalised)
        return value;
    return (value - regression->intercepts[position]) / regression->slopes[position];
}

/* It works on the normalised inputs, and the way back from them is part of the result. */
static void correct_chroma(const Regression *regression, double *inputs)
{
    const ChromaCorrection *correction = &regression->correction;
    const size_t chroma = 1 + correction->chroma_feature;
    const size_t luma = 1 + correction->luma_feature;
    if (denormalise(regression, chroma, inputs[chroma]) != 0)
        return;
    const double detail = denormalise(regression, luma, inputs[luma]);
    inputs[chroma] =
        normalise(regression, chroma, -correction->strength * detail + correction->strength);
}

double vx_model_regress(const ModelEntry *entry, const double *features)
{
    const Regression *regression = entry->regression;
    const size_t width = 1 + entry->feature_count;
    double inputs[1 + VX_MAX_MODEL_FEATURES] = {0};
    for (size_t i = 1; i < width; i++)
        inputs[i] = normalise(regression, i, features[i - 1]);
    if (regression->correction.enabled)
        correct_chroma(regression, inputs);

    const Svr *svr = &regression->svr;
    double sum = 0;
    for (size_t j = 0; j < svr->vector_count; j++) {
        const double *vector = svr->vectors + j * width;
        double distance = 0;
        for (size_t i = 1; i < width; i++)
            distance += (inputs[i] - vector[i]) * (inputs[i] - vector[i]);
        sum += vector[0] * vx_exp(-svr->gamma * distance);
    }
    return denormalise(regression, 0, sum - svr->rho);
}

static double apply_polynomial(const Transform *transform, double score)
{
    const bool *has = transform->has_term;
    if (!has[0] && !has[1] && !has[2])
        return score;
    double sum = 0;
    if (has[0])
        sum += transform->term[0];
    if (has[1])
        sum += transform->term[1] * score;
    if (has[2])
        sum += transform->term[2] * score * score;
    return sum;
}

static double apply_knots(const Transform *transform, double score)
{
    if (!transform->knot_count)
        return score;
    if (isnan(score))
        return 0;
    size_t segment = transform->knot_count - 2;
    while (segment > 0 && transform->knots[segment].x > score)
        segment--;
    const Point from = transform->knots[segment];
    const Point to = transform->knots[segment + 1];
    if (from.y == to.y)
        return from.y;
    const double slope = (to.y - from.y) / (to.x - from.x);
    return slope * score + (from.y - from.x * slope);
}

double vx_model_rescale(const ModelEntry *entry, double regressed)
{
    const Regression *regression = entry->regression;
    const Transform *transform = &regression->transform;
    double score = regressed;
    if (transform->enabled) {
        score = apply_knots(transform, apply_polynomial(transform, regressed));
        if ((transform->at_most_input && score > regressed) ||
            (transform->at_least_input && score < regressed))
            score = regressed;
    }
    if (regression->clipped && score < regression->clip[0])
        return regression->clip[0];
    if (regression->clipped && score > regression->clip[1])
        return regression->clip[1];
    return score;
}

static int compare_scores(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    if (isnan(left) || isnan(right))
        return !isnan(right) - !isnan(left);
    return (left > right) - (left < right);
}

static double percentile(const double *sorted, size_t count, double percent)
{
    const double position = percent * (double)(count - 1) / 100;
    const double low = floor(position);
    const double high = ceil(position);
    if (low == high)
        return sorted[(size_t)low];
    return sorted[(size_t)low] * (high - position) + sorted[(size_t)high] * (position - low);
}

void vx_model_bootstrap(const VmafxModel *model, double *regressed,
                        double statistics[BOOTSTRAP_COUNT])
{
    const ModelEntry *first = &model->entries[1];
    const size_t count = model->entry_count - 1;
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += regressed[k];
    const double mean = sum / (double)count;
    double squares = 0;
    for (size_t k = 0; k < count; k++)
        squares += (regressed[k] - mean) * (regressed[k] - mean);

    /* The spread goes through the transform by its slope at the mean. */
    const double rise = vx_model_rescale(first, mean + 0.01) - vx_model_rescale(first, mean - 0.01);
    statistics[BOOTSTRAP_BAGGING] = vx_model_rescale(first, mean);
    statistics[BOOTSTRAP_STDDEV] = sqrt(squares / (double)count) * (rise / 0.02);

    qsort(regressed, count, sizeof *regressed, compare_scores);
    statistics[BOOTSTRAP_CI_LOW] = vx_model_rescale(first, percentile(regressed, count, 2.5));
    statistics[BOOTSTRAP_CI_HIGH] = vx_model_rescale(first, percentile(regressed, count, 97.5));
}
