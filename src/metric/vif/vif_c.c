/* VIF in plain C: the definition that the other forms must equal. */
#include <math.h>

#include "base/exact_math.h"
#include "metric/vif/vif.h"

enum { MOST_RADIUS = VIF_RADIUS(0), MOST_TAPS = 2 * MOST_RADIUS + 1, MANTISSAS = 32768 };

/* The latest rows of one picture at one scale, left-justified to 16 bits. */
typedef struct RowCache {
    uint16_t *samples;
    int row_in_slot[MOST_TAPS];
} RowCache;

/* The rows around one row of a picture. */
typedef struct Window {
    const uint16_t *rows[MOST_TAPS];
} Window;

/* One row of local means (unrounded) and variances. */
typedef struct Moments {
    uint32_t *mean;
    int32_t *variance;
} Moments;

typedef struct Work {
    const Pass *pass;
    const Frames *frames;
    RowCache *caches; /* [picture][scale] */
    uint32_t *line;   /* a vertical pass's results, with margins */
    uint64_t *totals;
    Moments reference;
    Moments distorted;
    int32_t *covariance;
} Work;

static size_t lay_out(Work *work, const Pass *pass, void *scratch)
{
    Carver carver = {scratch, 0};
    const size_t width = vif_width(pass, 0);
    const int caches = (1 + pass->inputs) * VIF_SCALES;
    work->caches = vx_carve(&carver, caches * sizeof(RowCache));
    for (int i = 0; i < caches; i++) {
        uint16_t *samples =
            vx_carve(&carver, MOST_TAPS * (width >> i % VIF_SCALES) * sizeof(uint16_t));
        if (!scratch)
            continue;
        work->caches[i].samples = samples;
        for (int slot = 0; slot < MOST_TAPS; slot++)
            work->caches[i].row_in_slot[slot] = -1;
    }
    work->line = vx_carve(&carver, (width + MOST_TAPS) * sizeof(uint32_t));
    work->totals = vx_carve(&carver, width * sizeof(uint64_t));
    work->reference.mean = vx_carve(&carver, width * sizeof(uint32_t));
    work->reference.variance = vx_carve(&carver, width * sizeof(int32_t));
    work->distorted.mean = vx_carve(&carver, width * sizeof(uint32_t));
    work->distorted.variance = vx_carve(&carver, width * sizeof(int32_t));
    work->covariance = vx_carve(&carver, width * sizeof(int32_t));
    return carver.used;
}

static uint32_t rounded(uint64_t value, int bits)
{
    return (uint32_t)((value + ((uint64_t)1 << (bits - 1))) >> bits);
}

static uint32_t tap(int scale, int offset)
{
    const int distance = offset < 0 ? -offset : offset;
    return VIF_TAP(scale, distance);
}

/* Filters p, or p times q, down and then across. The outer sums, unrounded, are in work->totals. */
static void filter(Work *work, int scale, const Window *p, const Window *q, int width)
{
    const int radius = VIF_RADIUS(scale);
    uint64_t *restrict totals = work->totals;
    uint32_t *restrict line = work->line + MOST_RADIUS;
    for (int x = 0; x < width; x++)
        totals[x] = 0;
    for (int k = 0; k <= 2 * radius; k++) {
        const uint64_t weight = tap(scale, k - radius);
        for (int x = 0; x < width; x++)
            totals[x] += weight * (p->rows[k][x] * (q ? (uint32_t)q->rows[k][x] : 1));
    }
    for (int x = 0; x < width; x++) {
        line[x] = rounded(totals[x], 16);
        totals[x] = 0;
    }
    VX_FILL_MARGINS(line, width, radius, vx_mirror);
    for (int k = -radius; k <= radius; k++) {
        const uint64_t weight = tap(scale, k);
        for (int x = 0; x < width; x++)
            totals[x] += weight * line[x + k];
    }
}

static Window window_at(Work *work, int picture, int scale, int y, int radius);

static const uint16_t *row_at(Work *work, int picture, int scale, int y)
{
    const int width = vif_width(work->pass, scale);
    RowCache *cache = &work->caches[picture * VIF_SCALES + scale];
    const int slot = y % MOST_TAPS;
    uint16_t *row = cache->samples + (size_t)slot * width;
    if (cache->row_in_slot[slot] == y)
        return row;
    cache->row_in_slot[slot] = y;

    if (scale == 0) {
        const int depth = work->pass->format.depth;
        const uint8_t *source = vx_row(vx_luma_of_side(work->frames, picture), y);
        for (int x = 0; x < width; x++)
            row[x] = (uint16_t)(vx_sample(source, x, depth > 8) << (16 - depth));
        return row;
    }
    const Window larger = window_at(work, picture, scale - 1, 2 * y, VIF_RADIUS(scale));
    filter(work, scale, &larger, NULL, vif_width(work->pass, scale - 1));
    for (int x = 0; x < width; x++)
        row[x] = (uint16_t)rounded(work->totals[2 * x], 16);
    return row;
}

