/* Fits one Gaussian model to a small plane's 5x5 patches, and finds each block's variance. */
#include <math.h>
#include <string.h>

#include "metric/speed/eigenvalues.h"
#include "metric/speed/fit.h"
#include "metric/speed/forms.h"

enum { N = SPEED_ORDER, JOINT = 2 * SPEED_PITCH };

typedef struct Matrices {
    SpeedMoments moments;
    SpeedMatrix covariance;
    SpeedMatrix upper;               /* R of its QR factors */
    float joint[2][N][JOINT];        /* Q, then the reduced matrix with its columns reversed */
    float blocks[2][N][SPEED_BATCH]; /* samples and solutions, a block in each column */
} Matrices;

typedef struct FitBuffers {
    Matrices *matrices;
    float *row;
    float *blurred;
    float *detail; /* the small plane less its local mean */
    float *small;  /* a copy with padded rows */
    int pitch;
} FitBuffers;

static FitBuffers carve_buffers(Carver *carver, const SpeedPlan *plan)
{
    FitBuffers work = {.pitch = vx_padded_floats(plan->small.width) + FLOAT_MARGIN};
    work.matrices = vx_carve(carver, sizeof(Matrices));
    work.row = vx_carve_row(carver, plan->small.width);
    work.blurred = vx_carve_row(carver, plan->small.width);
    work.detail = vx_carve(carver, sizeof(float) * work.pitch * plan->small.height);
    work.small = vx_carve(carver, sizeof(float) * work.pitch * plan->small.height);
    return work;
}

size_t vx_speed_fit_scratch_size(const SpeedPlan *plan)
{
    Carver carver = {0};
    carve_buffers(&carver, plan);
    return carver.used;
}

static void remove_local_mean(const SpeedPlan *plan, const float *small, const FitBuffers *work)
{
    const Gaussian *filter = &plan->local_mean;
    const int width = plan->small.width, height = plan->small.height;
    /* Stale padding could be subnormal, which is slow. */
    memset(work->small, 0, sizeof(float) * work->pitch * height);
    memset(work->detail, 0, sizeof(float) * work->pitch * height);
    for (int y = 0; y < height; y++)
        memcpy(work->small + y * work->pitch, small + y * plan->small_pitch, sizeof(float) * width);

    for (int y = 0; y < plan->blocks.height * SPEED_BLOCK; y++) {
        const float *rows[VX_MAX_TAPS];
        for (int k = 0; k < filter->count; k++)
            rows[k] = work->small + vx_mirror(y + k - filter->count / 2, height) * work->pitch;
        plan->rows->combine(rows, filter->taps, filter->count, width, work->row);
        vx_filter_row(plan->rows, work->row, width, filter->taps, filter->count, work->blurred);
        for (int x = 0; x < width; x++)
            work->detail[y * work->pitch + x] = small[y * plan->small_pitch + x] - work->blurred[x];
    }
}

/* Each mean is one running sum. Eight are kept for each row of shifts, to fill whole vectors. */
static void find_means(SpeedViews *views)
{
    typedef float Shifts __attribute__((vector_size(16), aligned(4), may_alias));
    Shifts sums[SPEED_BLOCK][2] = {0};
    for (int y = 0; y < views->size.height; y++) {
        for (int x = 0; x < views->size.width; x++) {
            VX_UNROLL
            for (int dy = 0; dy < SPEED_BLOCK; dy++) {
                const Shifts *row = (const Shifts *)(views->samples + (y + dy) * views->pitch + x);
                sums[dy][0] += row[0];
                sums[dy][1] += row[1];
            }
        }
    }
    const float count = (float)(views->size.width * views->size.height);
    for (int i = 0; i < N; i++)
        views->mean[i] = sums[i / SPEED_BLOCK][i % SPEED_BLOCK / 4][i % SPEED_BLOCK % 4] / count;
}

static void find_covariance(const SpeedPlan *plan, const FitBuffers *work)
{
    Matrices *m = work->matrices;
    const Extent size = {(plan->blocks.width - 1) * SPEED_BLOCK + 1,
                         (plan->blocks.height - 1) * SPEED_BLOCK + 1};
    SpeedViews views = {work->detail, work->pitch, size, {0}};
    find_means(&views);
    memset(m, 0, sizeof *m);
    plan->form->add_products(&views, &m->moments);
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            const double mean_product = m->moments.products[i][j] / (size.width * size.height);
            m->covariance[i][j] = m->covariance[j][i] = (float)mean_product;
        }
    }
}

