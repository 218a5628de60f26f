/*
 * A block is seldom a whole number of vectors wide, but always an even number of samples. So each
 * pair of columns has a 32-bit sum, and the blocks get theirs at the end of a row of blocks.
 *
 * Samples are in 16-bit lanes. Above 10 bits the filters would overflow; since they are linear, the
 * low and the high bytes go through them apart.
 */
#include "metric/xpsnr/xpsnr.h"
#include "simd/simd.h"

typedef enum Storage { BYTES, WORDS, SPLIT_WORDS } Storage;

/* Constants that specialise a loop. */
typedef struct Shape {
    int kind;
    int cell;
    int order;
    Storage storage;
} Shape;

enum { RUN_ROWS = 8 };

VX_INLINE int halves(Shape shape)
{
    return shape.storage == SPLIT_WORDS ? 2 : 1;
}

VX_INLINE vi16 load(Shape shape, Plane plane, int x, int y, int half)
{
    if (shape.storage == BYTES)
        return (vi16)v_load_u8_as_16(vx_row(plane, y) + x);
    const vu16 words = v_load_u16(vx_row(plane, y) + 2 * (ptrdiff_t)x);
    return (vi16)(shape.storage == WORDS ? words : half ? words >> 8 : words & 255);
}

/* Runs go down, which the processor's own prefetcher does not follow. */
VX_INLINE void prefetch_next_run(Shape shape, Plane plane, int x, int y)
{
    v_prefetch(vx_row(plane, y + RUN_ROWS) + (x << (shape.storage != BYTES)), 1);
}

/* Of each pair of lanes: first * the first + second * the second, with the halves joined. */
VX_INLINE vi32 weigh_pairs(Shape shape, const vi16 *value, int first, int second)
{
    const vi32 low = v_dot2(value[0], v_set_pair(first, second));
    return halves(shape) == 1 ? low
                              : v_dot2_add(low, value[1], v_set_pair(256 * first, 256 * second));
}

/* A pair of lanes is two cells, or the two columns of one. */
VX_INLINE vi32 add_magnitudes(Shape shape, vi32 sum, const vi16 *value)
{
    if (shape.cell == 2)
        return sum + v_abs_i32(weigh_pairs(shape, value, 1, 1));
    if (halves(shape) == 1)
        return v_dot2_add(sum, v_abs_i16(value[0]), v_set_pair(1, 1));
    return sum + v_abs_i32(weigh_pairs(shape, value, 1, 0)) +
           v_abs_i32(weigh_pairs(shape, value, 0, 1));
}

/* What a row of cells adds to the filter of the cells below it, of its own, and of those above. */
typedef struct Shares {
    vi16 below, own, above;
} Shares;

/* The 3 x 3 pattern is 16 times the centre, less 1 2 1 along both axes. */
VX_INLINE Shares shares_of_pixels(Shape shape, Plane plane, int x, int y, int half)
{
    const vi16 twice = load(shape, plane, x, y, half) << 1;
    const vi16 smooth =
        load(shape, plane, x - 1, y, half) + load(shape, plane, x + 1, y, half) + twice;
    return (Shares){smooth, (twice << 3) - smooth - smooth, smooth};
}

VX_INLINE Shares shares_of_squares(Shape shape, Plane plane, int x, int y, int half)
{
    vi16 four[2], six[2], own = {0};
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        const vi16 left = load(shape, plane, x - 2, y + i, half);
        const vi16 centre = load(shape, plane, x, y + i, half);
        const vi16 right = load(shape, plane, x + 2, y + i, half);
        four[i] = centre + v_blend_odd_16(right, left);    /* 0 1 1 1 1 0 */
        six[i] = four[i] + centre + centre + left + right; /* 1 2 3 3 2 1 */
        own += (centre << 4) - six[i] - four[i];           /* -1 -3 12 12 -3 -1 */
    }
    return (Shares){four[0] + six[1], own, six[0] + four[1]};
}

VX_INLINE Shares shares_at(Shape shape, Plane plane, int x, int y, int half)
{
    return shape.cell == 1 ? shares_of_pixels(shape, plane, x, y, half)
                           : shares_of_squares(shape, plane, x, y, half);
}

