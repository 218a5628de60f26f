/*
 * VIF's first scale on a GPU's integer matrix units. Filtering 32 samples to 16 is a product with a
 * banded matrix, and it is exact when coefficients and data are split into bytes. The results of
 * the vertical product land in the lanes that the horizontal one needs them in, so a wave walks
 * along its rows with no barrier: first over the reference, then over each distorted input.
 */
#include "metric/vif/gpu_sums.h"

#ifdef GPU_HAS_MATRICES

enum { PIXELS = VIF_BLOCK * VIF_BLOCK / GPU_MATRIX_LANES, LANE_ROWS = 8 };

/* What each thread keeps of the reference. */
typedef struct Memory {
    GpuWords4 means[VIF_STEPS][2][VIF_THREADS];
    GpuWords4 marks[VIF_STEPS][2][VIF_THREADS];
} Memory;

/* A lane's eight of the 32 values along a filter: word[i] holds byte i of four of them. */
typedef struct Bytes {
    uint32_t word[4];
} Bytes;

typedef struct Window {
    Bytes half[2];
} Window;

/* The vertical results of two blocks, for the upper and the lower eight rows. */
typedef struct Lines {
    Window mean[2];
    Window square[2];
    Window cross[2];
    Window smaller;
} Lines;

/* Two neighbouring samples of each of a lane's rows. */
typedef struct Samples {
    uint32_t pair[LANE_ROWS];
} Samples;

typedef struct Walk {
    VifBands bands;
    uint32_t row_offsets[LANE_ROWS];
    int x, y;            /* of the wave's first pixel */
    int steps;           /* that reach into the picture */
    int eighth, quarter; /* the lane is 4 * eighth + quarter */
} Walk;

VX_INLINE Bytes split_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t low_ab = gpu_permute(a, b, 0x5140), low_cd = gpu_permute(c, d, 0x5140);
    const uint32_t high_ab = gpu_permute(a, b, 0x7362), high_cd = gpu_permute(c, d, 0x7362);
    const Bytes bytes = {{gpu_permute(low_ab, low_cd, 0x5410), gpu_permute(low_ab, low_cd, 0x7632),
                          gpu_permute(high_ab, high_cd, 0x5410),
                          gpu_permute(high_ab, high_cd, 0x7632)}};
    return bytes;
}

VX_INLINE Window window_of(const uint32_t *v)
{
    const Window window = {
        {split_bytes(v[0], v[1], v[2], v[3]), split_bytes(v[4], v[5], v[6], v[7])}};
    return window;
}

VX_INLINE GpuWords4 add_product(GpuThread t, GpuWords4 sums, GpuWords4 band, Window window,
                                int byte)
{
    const GpuWords2 data = {{window.half[0].word[byte], window.half[1].word[byte]}};
    return gpu_matrix_add(t, sums, band, data);
}

VX_INLINE GpuWords4 rounding(int dropped)
{
    const uint32_t half = (1u << 8 * dropped) >> 1;
    const GpuWords4 sums = {{half, half, half, half}};
    return sums;
}

/* Brings in the sum of the terms of weight 256^place. The lowest `dropped` places are shifted out.
 */
VX_INLINE uint32_t add_place(uint32_t total, uint32_t sum, int place, int dropped)
{
    return place <= dropped ? (total >> 8) + sum : total + (sum << 8 * (place - dropped));
}

/* The filter of values that are bytes `first` to `first` + `size`, rounded by `dropped` bytes. */
VX_INLINE GpuWords4 filter(GpuThread t, const VifBands *bands, Window window, int first, int size,
                           int dropped)
{
    GpuWords4 totals = add_product(t, rounding(dropped), bands->low, window, first);
    GPU_UNROLL
    for (int place = 1; place <= size; place++) {
        GpuWords4 sums = add_product(t, rounding(0), bands->high, window, first + place - 1);
        if (place < size)
            sums = add_product(t, sums, bands->low, window, first + place);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            totals.word[i] = add_place(totals.word[i], sums.word[i], place, dropped);
    }
    return totals;
}

/* Likewise the next scale's filter at every other place, rounded to 16 bits. */
VX_INLINE GpuWords2 shrink(GpuThread t, const VifBands *bands, Window window, int first, int size)
{
    const GpuWords4 low = add_product(t, rounding(0), bands->smaller, window, first);
    const GpuWords4 high =
        size > 1 ? add_product(t, rounding(0), bands->smaller, window, first + 1) : rounding(0);
    GpuWords2 totals;
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        const uint32_t middle =
            ((low.word[i] + rounding(size).word[0]) >> 8) + low.word[2 + i] + high.word[i];
        totals.word[i] = size > 1 ? (middle >> 8) + high.word[2 + i] : middle;
    }
    return totals;
}

