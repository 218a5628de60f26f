#include "metric/ssimulacra2/ssimulacra2.h"

#include <math.h>

#include "base/exact_math.h"

/* Six rows for X, then for Y and for B, from the finest scale on. */
static const double weights[S2_CHANNELS * S2_SCALES][S2_SUMS] = {
    {0, 0.0007376606707406586, 0, 0, 0.0007793481682867309, 0},
    {0, 0.0004371155730107379, 0, 1.1041726426657346, 0.00066284834129271, 0.00015231632783718752},
    {0, 0.0016406437456599754, 0, 1.8422455520539298, 11.441172603757666, 0},
    {0.0007989109436015163, 0.000176816438078653, 0, 1.8787594979546387, 10.94906990605142, 0},
    {0.0007289346991508072, 0.9677937080626833, 0, 0.00014003424285435884, 0.9981766977854967,
     0.00031949755934435053},
    {0.0004550992113792063, 0, 0, 0.0013648766163243398, 0, 0},
    {0, 0, 0, 7.466890328078848, 0, 17.445833984131262},
    {0.0006235601634041466, 0, 0, 6.683678146179332, 0.00037724407979611296, 1.027889937768264},
    {225.20515300849274, 0, 0, 19.213238186143016, 0.0011401524586618361, 0.001237755635509985},
    {176.39317598450694, 0, 0, 24.43300999870476, 0.28520802612117757, 0.0004485436923833408},
    {0, 0, 0, 34.77906344483772, 44.835625328877896, 0},
    {0, 0, 0, 0, 0, 0},
    {0, 0.0008680556573291698, 0, 0, 0, 0},
    {0, 0.0005313191874358747, 0, 0.00016533814161379112, 0, 0},
    {0, 0, 0, 0.0004179171803251336, 0.0017290828234722833, 0},
    {0.0020827005846636437, 0, 0, 8.826982764996862, 23.19243343998926, 0},
    {95.1080498811086, 0.9863978034400682, 0.9834382792465353, 0.0012286405048278493,
     171.2667255897307, 0.9807858872435379},
    {0, 0, 0, 0.0005130064588990679, 0, 0.00010854057858411537},
};

/* With fewer scales the rows slide. That defines the score of small pictures. */
static const double *weights_of(const S2Pyramid *pyramid, int scale, int channel)
{
    return weights[channel * pyramid->scales + scale];
}

static S2Pyramid pyramid_of(int width, int height)
{
    S2Pyramid pyramid = {.scales = 1, .width = {width}, .height = {height}};
    for (; pyramid.scales < S2_SCALES && width >= 8 && height >= 8; pyramid.scales++) {
        pyramid.width[pyramid.scales] = width = VX_CEIL_DIV(width, 2);
        pyramid.height[pyramid.scales] = height = VX_CEIL_DIV(height, 2);
    }
    for (int scale = 0; scale < pyramid.scales; scale++) {
        for (int channel = 0; channel < S2_CHANNELS; channel++) {
            const double *row = weights_of(&pyramid, scale, channel);
            for (int sum = 0; sum < S2_SUMS; sum++)
                pyramid.wanted[scale][channel] |= (unsigned)(row[sum] != 0) << sum;
        }
    }
    return pyramid;
}

/* The step from light to the cones is linear, so it can come before the pyramid's means. */
static VmafxStatus plan_cones(Pass *pass, LinearLight *cones, VmafxError *error)
{
    static const double mix[3][3] = {
        {0.30, 0.622, 0.078},
        {0.23, 0.692, 0.078},
        {0.24342268924547819, 0.20476744424496821, 0.55180986650955360}};
    double matrix[3][3];
    LightWish wish = {.primaries = PRIMARIES_BT709, .matrix = matrix};
    for (int cone = 0; cone < 3; cone++) {
        const double root = (cone < 2 ? 0.5 : 1) / S2_ROOT_GAIN, scale = root * root * root;
        for (int i = 0; i < 3; i++)
            matrix[cone][i] = scale * mix[cone][i];
        wish.bias[cone] = scale * 0.0037930732552754493;
    }
    return vx_light_plan(pass, &wish, cones, error);
}

/* The bias is positive, and only packed floats give negative light. */
static bool has_positive_cones(const Lighting *side)
{
    bool positive = side->curve != CURVE_PACKED;
    for (int i = 0; i < 9; i++)
        positive &= side->mix[i / 3][i % 3] >= 0;
    return positive;
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    S2Plan *plan = pass->plan;
    VX_TRY(vx_require_size(pass, 8, 8, error));
    VX_TRY(plan_cones(pass, &plan->cones, error));
    plan->positive = true;
    for (int side = 0; side <= pass->inputs; side++)
        plan->positive &= has_positive_cones(&plan->cones.sides[side]);
    plan->pyramid = pyramid_of(pass->format.width[0], pass->format.height[0]);

    const S2Form *form = VX_PICK_FORM(pass->isa, vx_ssimulacra2);
    pass->measure = form->measure;
    pass->scratch_size = form->scratch_size(pass);
    /* Neighbouring strips both convert the light of one step's rows. */
    pass->parts = vx_strip_count(pass, pass->format.height[0], 4 * s2_strip_step(&plan->pyramid));
    pass->sums_size = (size_t)s2_sum_at(pass->inputs, 0, 0, 0) * sizeof(uint64_t);
    pass->cost = 5;
    pass->device_bytes = 2 * vx_ssimulacra2_side_bytes(&plan->pyramid);
    return VMAFX_OK;
}

static double total_of(const uint64_t *words)
{
    double total = 0;
    for (int k = 0; k < S2_WORDS; k++)
        total += words[k] ? ldexp((double)words[k], 16 * k - 150) : 0;
    return total;
}

static double weighted_norms(const S2Pyramid *pyramid, const uint64_t *sums, int input)
{
    double weighted = 0;
    for (int scale = 0; scale < pyramid->scales; scale++) {
        const double pixels = (double)pyramid->width[scale] * pyramid->height[scale];
        for (int channel = 0; channel < S2_CHANNELS; channel++) {
            const double *row = weights_of(pyramid, scale, channel);
            for (int sum = 0; sum < S2_SUMS; sum++) {
                const double mean = total_of(sums + s2_sum_at(input, scale, channel, sum)) / pixels;
                weighted += row[sum] * (sum < S2_MAPS ? mean : sqrt(sqrt(mean)));
            }
        }
    }
    return weighted;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const S2Plan *plan = pass->plan;
    const double t = 0.9562382616834844 * weighted_norms(&plan->pyramid, sums, subject.input);
    const double z =
        2.326765642916932 * t - 0.020884521182843837 * t * t + 0.00006248496625763138 * t * t * t;
    values[0] = z > 0 ? 100 - 10 * vx_pow(z, 0.6276336467831387) : 100;
}

const Metric vx_metric_ssimulacra2 = {
    .name = "ssimulacra2",
    .summary = "SSIMULACRA 2: perceived quality in colour, up to 100",
    .outputs = (const Output[]){{.name = "ssimulacra2"}, {0}},
    .plan_size = sizeof(S2Plan),
    .reads_light = true,
    .plan = plan_pass,
    .plan_gpu = vx_ssimulacra2_plan_gpu,
    .score = score,
};
