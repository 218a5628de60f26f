/*
 * float_adm on the CPU, in every form. Rows flow down the wavelet through one small ring for each
 * level.
 */
#include "metric/float_adm/float_adm.h"
#include "metric/lane_scratch.h"

enum { TAPS = 4, MARGIN = 2 * MOST_LANES };

/* The rows kept for one part: its sizes for two rows of bands, and its totals for three. */
enum { SIZE_ROWS = 2 * ADM_BANDS, PART_ROWS = SIZE_ROWS + 3 };

typedef struct Rows {
    float *first;
    ptrdiff_t pitch;
} Rows;

typedef struct Work {
    const Pass *pass;
    const FloatAdmPlan *plan;
    const Frames *frames;
    bool direct; /* level 0 reads the pictures, and not its ring */
    uint64_t *sums;
    AdmAxis rows[ADM_LEVELS];
    Rows sources[ADM_LEVELS]; /* TAPS for each side */
    Rows parts[ADM_LEVELS];   /* PART_ROWS for each variant, input and part */
    Rows filtered;            /* vertically: low and high, each as even and odd columns */
    Rows details;             /* the reference's, an input's, and the reference's sizes */
} Work;

static Rows carve_rows(Carver *carver, int width, int count)
{
    const ptrdiff_t pitch = row_pitch(width + 2 * MARGIN);
    return (Rows){vx_carve(carver, sizeof(float) * pitch * count), pitch};
}

static size_t lay_out(Work *work, const Pass *pass, void *scratch)
{
    const AdmAxis *columns = ((const FloatAdmPlan *)pass->plan)->columns;
    Carver carver = {scratch, 0};
    for (int level = 0; level < ADM_LEVELS; level++) {
        const int width = columns[level].length;
        work->sources[level] = carve_rows(&carver, 2 * width, TAPS * (1 + pass->inputs));
        work->parts[level] =
            carve_rows(&carver, width, PART_ROWS * PARTS * pass->inputs * pass->variant_count);
    }
    work->filtered = carve_rows(&carver, columns[0].length, 4);
    work->details = carve_rows(&carver, columns[0].length, 3 * ADM_BANDS);
    return carver.used;
}

#if !LANES_ARE_VECTORS
size_t vx_float_adm_scratch_size(const Pass *pass)
{
    Work work = {0};
    return lay_out(&work, pass, NULL);
}
#endif

VX_INLINE float *row_at(Rows rows, int i)
{
    return rows.first + i * rows.pitch + MARGIN;
}

VX_INLINE Rows rows_from(Rows rows, int i)
{
    return (Rows){rows.first + i * rows.pitch, rows.pitch};
}

VX_INLINE float *source_row(const Work *work, int level, int side, int y)
{
    return row_at(work->sources[level], side * TAPS + y % TAPS);
}

VX_INLINE void mirror_ends(float *row, int length)
{
    row[-1] = row[vx_mirror_unevenly(-1, length)];
    row[length] = row[vx_mirror_unevenly(length, length)];
    row[length + 1] = row[vx_mirror_unevenly(length + 1, length)];
}

/* Loops start at a whole vector. */
VX_INLINE int aligned(int x)
{
    return x & -LANES;
}

static void load_picture_row(const Work *work, Plane plane, int side, int y)
{
    const Format *format = &work->pass->format;
    const Interval columns = work->plan->columns[0].computed;
    const int first = aligned(VX_MAX(2 * columns.first - 1, 0));
    const int end = VX_MIN(VX_ROUND_UP(2 * columns.end + 1, LANES), format->width[0]);
    float *row = source_row(work, 0, side, y);
    convert_samples(row + first, vx_row(plane, y), first, end - first, format->depth > 8,
                    work->plan->range.zero, work->plan->range.scale);
    mirror_ends(row, format->width[0]);
}

static void filter_down(const Work *work, int level, int side, int y)
{
    const Interval columns = work->plan->columns[level].computed;
    const int height = vx_adm_band_length(work->pass->format.height[0], level - 1);
    const Rows filtered = work->filtered;
    const float *rows[TAPS];
    for (int i = 0; i < TAPS; i++)
        rows[i] = source_row(work, level, side, vx_mirror_unevenly(2 * y - 1 + i, height));
    for (ptrdiff_t x = aligned(columns.first - 1); x <= columns.end; x += LANES) {
        Real a[TAPS];
        Real b[TAPS];
        VX_UNROLL
        for (int i = 0; i < TAPS; i++) {
            a[i] = real_load(rows[i] + 2 * x);
            b[i] = real_load(rows[i] + 2 * x + LANES);
        }
        real_store(row_at(filtered, 0) + x, real_evens(float_adm_low(a), float_adm_low(b)));
        real_store(row_at(filtered, 1) + x, real_odds(float_adm_low(a), float_adm_low(b)));
        real_store(row_at(filtered, 2) + x, real_evens(float_adm_high(a), float_adm_high(b)));
        real_store(row_at(filtered, 3) + x, real_odds(float_adm_high(a), float_adm_high(b)));
    }
}