/* Moves a window on by one block, given the results for its even and its odd columns. */
VX_INLINE void slide(Window *window, const uint32_t *even, const uint32_t *odd)
{
    window->half[0] = window->half[1];
    window->half[1] = split_bytes(even[0], odd[0], even[1], odd[1]);
}

VX_INLINE void slide_both(Window *windows, const GpuWords4 *columns)
{
    slide(&windows[0], columns[0].word, columns[1].word);
    slide(&windows[1], columns[0].word + 2, columns[1].word + 2);
}

VX_INLINE Samples load_samples(const VifArguments *args, const Walk *walk, int picture, int step,
                               bool deep)
{
    const uint8_t *plane = vif_picture(args, picture);
    const int left = walk->x - VIF_MARGIN + step * VIF_BLOCK, x = left + 2 * walk->eighth;
    Samples samples;
    if (left >= 0 && left + VIF_BLOCK <= args->width) {
        const uint8_t *column = plane + (x << deep);
        GPU_UNROLL
        for (int i = 0; i < LANE_ROWS; i++) {
            const uint8_t *from = column + walk->row_offsets[i];
            samples.pair[i] = deep ? gpu_load32(from) : (uint32_t)gpu_sample(from, 0, true);
        }
    } else {
        const int even = VX_MAX(vx_mirror(x, args->width), 0),
                  odd = VX_MAX(vx_mirror(x + 1, args->width), 0);
        GPU_UNROLL
        for (int i = 0; i < LANE_ROWS; i++) {
            const uint8_t *row = plane + walk->row_offsets[i];
            samples.pair[i] = (uint32_t)gpu_sample(row, even, deep) |
                              (uint32_t)gpu_sample(row, odd, deep) << (8 << deep);
        }
    }
    GPU_UNROLL
    for (int i = 0; i < LANE_ROWS; i++)
        samples.pair[i] *= deep ? 1u << args->shift : 1;
    return samples;
}

VX_INLINE void means_down(GpuThread t, const Walk *walk, Lines *lines, const Samples *samples,
                          int size)
{
    const Window window = window_of(samples->pair);
    const GpuWords4 means[2] = {filter(t, &walk->bands, window, 0, size, size),
                                filter(t, &walk->bands, window, size, size, size)};
    slide_both(lines->mean, means);
    const GpuWords2 even = shrink(t, &walk->bands, window, 0, size);
    const GpuWords2 odd = shrink(t, &walk->bands, window, size, size);
    slide(&lines->smaller, even.word, odd.word);
}

VX_INLINE void products_down(GpuThread t, const Walk *walk, Window *line, const Samples *p,
                             const Samples *q, bool deep)
{
    GpuWords4 columns[2];
    GPU_UNROLL
    for (int odd = 0; odd < 2; odd++) {
        uint32_t products[LANE_ROWS];
        GPU_UNROLL
        for (int i = 0; i < LANE_ROWS; i++) {
            products[i] =
                deep ? (p->pair[i] >> 16 * odd & 0xFFFF) * (q->pair[i] >> 16 * odd & 0xFFFF)
                     : gpu_dot4_uu(p->pair[i] & 0xFFu << 8 * odd, q->pair[i], 0);
        }
        columns[odd] = filter(t, &walk->bands, window_of(products), 0, deep ? 4 : 2, deep ? 2 : 0);
    }
    slide_both(line, columns);
}

VX_INLINE void store_smaller(GpuThread t, const VifArguments *args, const Walk *walk,
                             const Lines *lines, int picture, int block)
{
    const GpuWords2 pixels = shrink(t, &walk->bands, lines->smaller, 0, 2);
    const int x = (walk->x + block * VIF_BLOCK) / 2 + walk->eighth;
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        const int y = walk->y / 2 + 2 * walk->quarter + i;
        uint8_t *row = args->smaller + picture * args->smaller_step + y * args->smaller_stride;
        if (x < args->width / 2 && y < args->height / 2)
            ((uint16_t *)row)[x] = (uint16_t)pixels.word[i];
    }
}

VX_INLINE void filter_across(GpuThread t, const Walk *walk, uint32_t *results, const Window *line,
                             int size)
{
    GPU_UNROLL
    for (int lower = 0; lower < 2; lower++) {
        const GpuWords4 sums = filter(t, &walk->bands, line[lower], 0, size, size - 2);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            results[4 * lower + i] = sums.word[i];
    }
}

VX_INLINE void covariances_across(GpuThread t, const Walk *walk, uint32_t *covariances,
                                  const Window *line, const uint32_t *mean_p,
                                  const uint32_t *mean_q)
{
    filter_across(t, walk, covariances, line, 4);
    GPU_UNROLL
    for (int i = 0; i < PIXELS; i++)
        covariances[i] = vif_covariance(covariances[i], mean_p[i], mean_q[i]);
}

