/* From the fits of the reference and of a distorted plane to their score. */
#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "metric/speed/compare.h"
#include "metric/speed/fit.h"

typedef struct FittedPlane {
    SpeedFit fit;
    float *entropies[VX_MAX_VARIANTS]; /* of each block */
} FittedPlane;

typedef struct FittedPair {
    void *fit_scratch;
    FittedPlane reference;
    FittedPlane distorted;
} FittedPair;

static int block_count(const SpeedPlan *plan)
{
    return plan->blocks.width * plan->blocks.height;
}

static FittedPlane carve_plane(Carver *carver, const Pass *pass)
{
    const size_t bytes = sizeof(float) * block_count(pass->plan);
    FittedPlane fitted = {.fit.variances = vx_carve(carver, bytes)};
    for (int v = 0; v < pass->variant_count; v++)
        fitted.entropies[v] = vx_carve(carver, bytes);
    return fitted;
}

static FittedPair carve_pair(Carver *carver, const Pass *pass)
{
    FittedPair fits = {.fit_scratch = vx_carve(carver, vx_speed_fit_scratch_size(pass->plan))};
    fits.reference = carve_plane(carver, pass);
    fits.distorted = carve_plane(carver, pass);
    return fits;
}

size_t vx_speed_digest_scratch_size(const Pass *pass)
{
    Carver carver = {0};
    carve_pair(&carver, pass);
    return carver.used;
}

static double gaussian_entropy(float variance)
{
    return vx_log2((double)variance) + vx_log2(2 * M_PI * M_E);
}

/* False if the plane is singular. */
static bool describe(const Pass *pass, const float *small, void *scratch, FittedPlane *fitted)
{
    if (!vx_speed_fit(pass->plan, small, scratch, &fitted->fit))
        return false;
    const int blocks = block_count(pass->plan);
    for (int v = 0; v < pass->variant_count; v++) {
        const float noise = (float)((const SpeedOptions *)pass->options[v])->neural_noise;
        float *entropies = memset(fitted->entropies[v], 0, sizeof(float) * blocks);
        for (int i = 0; i < SPEED_ORDER; i++) {
            for (int b = 0; b < blocks; b++) {
                const float variance =
                    fitted->fit.eigenvalues[i] * fitted->fit.variances[b] + noise;
                entropies[b] = (float)(entropies[b] + gaussian_entropy(variance));
            }
        }
    }
    return true;
}

typedef struct Weights {
    double reference;
    double distorted;
} Weights;

/* What is rounded to float32 matters: in modes 4 to 6 it keeps identical planes from scoring 0. */
static Weights weights_of(int mode, float reference, float distorted)
{
    const double r = 1 + reference, d = 1 + distorted, both = 1 + (reference + distorted) / 2.0;
    const Weights modes[] = {
        {r, d},
        {r, r},
        {d, d},
        {both, both},
        {r, both},
        {r, 1 + (0.75 * reference + 0.25 * distorted)},
        {r, 1 + (0.25 * reference + 0.75 * distorted)},
    };
    return modes[mode];
}

static float compare(const Pass *pass, const FittedPair *fits, int variant)
{
    const SpeedOptions *options = pass->options[variant];
    const float noise = (1 + (float)options->noise_floor) * (float)options->neural_noise;
    const float least = (float)(SPEED_ORDER * gaussian_entropy(noise));
    const float *reference = fits->reference.entropies[variant];
    const float *distorted = fits->distorted.entropies[variant];
    const int blocks = block_count(pass->plan);
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        if (reference[b] < least && distorted[b] < least)
            continue;
        const Weights weights = weights_of(options->weight_mode, fits->reference.fit.variances[b],
                                           fits->distorted.fit.variances[b]);
        sum += fabsf((float)(reference[b] * vx_log2(weights.reference)) -
                     (float)(distorted[b] * vx_log2(weights.distorted)));
    }
    /* Processors differ in the bits of the NaN that they make. */
    return isnan(sum) ? NAN : sum / (float)blocks;
}

__attribute__((nonnull(4))) VmafxStatus
vx_speed_digest(const Pass *pass, uint32_t frame, void *sums, void *scratch, VmafxError *error)
{
    (void)frame, (void)error;
    const SpeedPlan *plan = pass->plan;
    const float *planes = sums;
    FittedPair fits = carve_pair(&(Carver){scratch, 0}, pass);
    for (int pair = 0; pair < plan->pairs; pair++) {
        const bool regular = describe(pass, planes + vx_speed_plane_at(plan, 0, pair),
                                      fits.fit_scratch, &fits.reference);
        for (int input = 0; input < pass->inputs; input++) {
            const float *small = planes + vx_speed_plane_at(plan, 1 + input, pair);
            const bool valid = regular && describe(pass, small, fits.fit_scratch, &fits.distorted);
            SpeedResult *results = (void *)((uint8_t *)sums + vx_speed_result_at(pass, input, 0));
            for (int v = 0; v < pass->variant_count; v++) {
                results[v].score[pair] = valid ? compare(pass, &fits, v) : 0;
                results[v].singular[pair] = !valid;
            }
        }
    }
    return VMAFX_OK;
}
