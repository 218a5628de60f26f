/* The rows that the vector form keeps for one strip, and their places in its scratch memory. */
#pragma once

#include "metric/adm/simd_decouple.h"
#include "metric/adm/simd_pool.h"
#include "metric/adm/simd_wavelet.h"

/* A level's rows are whole vectors, placed so that the detail columns begin with one. */
typedef struct Layout {
    int origin;  /* the column of the wavelet's first output; may be negative */
    int pairs;   /* what the vertical pass makes */
    int outputs; /* what the horizontal pass makes */
    int skipped; /* outputs before the detail columns */
    int details;
    Interval kept; /* the columns of an approximation row */
    void *inside;
    int32_t *floors;
} Layout;

typedef struct Wavelet {
    void *above;
    uint8_t *approximation[ADM_LEVELS][4]; /* row y is at y % 4 */
} Wavelet;

/* The last rows of one masking at one level. Row y is at y % 2, or y % 3 for `neighbours`. */
typedef struct Window {
    void *signal[2][ADM_POOLS][ADM_BANDS];
    void *centre[2][ADM_POOLS];
    void *neighbours[3][ADM_POOLS];
} Window;

typedef struct MaskingWindows {
    Window wide[ADM_LEVELS];
    Window narrow;
    bool is_wide[3]; /* level 0 has row y only in its wide window, at y % 3 */
} MaskingWindows;

typedef struct Strip {
    const Pass *pass;
    const AdmPlan *plan;
    const Frames *frames;
    AdmSums *sums;
    AdmAxis rows[ADM_LEVELS];
    Layout layout[ADM_LEVELS];
    int32_t *narrow_floors;
    int narrow_limits[VX_MAX_VARIANTS];
    Wavelet *wavelets;           /* the reference's, then each input's */
    MaskingWindows *all_windows; /* for each input and masking */

    /* For the row in hand. */
    uint8_t *padded[2];
    Columns columns;
    WideBands details[2]; /* the reference's and the input's; narrow at level 0 */
    WideBands widened[2];
    WideBands restored;
    WideBands raised;
    int32_t *lists[ADM_BANDS];
    int32_t *column_sums;
    vm16 *narrow_aligned;
    vm32 *wide_aligned;
} Strip;

static size_t lane_bytes(int level)
{
    return level == 0 ? 2 : 4;
}

static Interval columns_read(const Layout *layout)
{
    return (Interval){2 * layout->origin - 1, 2 * (layout->origin + layout->pairs) - 1};
}

static void place_columns(Layout layouts[ADM_LEVELS], const AdmPlan *plan)
{
    for (int level = ADM_LEVELS - 1; level >= 0; level--) {
        const AdmAxis *axis = &plan->level[level].columns;
        const int lanes = level == 0 ? LANES16 : LANES32;
        Layout *layout = &layouts[level];
        layout->skipped = VX_ROUND_UP(axis->detail.first - axis->computed.first, lanes);
        layout->origin = axis->detail.first - layout->skipped;
        layout->outputs = VX_ROUND_UP(axis->computed.end - layout->origin, lanes);
        layout->pairs = VX_ROUND_UP(axis->computed.end - layout->origin + 1, lanes);
        layout->details = VX_ROUND_UP(vx_interval_length(axis->detail), lanes);
        const Interval read = level + 1 < ADM_LEVELS ? columns_read(layout + 1) : axis->detail;
        const int before = VX_ROUND_UP(VX_MAX(layout->origin - read.first, 1), lanes);
        layout->kept = (Interval){layout->origin - before,
                                  VX_MAX(layout->origin + layout->outputs + 2, read.end)};
    }
}

static void carve_window(Carver *carver, Window *window, size_t row_bytes)
{
    for (int pool = 0; pool < ADM_POOLS; pool++) {
        for (int row = 0; row < 2; row++) {
            for (int band = 0; band < ADM_BANDS; band++)
                window->signal[row][pool][band] = vx_carve(carver, row_bytes);
            window->centre[row][pool] = vx_carve(carver, row_bytes);
        }
        for (int row = 0; row < 3; row++)
            window->neighbours[row][pool] = vx_carve(carver, row_bytes);
    }
}

static void carve_bands(Carver *carver, int32_t *bands[ADM_BANDS], size_t row_bytes)
{
    for (int band = 0; band < ADM_BANDS; band++)
        bands[band] = vx_carve(carver, row_bytes);
}