#if LANES_ARE_VECTORS
/* Whether filter_down's vectors stay within the picture's rows, as they do in all but small ones.
 */
static bool can_read_directly(const Pass *pass)
{
    const Interval columns = ((const FloatAdmPlan *)pass->plan)->columns[0].computed;
    return columns.first > 0 && 2 * (aligned(columns.end) + LANES) <= pass->format.width[0];
}

/* Loading samples in pairs parts the even columns from the odd ones without a shuffle. */
VX_INLINE void filter_samples_down(const Work *work, Plane plane, int y, bool deep)
{
    const Interval columns = work->plan->columns[0].computed;
    const Rows filtered = work->filtered;
    const float scale = work->plan->range.scale, offset = -work->plan->range.zero * scale;
    const int height = work->pass->format.height[0], bits = deep ? 16 : 8;
    const uint8_t *rows[TAPS + 2]; /* and the two that the next row of bands adds */
    VX_UNROLL
    for (int i = 0; i < TAPS + 2; i++)
        rows[i] = vx_row(plane, vx_mirror_unevenly(2 * y - 1 + i, height));
    for (ptrdiff_t x = aligned(columns.first - 1); x <= columns.end; x += LANES) {
        const ptrdiff_t at = 2 * x * (bits / 8);
        v_prefetch(rows[TAPS] + at, 1);
        v_prefetch(rows[TAPS + 1] + at, 1);
        Whole pairs[TAPS];
        VX_UNROLL
        for (int i = 0; i < TAPS; i++)
            pairs[i] = deep ? v_load_i32(rows[i] + at) : v_load_u16_as_32(rows[i] + at);
        VX_UNROLL
        for (int odd = 0; odd < 2; odd++) {
            Real column[TAPS];
            VX_UNROLL
            for (int i = 0; i < TAPS; i++) {
                const Whole samples =
                    odd ? (Whole)((vu32)pairs[i] >> bits) : pairs[i] & ((1 << bits) - 1);
                column[i] = deep ? real_line(real_from_whole(samples), scale, offset)
                                 : real_from_whole(samples) + offset;
            }
            real_store(row_at(filtered, odd) + x, float_adm_low(column));
            real_store(row_at(filtered, 2 + odd) + x, float_adm_high(column));
        }
    }
}

/* filter_down for level 0, without a ring of converted rows, which would not fit the first cache.
 */
static void filter_picture_down(const Work *work, int side, int y)
{
    if (work->pass->format.depth > 8)
        filter_samples_down(work, vx_luma_of_side(work->frames, side), y, true);
    else
        filter_samples_down(work, vx_luma_of_side(work->frames, side), y, false);
}
#endif

/* Columns 2x - 1 to 2x + 2, from a row of even columns and the row of odd ones after it. */
VX_INLINE void load_taps(Rows rows, ptrdiff_t x, Real *taps)
{
    VX_UNROLL
    for (int i = 0; i < TAPS; i++)
        taps[i] = real_load(row_at(rows, (i + 1) % 2) + x + (i + 1) / 2 - 1);
}

VX_INLINE void filter_across(Rows filtered, int first, int end, const Rows *details, float *next)
{
    for (ptrdiff_t x = first; x < end; x += LANES) {
        Real low[TAPS];
        load_taps(filtered, x, low);
        if (details) {
            Real high[TAPS];
            Real bands[ADM_BANDS];
            load_taps(rows_from(filtered, 2), x, high);
            float_adm_details(low, high, bands);
            VX_UNROLL
            for (int band = 0; band < ADM_BANDS; band++)
                real_store(row_at(*details, band) + x, bands[band]);
        }
        if (next)
            real_store(next + x, float_adm_low(low));
    }
}

/* Row y of the bands: the details go to `details`, and the rest to the next level. */
static void transform_row(const Work *work, int level, int side, int y, Rows details)
{
#if LANES_ARE_VECTORS
    if (level == 0 && work->direct)
        filter_picture_down(work, side, y);
    else
#endif
        filter_down(work, level, side, y);
    const AdmAxis columns = work->plan->columns[level];
    const int first = aligned(columns.computed.first), end = columns.computed.end;
    if (level + 1 == ADM_LEVELS) {
        filter_across(work->filtered, first, end, &details, NULL);
        return;
    }
    float *next = source_row(work, level + 1, side, y);
    if (vx_interval_has(work->rows[level].detail, y))
        filter_across(work->filtered, first, end, &details, next);
    else
        filter_across(work->filtered, first, end, NULL, next);
    mirror_ends(next, columns.length);
}

