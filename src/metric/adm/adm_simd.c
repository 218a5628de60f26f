/* Fixed-point ADM in vectors: the order in which the stages run. */
#include "metric/adm/simd_strip.h"
#include "metric/adm/walk.h"

/* `row` begins at column held.first. */
VX_INLINE void mirror_ends(uint8_t *row, Interval held, int length, size_t lane)
{
    const int beyond[3] = {-1, length, length + 1};
    for (int k = 0; k < 3; k++) {
        const int source = vx_mirror_unevenly(beyond[k], length);
        if (vx_interval_has(held, beyond[k]) && vx_interval_has(held, source))
            memcpy(row + (size_t)(beyond[k] - held.first) * lane,
                   row + (size_t)(source - held.first) * lane, lane);
    }
}

/* The columns that level 0 reads. In a narrow picture they reach beyond its edges. */
static const uint8_t *picture_row(const Strip *strip, Plane plane, int y, uint8_t *padded)
{
    const Format *format = &strip->pass->format;
    const size_t lane = format->depth > 8 ? 2 : 1;
    const uint8_t *row = vx_row(plane, vx_mirror_unevenly(y, format->height[0]));
    const Interval read = columns_read(&strip->layout[0]);
    const Interval real = {VX_MAX(read.first, 0), VX_MIN(read.end, format->width[0])};
    if (vx_interval_length(real) == vx_interval_length(read))
        return row + (size_t)read.first * lane;
    memcpy(padded + (size_t)(real.first - read.first) * lane, row + (size_t)real.first * lane,
           (size_t)vx_interval_length(real) * lane);
    mirror_ends(padded, read, format->width[0], lane);
    return padded;
}

/* Takes in picture rows 2y + 1 and 2y + 2. */
static void filter_picture(const Strip *strip, int picture, int y, bool with_details)
{
    const Plane plane = vx_luma_of_side(strip->frames, picture);
    const PictureRows rows = {picture_row(strip, plane, 2 * y + 1, strip->padded[0]),
                              picture_row(strip, plane, 2 * y + 2, strip->padded[1]),
                              2 * plane.stride, strip->wavelets[picture].above};
    const int count = strip->layout[0].pairs, depth = strip->pass->format.depth;
    if (with_details)
        filter_picture_columns(rows, count, depth, FILTERS, strip->columns);
    else
        filter_picture_columns(rows, count, depth, 1, strip->columns);
}

static uint8_t *approximation_at(const Strip *strip, int picture, int level, int y, int column)
{
    return strip->wavelets[picture].approximation[level][y % 4] +
           (size_t)(column - strip->layout[level].kept.first) * lane_bytes(level);
}

static void filter_columns(const Strip *strip, int picture, int level, int y, bool with_details)
{
    if (level == 0) {
        if (y == strip->rows[0].computed.first)
            filter_picture(strip, picture, y - 1, false);
        filter_picture(strip, picture, y, with_details);
        return;
    }
    const Layout *layout = &strip->layout[level];
    const void *rows[4];
    for (int k = 0; k < 4; k++)
        rows[k] = approximation_at(strip, picture, level - 1,
                                   vx_mirror_unevenly(2 * y - 1 + k, strip->rows[level - 1].length),
                                   columns_read(layout).first);
    if (level == 1)
        filter_narrow_columns(rows, layout->pairs, strip->columns);
    else
        filter_wide_columns(rows, layout->pairs, strip->columns);
}

static void transform_row(const Strip *strip, int picture, int level, int y)
{
    const Layout *layout = &strip->layout[level];
    const bool with_details = vx_interval_has(strip->rows[level].detail, y);
    filter_columns(strip, picture, level, y, with_details);

    int32_t *const *details = strip->details[picture > 0].band;
    void *const out[FILTERS][2] = {
        {approximation_at(strip, picture, level, y, layout->origin), details[BAND_V]},
        {details[BAND_H], details[BAND_D]}};
    static const int byte_excess[FILTERS] = {BYTE_LOW_PASS_EXCESS, BYTE_HIGH_PASS_EXCESS};
    for (int f = 0; f <= with_details; f++) {
        int32_t *const *columns = strip->columns.row[f];
        if (level == 0)
            filter_narrow_row(columns, layout->outputs,
                              strip->pass->format.depth == 8 ? byte_excess[f] : 0, out[f][0],
                              out[f][1]);
        else if (level == 2)
            filter_wide_row(columns, layout->outputs, 16, out[f][0], out[f][1]);
        else
            filter_wide_row(columns, layout->outputs, 15, out[f][0], out[f][1]);
    }
    uint8_t *kept = strip->wavelets[picture].approximation[level][y % 4];
    const int length = strip->plan->level[level].columns.length;
    if (level == 0)
        mirror_ends(kept, layout->kept, length, 2);
    else
        mirror_ends(kept, layout->kept, length, 4);
}