/* The rows in which the padding is read before it is written. */
static void carve_wavelets(Strip *strip, Carver *carver)
{
    const size_t pairs = (size_t)strip->layout[0].pairs + LANES16;
    for (int i = 0; i < 2; i++) {
        strip->padded[i] = vx_carve(carver, 4 * pairs);
        for (int f = 0; f < FILTERS; f++)
            strip->columns.row[f][i] = vx_carve(carver, 2 * pairs + 4 * V_BYTES);
    }
    const int pictures = 1 + strip->pass->inputs;
    strip->wavelets = vx_carve(carver, (size_t)pictures * sizeof(Wavelet));
    for (int i = 0; i < pictures; i++) {
        Wavelet wavelet = {.above = vx_carve(carver, 8 * pairs)};
        for (int level = 0; level < ADM_LEVELS; level++)
            for (int row = 0; row < 4; row++)
                wavelet.approximation[level][row] =
                    vx_carve(carver, (size_t)vx_interval_length(strip->layout[level].kept) *
                                         lane_bytes(level));
        if (strip->wavelets)
            strip->wavelets[i] = wavelet;
    }
}

static void carve_all_windows(Strip *strip, Carver *carver)
{
    const int count = strip->pass->inputs * strip->plan->masking_count;
    strip->all_windows = vx_carve(carver, (size_t)count * sizeof(MaskingWindows));
    for (int i = 0; i < count; i++) {
        MaskingWindows windows = {0};
        carve_window(carver, &windows.narrow, 2 * (size_t)strip->layout[0].details);
        for (int level = ADM_LEVELS - 1; level >= 0; level--)
            carve_window(carver, &windows.wide[level], 4 * (size_t)strip->layout[level].details);
        if (strip->all_windows)
            strip->all_windows[i] = windows;
    }
}

static size_t lay_out(Strip *strip, void *scratch)
{
    Carver carver = {0};
    carve_wavelets(strip, &carver);
    if (scratch) {
        memset(scratch, 0, carver.used);
        carver = (Carver){scratch, 0};
        carve_wavelets(strip, &carver);
    }
    const size_t row_bytes = 4 * (size_t)strip->layout[0].outputs + 4 * V_BYTES;
    for (int i = 0; i < 2; i++) {
        carve_bands(&carver, strip->details[i].band, row_bytes);
        carve_bands(&carver, strip->widened[i].band, row_bytes);
    }
    carve_bands(&carver, strip->restored.band, row_bytes);
    carve_bands(&carver, strip->raised.band, row_bytes);
    carve_bands(&carver, strip->lists, row_bytes);
    strip->column_sums = vx_carve(&carver, row_bytes);
    strip->narrow_aligned = vx_carve(&carver, row_bytes);
    strip->wide_aligned = vx_carve(&carver, row_bytes);
    strip->narrow_floors = vx_carve(&carver, row_bytes);
    for (int level = 0; level < ADM_LEVELS; level++) {
        Layout *layout = &strip->layout[level];
        layout->inside = vx_carve(&carver, lane_bytes(level) * (size_t)layout->details);
        layout->floors = vx_carve(&carver, 4 * (size_t)layout->details);
    }
    carve_all_windows(strip, &carver);
    vx_carve(&carver, 2 * V_BYTES); /* pooling loads a step beyond each row */
    return carver.used;
}

static void mark_pooled_columns(const Strip *strip)
{
    for (int level = 0; level < ADM_LEVELS; level++) {
        const Layout *layout = &strip->layout[level];
        const AdmAxis *axis = &strip->plan->level[level].columns;
        for (int i = 0; i < layout->details; i++) {
            const bool inside = vx_interval_has(axis->pooled, axis->detail.first + i);
            layout->floors[i] = inside ? NEGLIGIBLE_EXCESS : INT32_MAX;
            if (level == 0)
                ((int16_t *)layout->inside)[i] = (int16_t)-inside;
            else
                ((int32_t *)layout->inside)[i] = -inside;
        }
    }
    for (int i = 0; i < strip->layout[0].details; i += LANES16) {
        const vi16 inside = v_load_i16((const int16_t *)strip->layout[0].inside + i);
        const vi32 zipped[2] = {(vi32)v_zip_low_16(inside, inside),
                                (vi32)v_zip_high_16(inside, inside)};
        for (int k = 0; k < 2; k++)
            v_store_i32(strip->narrow_floors + i + k * LANES32,
                        (zipped[k] & NARROW_FLOOR) | (~zipped[k] & INT32_MAX));
    }
}