VX_INLINE void remember(GpuThread t, GpuWords4 (*memory)[VIF_THREADS], const uint32_t *values)
{
    GPU_UNROLL
    for (int i = 0; i < PIXELS; i += 4) {
        const GpuWords4 words = {{values[i], values[i + 1], values[i + 2], values[i + 3]}};
        memory[i / 4][t.index] = words;
    }
}

VX_INLINE void recall(GpuThread t, GpuWords4 (*memory)[VIF_THREADS], uint32_t *values)
{
    const GpuWords4 words[2] = {memory[0][t.index], memory[1][t.index]};
    GPU_UNROLL
    for (int i = 0; i < PIXELS; i++)
        values[i] = words[i / 4].word[i % 4];
}

VX_INLINE void mark_block(const VifArguments *args, const Walk *walk, uint32_t *variances,
                          int block)
{
    const int columns = args->width - (walk->x + block * VIF_BLOCK + walk->eighth);
    const int rows = args->height - (walk->y + 2 * walk->quarter);
    GPU_UNROLL
    for (int i = 0; i < PIXELS; i++)
        variances[i] = vif_mark(variances[i], i / 2 % 2 * 8 < columns && i / 4 * 8 + i % 2 < rows);
}

/* Walks over one picture. Bit b of `textured` says whether the reference's block b is. */
VX_INLINE void walk_picture(GpuThread t, const VifArguments *args, Memory *memory, const Walk *walk,
                            uint32_t *textured, int picture, bool distorted, bool deep)
{
    Lines lines;
    __builtin_memset(&lines, 0, sizeof lines);
    VifTotals totals = {0, 0, 0, 0};
    GPU_NO_UNROLL
    for (int step = 0; step <= walk->steps; step++) {
        const int block = step - 1;
        const Samples samples = load_samples(args, walk, picture, step, deep);
        const Samples reference = distorted ? load_samples(args, walk, 0, step, deep) : samples;
        means_down(t, walk, &lines, &samples, deep ? 2 : 1);
        if (block >= 0)
            store_smaller(t, args, walk, &lines, picture, block);
        if (!args->measured)
            continue;
        products_down(t, walk, lines.square, &samples, &samples, deep);
        if (distorted && 2 * *textured >> step & 3)
            products_down(t, walk, lines.cross, &samples, &reference, deep);
        if (block < 0)
            continue;

        uint32_t means[PIXELS], variances[PIXELS], marks[PIXELS];
        filter_across(t, walk, means, lines.mean, 2);
        covariances_across(t, walk, variances, lines.square, means, means);
        if (!distorted) {
            mark_block(args, walk, variances, block);
            remember(t, memory->means[block], means);
            remember(t, memory->marks[block], variances);
            *textured |= (uint32_t)vif_add_reference(t, &totals, variances, PIXELS) << block;
            continue;
        }
        recall(t, memory->marks[block], marks);
        vif_add_flat(&totals, marks, variances, PIXELS);
        if (*textured >> block & 1) {
            uint32_t reference_means[PIXELS], covariances[PIXELS];
            recall(t, memory->means[block], reference_means);
            covariances_across(t, walk, covariances, lines.cross, reference_means, means);
            vif_add_textured(t, args, &totals, marks, variances, covariances, PIXELS);
        }
    }
    vif_publish(t, args, totals, picture);
}

VX_INLINE void measure_rows(GpuThread t, const VifArguments *args, Memory *memory, bool deep)
{
    Walk walk;
    walk.x = t.group_x * VIF_MATRIX_WIDTH;
    walk.y = t.group_y * VIF_MATRIX_HEIGHT + t.index / GPU_MATRIX_LANES * VIF_BLOCK;
    if (walk.y >= args->height)
        return;
    walk.steps = VX_MIN(VX_CEIL_DIV(args->width - walk.x, VIF_BLOCK), (int)VIF_STEPS);
    walk.eighth = t.lane / 4;
    walk.quarter = t.lane % 4;
    walk.bands = args->bands[t.lane];
    GPU_UNROLL
    for (int i = 0; i < LANE_ROWS; i++) {
        const int y = walk.y - VIF_MARGIN + i / 4 * VIF_BLOCK + 4 * walk.quarter + i % 4;
        walk.row_offsets[i] = (uint32_t)(VX_MAX(vx_mirror(y, args->height), 0) * args->stride);
    }
    uint32_t textured = 0;
    walk_picture(t, args, memory, &walk, &textured, 0, false, deep);
    GPU_NO_UNROLL
    for (int input = 0; input < args->inputs; input++)
        walk_picture(t, args, memory, &walk, &textured, 1 + input, true, deep);
}

GPU_KERNEL_RESIDENT(vif_matrix_bytes, VifArguments, Memory, VIF_THREADS, 4)
{
    measure_rows(t, args, local, false);
}

GPU_KERNEL_RESIDENT(vif_matrix, VifArguments, Memory, VIF_THREADS, 4)
{
    measure_rows(t, args, local, true);
}

#endif