/* Side 0 is the reference. */
static NarrowBands narrow_details(const Strip *strip, int side)
{
    NarrowBands bands;
    for (int band = 0; band < ADM_BANDS; band++)
        bands.band[band] = (int16_t *)strip->details[side].band[band] + strip->layout[0].skipped;
    return bands;
}

static WideBands wide_details(const Strip *strip, int side, int level)
{
    if (level == 0)
        return strip->widened[side];
    WideBands bands;
    for (int band = 0; band < ADM_BANDS; band++)
        bands.band[band] = strip->details[side].band[band] + strip->layout[level].skipped;
    return bands;
}

static void pool_reference_row(const Strip *strip, int level)
{
    const Layout *layout = &strip->layout[level];
    const AdmLevel *shape = &strip->plan->level[level];
    for (int band = 0; band < ADM_BANDS; band++) {
        const uint64_t sum =
            level == 0 ? narrow_denominator(narrow_details(strip, 0).band[band], layout->inside,
                                            layout->details)
                       : wide_denominator(wide_details(strip, 0, level).band[band], layout->inside,
                                          layout->details, level, shape->reference_term_shift);
        strip->sums[0].band[level][band] += round_shift_unsigned(sum, shape->reference_row_shift);
    }
}

/* One row of one input, and what its maskings share. */
typedef struct MaskingRow {
    int level;
    bool aligned_narrow;
    bool restored;
    double raised_by; /* 0 before the first gain */
} MaskingRow;

VX_INLINE Spread spread_at(const Window *window, int y)
{
    Spread spread;
    memcpy(spread.signal, window->signal[y % 2], sizeof spread.signal);
    memcpy(spread.centre, window->centre[y % 2], sizeof spread.centre);
    memcpy(spread.neighbours, window->neighbours[y % 3], sizeof spread.neighbours);
    return spread;
}

static void widen(const void *narrow, void *wide, int count, bool is_signed)
{
    for (int i = 0; i < count; i += LANES32) {
        const int16_t *from = (const int16_t *)narrow + i;
        v_store_i32((int32_t *)wide + i,
                    is_signed ? v_load_i16_as_32(from) : v_load_u16_as_32(from));
    }
}

static void spread_wide_row(const Strip *strip, MaskingRow *row, const AdmMasking *masking,
                            Spread out)
{
    const int level = row->level, count = strip->layout[level].details;
    const WideBands o = wide_details(strip, 0, level), t = wide_details(strip, 1, level);
    if (!row->restored) {
        for (int side = 0; side < 2 && level == 0; side++)
            for (int band = 0; band < ADM_BANDS; band++)
                widen(narrow_details(strip, side).band[band], strip->widened[side].band[band],
                      count, true);
        align_wide(o, t, count, strip->wide_aligned);
        restore_wide(o, t, count, strip->restored);
        row->restored = true;
    }
    if (row->raised_by != masking->gain)
        apply_gain(strip->restored, t, strip->wide_aligned, count, masking->gain, strip->raised);
    row->raised_by = masking->gain;

    const uint32_t *weight = masking->weight[level];
    if (level == 0)
        spread_wide_level0(strip->raised, t, count, weight, out);
    else if (VX_MAX(weight[BAND_H], weight[BAND_D]) < HEAVY_WEIGHT)
        spread_wide(strip->raised, t, count, weight, false, out);
    else
        spread_wide(strip->raised, t, count, weight, true, out);
}

static bool spread_narrow_row(const Strip *strip, MaskingRow *row, int masking_index, Spread out)
{
    const AdmMasking *masking = &strip->plan->masking[masking_index];
    const int count = strip->layout[0].details, limit = strip->narrow_limits[masking_index];
    const NarrowBands o = narrow_details(strip, 0), t = narrow_details(strip, 1);
    if (limit == 0)
        return false;
    if (masking->gain != 1 && !row->aligned_narrow) {
        align_narrow(o, t, count, strip->narrow_aligned);
        row->aligned_narrow = true;
    }
    return try_spread_narrow(o, t, strip->narrow_aligned, count, masking, limit, out);
}

/* One pool of row y. */
typedef struct PoolPlace {
    const AdmMasking *masking;
    int level;
    int pool;
    int y;
    int around[3];
} PoolPlace;

