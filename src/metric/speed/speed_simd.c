/* Lanes run across outputs, so that each output's additions keep their order. */
#include "metric/speed/forms.h"
#include "simd/simd.h"

typedef struct Columns {
    const uint8_t *rows[2][VX_MAX_TAPS][2]; /* [plane or minus][tap][upper or lower] */
    float taps[VX_MAX_TAPS];                /* with the samples' step, a power of two, folded in */
    int tap_count;
    int middle;
    ptrdiff_t ahead[2]; /* bytes to the rows that the next small row reads */
} Columns;

/* Samples, or the sums of 2x2 samples. */
VX_INLINE vi32 load_samples(const uint8_t *const rows[2], int x, bool deep, bool halved)
{
    if (!halved)
        return v_load_samples(rows[0], x, deep);
    if (!deep) {
        const vu16 sums = v_load_u8_as_16(rows[0] + 2 * x) + v_load_u8_as_16(rows[1] + 2 * x);
        return v_dot2((vi16)sums, v_set_i16(1));
    }
    const vu32 upper = v_load_u32(rows[0] + 4 * x), lower = v_load_u32(rows[1] + 4 * x);
    return (vi32)((upper >> 16) + (upper & 0xFFFF) + (lower >> 16) + (lower & 0xFFFF));
}

enum { GROUP = 4 };

VX_INLINE void filter_group(const Columns *columns, int x, bool deep, bool halved, bool temporal,
                            float *out)
{
    const int shift = deep + halved;
    vf32 sums[GROUP] = {0};
    for (int k = 0; k < columns->tap_count; k++) {
        /* The rows are too short and scattered for the processor to fetch them early by itself. */
        for (int p = 0; p <= temporal; p++) {
            for (int i = 0; i <= halved; i++)
                v_prefetch(columns->rows[p][k][i] + columns->ahead[p] + (x << shift),
                           GROUP * LANES32 << shift);
        }
        VX_UNROLL
        for (int i = 0; i < GROUP; i++) {
            const int at = x + i * LANES32;
            const vi32 minus = temporal ? load_samples(columns->rows[1][k], at, deep, halved)
                                        : v_set_i32(columns->middle);
            const vi32 value = load_samples(columns->rows[0][k], at, deep, halved) - minus;
            sums[i] += columns->taps[k] * v_i32_to_f32(value);
        }
    }
    VX_UNROLL
    for (int i = 0; i < GROUP; i++)
        v_store_f32(out + x + i * LANES32, sums[i]);
}

/* Planes are at least 80 samples wide, which is more than a group. */
VX_INLINE void filter_groups(const SpeedPlan *plan, const Columns *columns, bool deep, bool halved,
                             float *out)
{
    const int width = plan->scaled.width;
    for (int next = 0; next < width; next += GROUP * LANES32) {
        const int x = VX_MIN(next, width - GROUP * LANES32);
        if (plan->temporal)
            filter_group(columns, x, deep, halved, true, out);
        else
            filter_group(columns, x, deep, halved, false, out);
    }
}

static void filter_columns(const SpeedPlan *plan, const FloatSource *source, int y, float *out)
{
    const bool halved = plan->halved, deep = source->depth > 8;
    const int summed_depth = source->depth + 2 * halved;
    Columns columns;
    columns.tap_count = plan->anti_alias.count;
    const int rows_ahead =
        y + SPEED_SHRINK + columns.tap_count < plan->scaled.height ? SPEED_SHRINK << halved : 0;
    columns.ahead[0] = rows_ahead * source->plane.stride;
    columns.ahead[1] = rows_ahead * source->minus.stride;
    columns.middle = 1 << (summed_depth - 1);
    for (int k = 0; k < columns.tap_count; k++) {
        const int row = vx_mirror(y + k - columns.tap_count / 2, plan->scaled.height) << halved;
        columns.taps[k] = plan->anti_alias.taps[k] * vx_sample_step(summed_depth);
        for (int i = 0; i <= halved; i++) {
            columns.rows[0][k][i] = vx_row(source->plane, row + i);
            columns.rows[1][k][i] = plan->temporal ? vx_row(source->minus, row + i) : NULL;
        }
    }
    if (halved && deep)
        filter_groups(plan, &columns, true, true, out);
    else if (halved)
        filter_groups(plan, &columns, false, true, out);
    else if (deep)
        filter_groups(plan, &columns, true, false, out);
    else
        filter_groups(plan, &columns, false, false, out);
}

/* A patch's rows are stored in rising order, so each one covers the excess of the one before. */
static void take_deviations(const SpeedViews *views, const double *mean, const float *first,
                            int count, double (*deviations)[SPEED_PITCH])
{
    for (int dy = 0; dy < SPEED_BLOCK; dy++) {
        const float *row = first + dy * views->pitch;
        VX_UNROLL
        for (int dx = 0; dx < SPEED_BLOCK; dx += LANES64) {
            const int i = dy * SPEED_BLOCK + dx;
            const vf64 means = v_load_f64(mean + i);
            for (int n = 0; n < count; n++)
                v_store_f64(&deviations[n][i], v_low_f32_to_f64(v_load_f32(row + n + dx)) - means);
        }
    }
}

/* Five rows of the products, and one or two vectors of columns, stay in registers. */
VX_INLINE void add_tile(SpeedMoments *moments, int count, int row, int column, int vectors)
{
    vf64 sums[SPEED_BLOCK][2];
    VX_UNROLL
    for (int i = 0; i < SPEED_BLOCK * vectors; i++)
        sums[i / vectors][i % vectors] =
            v_load_f64(&moments->products[row + i / vectors][column + i % vectors * LANES64]);
    for (int n = 0; n < count; n++) {
        const double *deviation = moments->deviations[n];
        VX_UNROLL
        for (int i = 0; i < SPEED_BLOCK * vectors; i++)
            sums[i / vectors][i % vectors] +=
                deviation[row + i / vectors] *
                v_load_f64(deviation + column + i % vectors * LANES64);
    }
    VX_UNROLL
    for (int i = 0; i < SPEED_BLOCK * vectors; i++)
        v_store_f64(&moments->products[row + i / vectors][column + i % vectors * LANES64],
                    sums[i / vectors][i % vectors]);
}

static void add_products(const SpeedViews *views, SpeedMoments *moments)
{
    double mean[SPEED_PITCH] = {0};
    for (int i = 0; i < SPEED_ORDER; i++)
        mean[i] = views->mean[i];
    for (int y = 0; y < views->size.height; y++) {
        for (int x = 0; x < views->size.width; x += SPEED_BATCH) {
            const int count = VX_MIN(views->size.width - x, SPEED_BATCH);
            take_deviations(views, mean, views->samples + y * views->pitch + x, count,
                            moments->deviations);
            for (int row = 0; row < SPEED_ORDER; row += SPEED_BLOCK) {
                for (int column = 0; column < row + SPEED_BLOCK; column += 2 * LANES64) {
                    if (column + LANES64 < row + SPEED_BLOCK)
                        add_tile(moments, count, row, column, 2);
                    else
                        add_tile(moments, count, row, column, 1);
                }
            }
        }
    }
}

const SpeedForm SIMD_NAME(vx_speed_form) = {filter_columns, add_products};