/* One row to be pooled. */
typedef struct Pooling {
    Rows sizes;           /* of the three bands */
    const float *columns; /* sums of the other part's totals, down three rows; NULL if unmasked */
    const float *centres; /* the middle one of those rows */
    uint64_t *bins[ADM_BANDS];
    int end; /* of the columns */
} Pooling;

VX_INLINE void visible_at(const Pooling *row, ptrdiff_t x, bool masked, Real *values)
{
    Real threshold = real(0);
    if (masked)
        threshold =
            float_adm_threshold(real_load(row->columns + x - 1), real_load(row->columns + x),
                                real_load(row->columns + x + 1), real_load(row->centres + x));
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const Real size = real_load(row_at(row->sizes, band) + x);
        values[band] = masked ? float_adm_visible(size, threshold) : size;
    }
}

VX_INLINE void add_cubes(const Pooling *row, ptrdiff_t x, bool masked, bool ragged, Real *sums)
{
    Real values[ADM_BANDS];
    visible_at(row, x, masked, values);
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = float_adm_add_cube(
            sums[band],
            ragged ? real_keep(first_lanes(row->end - (int)x), values[band]) : values[band]);
}

VX_INLINE void pool_cubes(const Pooling *row, int left, int bins, bool masked)
{
    const int end = VX_MIN(left + FLOAT_ADM_CELL, row->end);
    float classes[ADM_BANDS][FLOAT_ADM_CLASSES];
    for (int first = 0; first < FLOAT_ADM_CLASSES; first += LANES) {
        Real sums[ADM_BANDS] = {0};
        ptrdiff_t x = left + first;
        for (; x + LANES <= end; x += FLOAT_ADM_CLASSES)
            add_cubes(row, x, masked, false, sums);
        if (x < end)
            add_cubes(row, x, masked, true, sums);
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            real_store(classes[band] + first, sums[band]);
    }
    for (int band = 0; band < ADM_BANDS; band++) {
        const Deposit deposit = float_adm_cell_deposit(classes[band], bins);
        row->bins[band][deposit.bin] += deposit.amount;
    }
}

static void pool_powers(const Pooling *row, int x, const FloatAdmVariant *variant)
{
    Real values[ADM_BANDS];
    visible_at(row, x, row->columns, values);
    for (int band = 0; band < ADM_BANDS; band++) {
        Real exponent;
        float powers[LANES];
        float exponents[LANES];
        const Real value = real_keep(first_lanes(row->end - x), values[band]);
        real_store(powers, float_adm_power(value, variant->norm, &exponent));
        real_store(exponents, exponent);
        for (int i = 0; i < LANES; i++) {
            const Deposit deposit = float_adm_deposit(powers[i], (int)exponents[i], variant->bins);
            row->bins[band][deposit.bin] += deposit.amount;
        }
    }
}

static void pool_row(const Work *work, const FloatAdmVariant *variant, int pool, int level,
                     Pooling row)
{
    const Interval columns = work->plan->columns[level].pooled;
    row.end = columns.end;
    for (int band = 0; band < ADM_BANDS; band++)
        row.bins[band] = work->sums + float_adm_word(variant, pool, level, band);
    if (variant->norm != 3) {
        for (int x = columns.first; x < columns.end; x += LANES)
            pool_powers(&row, x, variant);
        return;
    }
    for (int x = columns.first; x < columns.end; x += FLOAT_ADM_CELL) {
        if (row.columns)
            pool_cubes(&row, x, variant->bins, true);
        else
            pool_cubes(&row, x, variant->bins, false);
    }
}

static void pool_reference(const Work *work, const FloatAdmVariant *variant, int level)
{
    const Interval columns = work->plan->columns[level].pooled;
    const Rows sizes = rows_from(work->details, 2 * ADM_BANDS);
    for (int band = 0; band < ADM_BANDS; band++) {
        const float *from = row_at(work->details, band);
        const float weight = variant->weight[level][band];
        for (ptrdiff_t x = aligned(columns.first); x < columns.end; x += LANES)
            real_store(row_at(sizes, band) + x, real_abs(real_load(from + x) * weight));
    }
    pool_row(work, variant, POOL_REFERENCE, level, (Pooling){.sizes = sizes});
}

VX_INLINE Rows sizes_of(Rows parts, int part, int y)
{
    return rows_from(parts, part * PART_ROWS + y % 2 * ADM_BANDS);
}