VX_INLINE PoolRow pool_row_of(const Strip *strip, const Window *window, const PoolPlace *place)
{
    const AdmLevel *shape = &strip->plan->level[place->level];
    PoolRow row = {.centre = window->centre[place->y % 2][place->pool],
                   .floors = strip->layout[place->level].floors,
                   .column_sums = strip->column_sums + LANES32,
                   .count = strip->layout[place->level].details,
                   .length = vx_interval_length(shape->columns.detail),
                   .at_edges = shape->columns.pooled.first == 0,
                   .weight = place->masking->weight[place->level],
                   .shift = shape->term_shift};
    for (int k = 0; k < 3; k++) {
        row.signal[k] = window->signal[place->y % 2][place->pool][k];
        row.neighbours[k] = window->neighbours[place->around[k] % 3][place->pool];
        row.lists[k] = strip->lists[k];
    }
    return row;
}

static void pool_level0(const Strip *strip, const MaskingWindows *windows, const PoolPlace *place,
                        uint64_t sums[ADM_BANDS])
{
    bool is_wide[3];
    for (int k = 0; k < 3; k++)
        is_wide[k] = windows->is_wide[place->around[k] % 3];
    PoolRow narrow = pool_row_of(strip, &windows->narrow, place);
    narrow.floors = strip->narrow_floors;
    if (!is_wide[0] && !is_wide[1] && !is_wide[2] && pool_narrow(narrow, sums))
        return;

    const PoolRow wide = pool_row_of(strip, &windows->wide[0], place);
    for (int k = 0; k < 3; k++)
        if (!is_wide[k])
            widen(narrow.neighbours[k], wide.neighbours[k], wide.count, false);
    if (!is_wide[1]) {
        widen(narrow.centre, wide.centre, wide.count, false);
        for (int band = 0; band < ADM_BANDS; band++)
            widen(narrow.signal[band], wide.signal[band], wide.count, false);
    }
    pool_wide(wide, true, sums);
}

static void pool_row(const Strip *strip, const MaskingWindows *windows, PoolPlace place,
                     AdmSums *total)
{
    const AdmLevel *shape = &strip->plan->level[place.level];
    for (int k = 0; k < 3; k++)
        place.around[k] = vx_mirror_unevenly(place.y - 1 + k, shape->rows.length);
    uint64_t sums[ADM_BANDS];
    if (place.level == 0) {
        pool_level0(strip, windows, &place, sums);
    } else {
        const PoolRow row = pool_row_of(strip, &windows->wide[place.level], &place);
        pool_wide(row, false, sums);
    }
    for (int band = 0; band < ADM_BANDS; band++)
        total->band[place.level][band] +=
            (uint64_t)round_shift((int64_t)sums[band], shape->row_shift);
}

static void compare_row(const Strip *strip, int input, int level, int y)
{
    MaskingRow row = {.level = level};
    const Interval ready = vx_adm_rows_to_pool(&strip->rows[level], y);
    for (int i = 0; i < strip->plan->masking_count; i++) {
        const AdmMasking *masking = &strip->plan->masking[i];
        MaskingWindows *windows = &strip->all_windows[input * strip->plan->masking_count + i];
        if (level < masking->first_level)
            continue;
        if (level == 0)
            windows->is_wide[y % 3] =
                !spread_narrow_row(strip, &row, i, spread_at(&windows->narrow, y));
        if (level > 0 || windows->is_wide[y % 3])
            spread_wide_row(strip, &row, masking, spread_at(&windows->wide[level], y));
        for (int pool = 0; pool < masking->pools; pool++)
            for (int pooled = ready.first; pooled < ready.end; pooled++)
                pool_row(strip, windows,
                         (PoolPlace){.masking = masking, .level = level, .pool = pool, .y = pooled},
                         &strip->sums[vx_adm_numerator(strip->plan, input, i, pool)]);
    }
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    Strip strip = {.pass = pass, .plan = pass->plan, .frames = frames, .sums = sums};
    place_columns(strip.layout, strip.plan);
    lay_out(&strip, scratch);
    mark_pooled_columns(&strip);
    for (int i = 0; i < strip.plan->masking_count; i++)
        strip.narrow_limits[i] = narrow_limit(&strip.plan->masking[i]);
    vx_adm_axes(pass->format.height[0], part, pass->parts, strip.rows);
    walk_rows(&strip, pass, strip.rows);
}

static size_t scratch_size(const Pass *pass)
{
    Strip strip = {.pass = pass, .plan = pass->plan};
    place_columns(strip.layout, strip.plan);
    return lay_out(&strip, NULL);
}

const AdmForm SIMD_NAME(vx_adm_form) = {measure, scratch_size};