VX_INLINE void run_detail(Shape shape, const Plane *planes, int x, int top, int end, vi32 *sums)
{
    vi16 begun[2], from_above[2];
    VX_UNROLL
    for (int half = 0; half < halves(shape); half++) {
        const Shares first = shares_at(shape, planes[0], x, top, half);
        begun[half] = first.own - shares_at(shape, planes[0], x, top - shape.cell, half).below;
        from_above[half] = first.below;
    }
    for (int y = top + shape.cell; y <= end; y += shape.cell) {
        vi16 filtered[2];
        VX_UNROLL
        for (int i = 0; i < shape.cell; i++)
            prefetch_next_run(shape, planes[0], x, y + i);
        VX_UNROLL
        for (int half = 0; half < halves(shape); half++) {
            const Shares next = shares_at(shape, planes[0], x, y, half);
            filtered[half] = begun[half] - next.above;
            begun[half] = next.own - from_above[half];
            from_above[half] = next.below;
        }
        sums[0] = add_magnitudes(shape, sums[0], filtered);
    }
}

VX_INLINE void run_change(Shape shape, const Plane *planes, int x, int top, int end, vi32 *sums)
{
    for (int y = top; y < end; y += shape.cell) {
        vi16 change[2] = {0};
        VX_UNROLL
        for (int age = 0; age <= shape.order; age++) {
            VX_UNROLL
            for (int half = 0; half < halves(shape); half++) {
                vi16 cells = {0};
                VX_UNROLL
                for (int i = 0; i < shape.cell; i++) {
                    cells += load(shape, planes[age], x, y + i, half);
                    if (age && !half)
                        prefetch_next_run(shape, planes[age], x, y + i);
                }
                change[half] += age == 1 ? cells * (int16_t)-shape.order : cells;
            }
            sums[age] = age ? add_magnitudes(shape, sums[age], change)
                            : sums[age] + weigh_pairs(shape, change, 1, 1);
        }
    }
}

/* Split errors leave three sums: of low byte squared, low times high, and high squared. */
VX_INLINE void run_error(Shape shape, const Plane *planes, int x, int top, int end, vi32 *sums)
{
    const Shape whole = {.storage = shape.storage == BYTES ? BYTES : WORDS};
    for (int y = top; y < end; y++) {
        const vi16 a = load(whole, planes[0], x, y, 0), b = load(whole, planes[1], x, y, 0);
        prefetch_next_run(shape, planes[0], x, y);
        prefetch_next_run(shape, planes[1], x, y);
        if (halves(shape) == 1) {
            sums[0] = v_dot2_add(sums[0], a - b, a - b);
            continue;
        }
        const vu16 error = v_max_u16((vu16)a, (vu16)b) - v_min_u16((vu16)a, (vu16)b);
        const vi16 low = (vi16)(error & 255), high = (vi16)(error >> 8);
        sums[0] = v_dot2_add(sums[0], low, low);
        sums[1] = v_dot2_add(sums[1], low, high);
        sums[2] = v_dot2_add(sums[2], high, high);
    }
}

VX_INLINE int sum_count(Shape shape)
{
    return shape.kind == XPSNR_CHANGE  ? shape.order + 1
           : shape.kind == XPSNR_ERROR ? 2 * halves(shape) - 1
                                       : 1;
}

/* The area is at least a vector wide. The last vector overlaps the one before. */
VX_INLINE void sweep(Shape shape, const XpsnrTask *task, XpsnrArea area, uint32_t *columns,
                     ptrdiff_t pitch)
{
    const Plane planes[3] = {task->planes[0], task->planes[1], task->planes[2]};
    for (int top = area.top; top < area.bottom; top += RUN_ROWS) {
        const int end = VX_MIN(top + RUN_ROWS, area.bottom);
        for (int next = area.left; next < area.right; next += LANES16) {
            const int x = VX_MIN(next, area.right - LANES16);
            vi32 sums[3] = {0};
            if (shape.kind == XPSNR_DETAIL)
                run_detail(shape, planes, x, top, end, sums);
            else if (shape.kind == XPSNR_CHANGE)
                run_change(shape, planes, x, top, end, sums);
            else
                run_error(shape, planes, x, top, end, sums);
            VX_UNROLL
            for (int k = 0; k < sum_count(shape); k++) {
                uint32_t *to = columns + k * pitch + x / 2;
                if (VX_UNLIKELY(x < next))
                    sums[k] -= v_first_lanes(sums[k], (next - x) / 2);
                v_store_i32(to, v_load_i32(to) + sums[k]);
            }
        }
    }
}

