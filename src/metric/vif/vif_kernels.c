/*
 * VIF on a GPU. For each picture in turn a group copies its tile to local memory, filters down with
 * a thread for each column, then across with a thread for each run of pixels. That thread keeps
 * the reference's means and variances in registers while the distorted inputs pass.
 */
#include "metric/vif/gpu_sums.h"

/* Drivers compile OpenCL on the user's machine, for cards with fewer registers. Two threads for
 * each column halve both the code and the registers. */
#ifdef VX_OPENCL
enum { COLUMN_THREADS = 2 };
#else
enum { COLUMN_THREADS = 1 };
#endif

enum {
    ROWS = VIF_TILE_HEIGHT,
    COLUMNS = VIF_THREADS,
    THREADS = COLUMNS * COLUMN_THREADS,
    OWN_ROWS = ROWS / COLUMN_THREADS,
    RUN = VIF_TILE_WIDTH * ROWS / THREADS,
    MOST_ROWS = OWN_ROWS + 2 * VIF_MARGIN,
    PITCH = COLUMNS + 2, /* puts the same column of different rows in different banks */
    HALF = 0x8000,
};

enum { MEAN, SQUARE, CROSS, LINES };

typedef struct Lines {
    GPU_ALIGNED uint32_t down[LINES][ROWS][PITCH];
    GPU_ALIGNED uint16_t smaller[ROWS / 2][COLUMNS];
} Lines;

/* The samples are those of the reference and of one distorted input. */
#define TILE_TYPE(Name, Sample, scale)                                                             \
    typedef struct Name {                                                                          \
        Lines lines;                                                                               \
        GPU_ALIGNED Sample samples[2 * (ROWS + 2 * VIF_RADIUS(scale)) * COLUMNS];                  \
    } Name;

typedef struct Kind {
    int scale;
    int radius;
    bool deep;
} Kind;

/* Modulo 2^32, around centre[0]. */
VX_INLINE uint32_t filter(const uint32_t *centre, int scale, uint32_t start)
{
    uint32_t sum = start + VIF_TAP(scale, 0) * centre[0];
    GPU_UNROLL
    for (int k = 1; k <= VIF_RADIUS(scale); k++)
        sum += VIF_TAP(scale, k) * (centre[-k] + centre[k]);
    return sum;
}

/* The rounded filter of 32-bit values: their high halves give what the wrapped sum has lost. */
VX_INLINE void filter_wide(uint32_t *results, const uint32_t *values, int count, Kind kind)
{
    uint32_t high[MOST_ROWS];
    GPU_UNROLL
    for (int i = 0; i < count + 2 * kind.radius; i++)
        high[i] = values[i] >> 16;
    GPU_UNROLL
    for (int i = 0; i < count; i++) {
        const uint32_t upper = filter(high + i + kind.radius, kind.scale, 0);
        const uint32_t wrapped = filter(values + i + kind.radius, kind.scale, HALF);
        results[i] = upper + ((wrapped - (upper << 16)) >> 16);
    }
}

/* The rounded filter of samples, left-justified. */
VX_INLINE uint32_t filter_samples(const uint32_t *centre, int scale, bool deep)
{
    return deep ? filter(centre, scale, HALF) >> 16 : filter(centre, scale, 128) >> 8;
}

VX_INLINE void copy_tile(GpuThread t, const VifArguments *args, int picture, uint8_t *tile,
                         Kind kind)
{
    enum { CHUNK = 8, CHUNKS = COLUMNS / CHUNK, ROWS_AT_ONCE = THREADS / CHUNKS };
    const int column = t.index % CHUNKS * CHUNK;
    const int x =
        VX_CLAMP(t.group_x * VIF_TILE_WIDTH - VIF_MARGIN + column, 0, (args->width - 1) & -CHUNK);
    GPU_UNROLL
    for (int first = 0; first < ROWS + 2 * kind.radius; first += ROWS_AT_ONCE) {
        const int row = first + t.index / CHUNKS;
        if (row >= ROWS + 2 * kind.radius)
            break;
        const int y = VX_MAX(vx_mirror(t.group_y * ROWS - kind.radius + row, args->height), 0);
        const uint8_t *from = vif_picture(args, picture) + y * args->stride;
        if (!kind.deep) {
            gpu_store64(tile + row * COLUMNS + column, gpu_load64(from + x));
            continue;
        }
        GpuWords4 samples = gpu_load128(from + 2 * x);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            samples.word[i] <<= kind.scale == 0 ? args->shift : 0;
        gpu_store128(tile + 2 * (row * COLUMNS + column), samples);
    }
}