static float norm(const float *vector)
{
    float squares = 0;
    for (int i = 0; i < N; i++)
        squares += vector[i] * vector[i];
    return sqrtf(squares);
}

/* Multiplies both joint matrices by step k's reflection, in full: a rank-one update would round
 * differently. Reversed columns put those that are no longer needed at the end. */
static void reflect(const RowOperations *operations, Matrices *m, int k)
{
    float u[N] = {0};
    const float *rows[N];
    for (int i = 0; i < N; i++) {
        rows[i] = m->joint[0][i];
        u[i] = i >= k ? rows[i][2 * N - 1 - k] : 0;
    }
    u[k] += norm(u);
    const float length = norm(u);
    for (int i = 0; i < N; i++)
        u[i] /= length;

    /* Above row k the reflection is the identity, unless the division failed. */
    const int first = length > 0 ? k : 0;
    for (int i = first; i < N; i++) {
        float reflection[N];
        for (int j = 0; j < N; j++)
            reflection[j] = -2 * u[i] * u[j];
        reflection[i] += 1;
        operations->combine(rows + first, reflection + first, N - first, 2 * N - 1 - k,
                            m->joint[1][i]);
    }
    memcpy(m->joint[0][first], m->joint[1][first], (N - first) * sizeof m->joint[0][0]);
}

/* False if the covariance is singular. */
static bool factorise(const RowOperations *operations, Matrices *m)
{
    const float *covariance[N];
    for (int i = 0; i < N; i++) {
        covariance[i] = m->covariance[i];
        m->joint[0][i][i] = 1;
        for (int j = 0; j < N; j++)
            m->joint[0][i][2 * N - 1 - j] = m->covariance[i][j];
    }
    for (int k = 0; k < N - 1; k++)
        reflect(operations, m, k);
    for (int i = 0; i < N; i++) {
        operations->combine(covariance, m->joint[0][i], N, N, m->upper[i]);
        if (fabsf(m->upper[i][i]) < SPEED_EPSILON)
            return false;
    }
    return true;
}

/* The variances of the blocks in the columns of m->blocks[0]. */
static void solve_blocks(const RowOperations *operations, Matrices *m, int count, float *variances)
{
    const float *samples[N], *solutions[N];
    for (int i = 0; i < N; i++)
        samples[i] = m->blocks[0][i], solutions[i] = m->blocks[1][i];
    for (int i = N - 1; i >= 0; i--) {
        float *solution = m->blocks[1][i], weights[N];
        operations->combine(samples, m->joint[0][i], N, count, solution);
        for (int j = i; j < N; j++)
            weights[j] = j == i ? 1 : -m->upper[i][j];
        operations->combine(solutions + i, weights + i, N - i, count, solution);
        const float pivot = m->upper[i][i];
        for (int b = 0; b < count; b++)
            solution[b] /= pivot;
    }
    memset(variances, 0, sizeof(float) * count);
    for (int i = 0; i < N; i++) {
        for (int b = 0; b < count; b++)
            variances[b] += solutions[i][b] * samples[i][b] / N;
    }
}

static void find_variances(const SpeedPlan *plan, const FitBuffers *work, float *variances)
{
    const int across = plan->blocks.width, total = across * plan->blocks.height;
    for (int start = 0; start < total; start += SPEED_BATCH) {
        const int count = VX_MIN(total - start, SPEED_BATCH);
        for (int b = 0; b < count; b++) {
            const int corner = (start + b) / across * work->pitch + (start + b) % across;
            const float *block = work->detail + corner * SPEED_BLOCK;
            VX_UNROLL
            for (int i = 0; i < N; i++)
                work->matrices->blocks[0][i][b] =
                    block[i / SPEED_BLOCK * work->pitch + i % SPEED_BLOCK];
        }
        solve_blocks(plan->rows, work->matrices, count, variances + start);
    }
}

bool vx_speed_fit(const SpeedPlan *plan, const float *small, void *scratch, SpeedFit *fit)
{
    const FitBuffers work = carve_buffers(&(Carver){scratch, 0}, plan);
    Matrices *m = work.matrices;
    remove_local_mean(plan, small, &work);
    find_covariance(plan, &work);
    memcpy(m->upper, m->covariance, sizeof m->upper);
    vx_speed_eigenvalues(m->upper, fit->eigenvalues);
    for (int i = 0; i < N; i++) {
        if (fit->eigenvalues[i] < SPEED_EPSILON)
            return false;
    }
    if (!factorise(plan->rows, m))
        return false;
    find_variances(plan, &work, fit->variances);
    return true;
}
