#include "metric/float_adm/float_adm_gpu.h"

enum { TAPS = 4 };

/* The vertical filters of the four columns under position (x, y) of the bands. */
VX_INLINE void filter_down(const GpuImages *images, int side, int x, int y, float *low, float *high)
{
    int columns[TAPS];
    int rows[TAPS];
    float values[TAPS * TAPS];
    GPU_UNROLL
    for (int i = 0; i < TAPS; i++) {
        columns[i] = vx_mirror_unevenly(2 * x - 1 + i, images->width);
        rows[i] = vx_mirror_unevenly(2 * y - 1 + i, images->height);
    }
    gpu_image_block(images, side, columns, TAPS, rows, TAPS, values);
    GPU_UNROLL
    for (int i = 0; i < TAPS; i++) {
        low[i] = float_adm_low(values + i * TAPS);
        high[i] = float_adm_high(values + i * TAPS);
    }
}

VX_INLINE float *detail_at(const FloatAdmDetails *details, int band, int x, int y)
{
    return details->values + ((size_t)band * details->height + y) * details->width + x;
}

GPU_KERNEL(float_adm_bands, FloatAdmBandArguments, GpuNoLocal, FLOAT_ADM_THREADS)
{
    const int x = args->columns.first + t.group_x * FLOAT_ADM_THREADS + t.index;
    const int top = args->rows.first + t.group_y * FLOAT_ADM_ROWS;
    if (x >= args->columns.end)
        return;
    for (int y = top; y < VX_MIN(top + FLOAT_ADM_ROWS, args->rows.end); y++) {
        float low[TAPS];
        float high[TAPS];
        filter_down(&args->from, t.group_z, x, y, low, high);
        if (args->to.width)
            gpu_image_put(&args->to, t.group_z, x, y, float_adm_low(low));
        if (t.group_z > 0)
            continue;
        float details[ADM_BANDS];
        float_adm_details(low, high, details);
        GPU_UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            *detail_at(&args->details, band, x, y) = details[band];
    }
}

/* What is pooled at a position: the two parts, then the reference. */
enum { SET_REFERENCE = PARTS, SETS, TERMS = SETS * ADM_BANDS };

typedef struct Position {
    float sizes[SETS][ADM_BANDS];
    float totals[PARTS];
} Position;

typedef struct PoolRow {
    float columns[PARTS][FLOAT_ADM_THREADS];
    float values[TERMS][FLOAT_ADM_CELL];
    float classes[TERMS][FLOAT_ADM_CLASSES];
} PoolRow;

VX_INLINE Position position_at(const FloatAdmPoolArguments *args, int input, int x, int y)
{
    const float *weight = args->variant.weight[args->level];
    const int row = vx_mirror_unevenly(y, args->rows.length);
    float reference[ADM_BANDS];
    GPU_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        reference[band] = *detail_at(&args->details, band, x, row);
    float low[TAPS];
    float high[TAPS];
    float distorted[ADM_BANDS];
    filter_down(&args->from, 1 + input, x, row, low, high);
    float_adm_details(low, high, distorted);
    Position position;
    float_adm_split(reference, distorted, weight, args->variant.gain, position.sizes,
                    position.totals);
    GPU_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        position.sizes[SET_REFERENCE][band] = real_abs(reference[band] * weight[band]);
    return position;
}

VX_INLINE void add_deposit(const FloatAdmPoolArguments *args, int input, int term, Deposit deposit)
{
    const int set = term / ADM_BANDS;
    if (!deposit.amount)
        return;
    const int pool = set == SET_REFERENCE ? POOL_REFERENCE : float_adm_pool(input, set);
    const int word = float_adm_word(&args->variant, pool, args->level, term % ADM_BANDS);
    gpu_atomic_add64(args->sums + word + deposit.bin, deposit.amount);
}

/* Adds the first `count` values of each term to the sums. Only input 0 pools the reference. */
VX_INLINE void pool_values(GpuThread t, const FloatAdmPoolArguments *args, PoolRow *local,
                           int count)
{
    const int bins = args->variant.bins;
    const int terms = (t.group_z == 0 ? SETS : SET_REFERENCE) * ADM_BANDS;
    if (args->variant.norm != 3) {
        for (int term = 0; term < terms && t.index < count; term++) {
            float exponent;
            const float power =
                float_adm_power(local->values[term][t.index], args->variant.norm, &exponent);
            add_deposit(args, t.group_z, term, float_adm_deposit(power, (int)exponent, bins));
        }
        return;
    }
    if (t.index < terms * FLOAT_ADM_CLASSES) {
        const int term = t.index / FLOAT_ADM_CLASSES;
        float sum = 0;
        for (int x = t.index % FLOAT_ADM_CLASSES; x < count; x += FLOAT_ADM_CLASSES)
            sum = float_adm_add_cube(sum, local->values[term][x]);
        local->classes[term][t.index % FLOAT_ADM_CLASSES] = sum;
    }
    gpu_barrier(t);
    if (t.index < terms)
        add_deposit(args, t.group_z, t.index,
                    float_adm_cell_deposit(local->classes[t.index], bins));
}

/* Thread 1 + i has column i of the cell. */
VX_INLINE void store_visible(GpuThread t, const Position *at, bool masked, PoolRow *local)
{
    GPU_UNROLL
    for (int set = 0; set < SETS; set++) {
        float threshold = 0;
        if (set < PARTS && masked) {
            const float *columns = local->columns[!set] + t.index;
            threshold = float_adm_threshold(columns[-1], columns[0], columns[1], at->totals[!set]);
        }
        GPU_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            local->values[set * ADM_BANDS + band][t.index - 1] =
                float_adm_visible(at->sizes[set][band], threshold);
        }
    }
}

GPU_KERNEL(float_adm_pool, FloatAdmPoolArguments, PoolRow, FLOAT_ADM_THREADS)
{
    const int left = args->columns.pooled.first + t.group_x * FLOAT_ADM_CELL;
    const int count = VX_MIN(FLOAT_ADM_CELL, args->columns.pooled.end - left);
    const int top = args->rows.pooled.first + t.group_y * FLOAT_ADM_ROWS;
    const int end = VX_MIN(top + FLOAT_ADM_ROWS, args->rows.pooled.end);
    const int x = vx_mirror_unevenly(left - 1 + t.index, args->columns.length);
    Position above = {{{0}}, {0}};
    Position middle = above;
    Position below = above;
    GPU_NO_UNROLL
    for (int y = top - 2; y < end; y++) {
        above = middle;
        middle = below;
        if (t.index < count + 2)
            below = position_at(args, t.group_z, x, y + 1);
        if (y < top)
            continue;
        GPU_UNROLL
        for (int part = 0; part < PARTS; part++) {
            local->columns[part][t.index] =
                float_adm_column(above.totals[part], middle.totals[part], below.totals[part]);
        }
        gpu_barrier(t);
        if (t.index >= 1 && t.index <= count)
            store_visible(t, &middle, args->variant.masked, local);
        gpu_barrier(t);
        pool_values(t, args, local, count);
    }
}