VX_INLINE void products_down(uint32_t (*line)[PITCH], int at, const uint32_t *products, Kind kind)
{
    uint32_t results[OWN_ROWS];
    if (kind.deep)
        filter_wide(results, products, OWN_ROWS, kind);
    GPU_UNROLL
    for (int y = 0; y < OWN_ROWS; y++)
        line[y][at] = kind.deep ? results[y] : filter(products + y + kind.radius, kind.scale, 0);
}

/* `tile` is `reference` itself for the reference, which has no CROSS line. */
VX_INLINE void filter_down(GpuThread t, const VifArguments *args, Lines *lines, const uint8_t *tile,
                           const uint8_t *reference, Kind kind)
{
    const int at = COLUMN_THREADS > 1 ? t.index % COLUMNS : t.index;
    const int top = COLUMN_THREADS > 1 ? t.index / COLUMNS * OWN_ROWS : 0;
    const int left = t.group_x * VIF_TILE_WIDTH - VIF_MARGIN;
    if (left + at < -kind.radius || left + at >= args->width + kind.radius)
        return;
    const int column = vx_mirror(left + at, args->width) - left;
    uint32_t samples[MOST_ROWS];
    GPU_UNROLL
    for (int y = 0; y < OWN_ROWS + 2 * kind.radius; y++)
        samples[y] = gpu_sample(tile, (top + y) * COLUMNS + column, kind.deep);
    GPU_UNROLL
    for (int y = 0; y < (kind.scale + 1 < VIF_SCALES ? OWN_ROWS / 2 : 0); y++)
        lines->smaller[top / 2 + y][at] =
            (uint16_t)filter_samples(samples + 2 * y + kind.radius, kind.scale + 1, kind.deep);
    if (!args->measured)
        return;

    GPU_UNROLL
    for (int y = 0; y < OWN_ROWS; y++)
        lines->down[MEAN][top + y][at] =
            filter_samples(samples + y + kind.radius, kind.scale, kind.deep);
    GPU_NO_UNROLL
    for (int line = SQUARE; line <= (tile == reference ? SQUARE : CROSS); line++) {
        const uint8_t *other = line == SQUARE ? tile : reference;
        uint32_t products[MOST_ROWS];
        GPU_UNROLL
        for (int y = 0; y < OWN_ROWS + 2 * kind.radius; y++)
            products[y] =
                gpu_opaque(samples[y] * gpu_sample(other, (top + y) * COLUMNS + column, kind.deep));
        products_down(lines->down[line] + top, at, products, kind);
    }
}

/* Four pixels of the next scale for each of VIF_THREADS threads. */
VX_INLINE void shrink_across(GpuThread t, const VifArguments *args, const Lines *lines, int picture,
                             int scale)
{
    enum { ROW_THREADS = VIF_THREADS / (ROWS / 2), WORDS = 12 };
    const int row = t.index / ROW_THREADS, column = t.index % ROW_THREADS * 4;
    const int x = t.group_x * (VIF_TILE_WIDTH / 2) + column, y = t.group_y * (ROWS / 2) + row;
    if (COLUMN_THREADS > 1 && t.index >= VIF_THREADS)
        return;
    if (column >= VIF_TILE_WIDTH / 2 || x >= args->width / 2 || y >= args->height / 2)
        return;
    uint32_t values[2 * WORDS];
    GPU_UNROLL
    for (int i = 2; i < WORDS - 2; i += 2) {
        const GpuWords2 words = gpu_load64(&lines->smaller[row][2 * (column + i)]);
        GPU_UNROLL
        for (int k = 0; k < 4; k++)
            values[2 * i + k] = words.word[k / 2] >> 16 * (k % 2) & 0xFFFF;
    }
    GpuWords2 pixels;
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        const uint32_t *centre = values + VIF_MARGIN + 4 * i;
        pixels.word[i] =
            gpu_permute(filter(centre, scale, HALF), filter(centre + 2, scale, HALF), 0x7632);
    }
    gpu_store64(args->smaller + picture * args->smaller_step + (size_t)y * args->smaller_stride +
                    2 * x,
                pixels);
}