static Window window_at(Work *work, int picture, int scale, int y, int radius)
{
    const int height = vif_height(work->pass, scale);
    Window window = {{0}};
    for (int k = 0; k <= 2 * radius; k++)
        window.rows[k] = row_at(work, picture, scale, vx_mirror(y + k - radius, height));
    return window;
}

static void find_covariance(Work *work, int scale, const Window *p, const uint32_t *mean_p,
                            const Window *q, const uint32_t *mean_q, int32_t *covariance)
{
    const int width = vif_width(work->pass, scale);
    filter(work, scale, p, q, width);
    for (int x = 0; x < width; x++) {
        const uint32_t product_of_means = rounded((uint64_t)mean_p[x] * mean_q[x], 32);
        covariance[x] = (int32_t)(rounded(work->totals[x], 16) - product_of_means);
    }
}

static void find_moments(Work *work, int scale, const Window *p, Moments moments)
{
    const int width = vif_width(work->pass, scale);
    filter(work, scale, p, NULL, width);
    for (int x = 0; x < width; x++)
        moments.mean[x] = (uint32_t)work->totals[x];
    find_covariance(work, scale, p, moments.mean, p, moments.mean, moments.variance);
}

/* 2048 log2 of the leading 16 bits of z, which is at least VIF_NOISE. */
static int logarithm(const VifPlan *plan, uint32_t z)
{
    const int shift = 16 - __builtin_clz(z);
    return plan->log_table[(z >> shift) - MANTISSAS] + VIF_LOG_ONE * shift;
}

static void add_reference_row(const Work *work, int scale, int64_t *block)
{
    for (int x = 0; x < vif_width(work->pass, scale); x++) {
        const int32_t a = work->reference.variance[x];
        if (a < VIF_NOISE)
            continue;
        block[VIF_TEXTURED]++;
        block[VIF_DENOMINATOR] += logarithm(work->pass->plan, a + VIF_NOISE) - VIF_LOG_NOISE;
    }
}

static void add_distorted_row(const Work *work, int scale, int input, int64_t *block)
{
    const VifPlan *plan = work->pass->plan;
    const int variants = work->pass->variant_count;
    for (int x = 0; x < vif_width(work->pass, scale); x++) {
        const int32_t a = work->reference.variance[x];
        const int32_t b = VX_MAX(work->distorted.variance[x], 0);
        const int32_t c = work->covariance[x];
        if (a < VIF_NOISE)
            block[VIF_FLAT_VARIANCE(input, variants)] += b;
        if (a < VIF_NOISE || b == 0 || c <= 0)
            continue;

        const double gain = c / (a + VIF_EPSILON);
        const int32_t residue = (int32_t)(b - gain * c);
        const uint32_t noise = VX_MAX(residue, 0) + VIF_NOISE;
        for (int variant = 0; variant < variants; variant++) {
            const double limited = VX_MIN(gain, plan->gain_limit[variant]);
            const uint32_t signal = (uint32_t)(limited * limited * a);
            block[VIF_NUMERATOR(input, variants, variant)] +=
                logarithm(plan, signal + noise) - logarithm(plan, noise);
        }
    }
}

static void measure_row(Work *work, int scale, int y, int64_t *block)
{
    const Window reference = window_at(work, 0, scale, y, VIF_RADIUS(scale));
    find_moments(work, scale, &reference, work->reference);
    add_reference_row(work, scale, block);
    for (int input = 0; input < work->pass->inputs; input++) {
        const Window distorted = window_at(work, 1 + input, scale, y, VIF_RADIUS(scale));
        find_moments(work, scale, &distorted, work->distorted);
        find_covariance(work, scale, &reference, work->reference.mean, &distorted,
                        work->distorted.mean, work->covariance);
        add_distorted_row(work, scale, input, block);
    }
}

__attribute__((nonnull)) static void measure(const Pass *pass, const Frames *frames, int part,
                                             void *scratch, void *sums)
{
    const VifPlan *plan = pass->plan;
    Work work = {.pass = pass, .frames = frames};
    lay_out(&work, pass, scratch);
    for (int scale = plan->first_scale; scale < VIF_SCALES; scale++) {
        const int end = vif_first_row(pass, scale, part + 1);
        for (int y = vif_first_row(pass, scale, part); y < end; y++)
            measure_row(&work, scale, y, (int64_t *)sums + vif_block(pass, scale));
    }
}

VmafxStatus vx_vif_prepare_c(Pass *pass, VmafxError *error)
{
    uint16_t *table = vx_arena_alloc(&pass->arena, MANTISSAS * sizeof *table);
    if (!table)
        return vx_out_of_memory(error);
    /* libvmaf's table passes through float32, which has the effect of adding 2^-10. */
    for (int i = 0; i < MANTISSAS; i++)
        table[i] = (uint16_t)floor(VIF_LOG_ONE * vx_log2(MANTISSAS + i) + 0.5 + 0x1p-10);
    ((VifPlan *)pass->plan)->log_table = table;

    Work work;
    pass->scratch_size = lay_out(&work, pass, NULL);
    pass->measure = measure;
    return VMAFX_OK;
}