VX_INLINE float *totals_of(Rows parts, int part, int y)
{
    return row_at(parts, part * PART_ROWS + SIZE_ROWS + y % 3);
}

static void split_row(const Work *work, FloatAdmVariant variant, int level, int y, Rows parts)
{
    const AdmAxis columns = work->plan->columns[level];
    const Rows details = work->details;
    for (ptrdiff_t x = aligned(columns.detail.first); x < columns.detail.end; x += LANES) {
        Real bands[2 * ADM_BANDS];
        Real sizes[PARTS][ADM_BANDS];
        Real totals[PARTS];
        VX_UNROLL
        for (int i = 0; i < 2 * ADM_BANDS; i++)
            bands[i] = real_load(row_at(details, i) + x);
        float_adm_split(bands, bands + ADM_BANDS, variant.weight[level], variant.gain, sizes,
                        totals);
        VX_UNROLL
        for (int part = 0; part < PARTS; part++) {
            VX_UNROLL
            for (int band = 0; band < ADM_BANDS; band++)
                real_store(row_at(sizes_of(parts, part, y), band) + x, sizes[part][band]);
            real_store(totals_of(parts, part, y) + x, totals[part]);
        }
    }
    for (int part = 0; part < PARTS; part++)
        mirror_ends(totals_of(parts, part, y), columns.length);
}

/* Has row y masked by a part's totals. */
static void add_mask(Pooling *row, const Work *work, int level, Rows parts, int part, int y)
{
    const Interval pooled = work->plan->columns[level].pooled;
    const int height = work->rows[level].length;
    const float *above = totals_of(parts, part, vx_mirror_unevenly(y - 1, height));
    const float *middle = totals_of(parts, part, y);
    const float *below = totals_of(parts, part, vx_mirror_unevenly(y + 1, height));
    float *columns = row_at(work->filtered, 0); /* which is free between transforms */
    for (ptrdiff_t x = aligned(pooled.first - 1); x <= pooled.end; x += LANES)
        real_store(columns + x, float_adm_column(real_load(above + x), real_load(middle + x),
                                                 real_load(below + x)));
    row->columns = columns;
    row->centres = middle;
}

/* Splits the input's row y, and pools the rows that have waited for it. */
static void compare_row(const Work *work, int v, int input, int level, int y)
{
    const FloatAdmVariant *variant = &work->plan->variants[v];
    const AdmAxis *rows = &work->rows[level];
    const Rows parts =
        rows_from(work->parts[level], (v * work->pass->inputs + input) * PARTS * PART_ROWS);
    split_row(work, *variant, level, y, parts);
    const Interval ready = vx_adm_rows_to_pool(rows, y);
    for (int at = ready.first; at < ready.end; at++) {
        for (int part = 0; part < PARTS; part++) {
            Pooling row = {.sizes = sizes_of(parts, part, at)};
            if (variant->masked)
                add_mask(&row, work, level, parts, !part, at);
            pool_row(work, variant, float_adm_pool(input, part), level, row);
        }
    }
}

static void take_row(const Work *work, int level, int y)
{
    const AdmAxis *rows = &work->rows[level];
    for (int side = 0; side <= work->pass->inputs; side++) {
        transform_row(work, level, side, y, rows_from(work->details, side ? ADM_BANDS : 0));
        for (int v = 0; v < work->pass->variant_count; v++) {
            if (level < work->plan->variants[v].first_level)
                continue;
            if (side == 0 && vx_interval_has(rows->pooled, y))
                pool_reference(work, &work->plan->variants[v], level);
            if (side > 0 && vx_interval_has(rows->detail, y))
                compare_row(work, v, side - 1, level, y);
        }
    }
}

void LANE_FORM(vx_float_adm_measure)(const Pass *pass, const Frames *frames, int part,
                                     void *scratch, void *sums)
{
    const int height = pass->format.height[0];
    Work work = {.pass = pass, .plan = pass->plan, .frames = frames, .sums = sums};
#if LANES_ARE_VECTORS
    work.direct = can_read_directly(pass);
#endif
    clear_spare_lanes(scratch, lay_out(&work, pass, scratch));
    vx_adm_axes(height, part, pass->parts, work.rows);
    AdmCursor cursor = vx_adm_cursor(work.rows);
    int loaded = VX_MAX(2 * work.rows[0].computed.first - 1, 0);
    for (int level, y; vx_adm_next_row(&cursor, &level, &y);) {
        for (; level == 0 && !work.direct && loaded < VX_MIN(2 * y + 3, height); loaded++) {
            for (int side = 0; side <= pass->inputs; side++)
                load_picture_row(&work, vx_luma_of_side(frames, side), side, loaded);
        }
        take_row(&work, level, y);
    }
}