/* A thread's run of a line, and its surroundings. Returns where the filter's reach begins. */
VX_INLINE const uint32_t *load_run(GpuThread t, uint32_t *values, const Lines *lines, int line,
                                   Kind kind)
{
    const bool in_pairs = RUN % 2 == 0;
    const int reach = in_pairs ? VX_ROUND_UP(kind.radius, 2) : kind.radius;
    const uint32_t *from =
        &lines->down[line][t.index % ROWS][VIF_MARGIN + t.index / ROWS * RUN - reach];
    GPU_UNROLL
    for (int i = 0; i < (in_pairs ? 0 : RUN + 2 * reach); i++)
        values[i] = from[i];
    GPU_UNROLL
    for (int i = 0; i < (in_pairs ? RUN + 2 * reach : 0); i += 2) {
        const GpuWords2 words = gpu_load64(from + i);
        values[i] = words.word[0];
        values[i + 1] = words.word[1];
    }
    return values + reach - kind.radius;
}

VX_INLINE void means_across(GpuThread t, uint32_t *means, const Lines *lines, Kind kind)
{
    uint32_t values[MOST_ROWS];
    const uint32_t *run = load_run(t, values, lines, MEAN, kind);
    GPU_UNROLL
    for (int i = 0; i < RUN; i++)
        means[i] = filter(run + i + kind.radius, kind.scale, 0);
}

VX_INLINE void covariances_across(GpuThread t, uint32_t *covariances, const Lines *lines, int line,
                                  const uint32_t *mean_p, const uint32_t *mean_q, Kind kind)
{
    uint32_t values[MOST_ROWS];
    filter_wide(covariances, load_run(t, values, lines, line, kind), RUN, kind);
    GPU_UNROLL
    for (int i = 0; i < RUN; i++)
        covariances[i] = vif_covariance(covariances[i], mean_p[i], mean_q[i]);
}

VX_INLINE void measure_tile(GpuThread t, const VifArguments *args, Lines *lines, void *samples,
                            int scale, bool deep)
{
    const Kind kind = {scale, VIF_RADIUS(scale), deep};
    const int x = t.group_x * VIF_TILE_WIDTH + t.index / ROWS * RUN;
    const int inside = t.group_y * ROWS + t.index % ROWS < args->height ? args->width - x : 0;
    uint32_t reference_means[RUN] = {0}, marks[RUN] = {0};
    bool textured = false;

    GPU_NO_UNROLL
    for (int picture = 0; picture <= args->inputs; picture++) {
        /* Addresses kept across this loop would not fit the registers at the widest filter. */
        if (scale == 0)
            t.index = (int)gpu_opaque((uint32_t)t.index);
        uint8_t *tile =
            (uint8_t *)samples + (picture ? (ROWS + 2 * kind.radius) * COLUMNS << deep : 0);
        copy_tile(t, args, picture, tile, kind);
        gpu_barrier(t);
        filter_down(t, args, lines, tile, (const uint8_t *)samples, kind);
        gpu_barrier(t);
        if (scale + 1 < VIF_SCALES)
            shrink_across(t, args, lines, picture, scale + 1);
        if (!args->measured || !gpu_wave_ballot(t, inside > 0))
            continue;

        uint32_t means[RUN], variances[RUN];
        means_across(t, means, lines, kind);
        covariances_across(t, variances, lines, SQUARE, means, means, kind);
        VifTotals totals = {0, 0, 0, 0};
        if (picture == 0) {
            GPU_UNROLL
            for (int i = 0; i < RUN; i++) {
                reference_means[i] = means[i];
                marks[i] = vif_mark(variances[i], i < inside);
            }
            textured = vif_add_reference(t, &totals, marks, RUN);
        } else {
            vif_add_flat(&totals, marks, variances, RUN);
        }
        if (picture > 0 && textured) {
            uint32_t covariances[RUN];
            covariances_across(t, covariances, lines, CROSS, reference_means, means, kind);
            vif_add_textured(t, args, &totals, marks, variances, covariances, RUN);
        }
        vif_publish(t, args, totals, picture);
    }
}

#define VIF_KERNEL(name, Sample, scale)                                                            \
    TILE_TYPE(name##_tile, Sample, scale)                                                          \
    GPU_KERNEL_RESIDENT(name, VifArguments, name##_tile, THREADS, 4 / COLUMN_THREADS)              \
    {                                                                                              \
        measure_tile(t, args, &local->lines, local->samples, scale, sizeof(Sample) > 1);           \
    }

VIF_KERNEL(vif_0_bytes, uint8_t, 0)
VIF_KERNEL(vif_0, uint16_t, 0)
VIF_KERNEL(vif_1, uint16_t, 1)
VIF_KERNEL(vif_2, uint16_t, 2)
VIF_KERNEL(vif_3, uint16_t, 3)