VX_INLINE void sweep_stored(Shape shape, const XpsnrTask *task, XpsnrArea area, uint32_t *columns,
                            ptrdiff_t pitch)
{
    const int kind = shape.kind, cell = shape.cell, order = shape.order;
    if (shape.storage == BYTES)
        sweep((Shape){kind, cell, order, BYTES}, task, area, columns, pitch);
    else if (shape.storage == WORDS)
        sweep((Shape){kind, cell, order, WORDS}, task, area, columns, pitch);
    else
        sweep((Shape){kind, cell, order, SPLIT_WORDS}, task, area, columns, pitch);
}

static void sum_columns(Shape shape, const XpsnrTask *task, XpsnrArea area, uint32_t *columns,
                        ptrdiff_t pitch)
{
#define SWEEP_IF(k, c, o)                                                                          \
    if (shape.kind == (k) && shape.cell == (c) && shape.order == (o))                              \
    sweep_stored((Shape){k, c, o, shape.storage}, task, area, columns, pitch)

    SWEEP_IF(XPSNR_DETAIL, 1, 0);
    SWEEP_IF(XPSNR_DETAIL, 2, 0);
    SWEEP_IF(XPSNR_CHANGE, 1, 1);
    SWEEP_IF(XPSNR_CHANGE, 1, 2);
    SWEEP_IF(XPSNR_CHANGE, 2, 1);
    SWEEP_IF(XPSNR_CHANGE, 2, 2);
    SWEEP_IF(XPSNR_ERROR, 1, 0);
}

static void add_to_blocks(const XpsnrTask *task, XpsnrArea area, const uint32_t *columns, int shift,
                          uint64_t *sums)
{
    for (int left = 0; left < area.right; left += task->block_width) {
        const int end = VX_MIN(left + task->block_width, area.right) / 2;
        vu64 wide = {0};
        for (int i = left / 2; i < end; i += LANES32)
            wide += v_add_halves_u32((vu32)v_first_lanes(v_load_i32(columns + i), end - i));
        *sums++ += v_sum_u64(wide) << shift;
    }
}

void SIMD_NAME(vx_xpsnr_add)(const XpsnrTask *task, XpsnrArea area, void *scratch)
{
    const Shape shape = {task->kind, task->kind == XPSNR_ERROR ? 1 : task->plan->cell,
                         task->kind == XPSNR_CHANGE ? task->plan->order : 0,
                         task->depth == 8    ? BYTES
                         : task->depth <= 10 ? WORDS
                                             : SPLIT_WORDS};

    /* Vectors take the whole pairs of columns that read only stored samples. */
    const int reach = shape.kind == XPSNR_DETAIL ? shape.cell : 0;
    const XpsnrArea most = {VX_ROUND_UP(area.left, 2), area.top, (task->width - reach) & ~1,
                            VX_MIN(area.bottom, (task->height - reach) & -shape.cell)};
    if (most.right - most.left < LANES16 || most.bottom <= most.top) {
        vx_xpsnr_add_c(task, area, NULL);
        return;
    }
    vx_xpsnr_add_c(task, (XpsnrArea){area.left, area.top, most.left, most.bottom}, NULL);
    vx_xpsnr_add_c(task, (XpsnrArea){most.right, area.top, area.right, most.bottom}, NULL);
    vx_xpsnr_add_c(task, (XpsnrArea){area.left, most.bottom, area.right, area.bottom}, NULL);

    uint32_t *columns = scratch;
    const ptrdiff_t pitch = xpsnr_pitch(task->width);
    memset(columns, 0, sum_count(shape) * pitch * sizeof *columns);
    sum_columns(shape, task, most, columns, pitch);
    static const int error_shifts[3] = {0, 9, 16};
    for (int k = 0; k < sum_count(shape); k++) {
        if (shape.kind == XPSNR_ERROR)
            add_to_blocks(task, most, columns + k * pitch, error_shifts[k], task->sums);
        else
            add_to_blocks(task, most, columns + k * pitch, 0,
                          task->sums + k * xpsnr_blocks(task->plan));
    }
}
