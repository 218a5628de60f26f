/*
 * A band is measured tile by tile, within the first cache. The filter down stores its results
 * transposed, with a row in each lane, so the filter across also runs along whole vectors.
 */
#include "metric/float_vif/float_vif.h"
#include "metric/float_vif/simd_run.h"
#include "metric/float_vif/simd_terms.h"
#include "simd/blocks.h"

/* Longer runs share more products, but need a register for each tap of the filter. */
#if defined(SIMD_AVX2)
enum { BAND = 8, RUN_ACROSS = 8 };
#else
enum { BAND = FLOAT_VIF_BAND, RUN_ACROSS = LONGEST_RUN };
#endif

enum {
    SHELVES = BAND / LANES32, /* a band's rows, as many at a time as there are lanes */
    MOST_LEAD = VX_MAX_TAPS / 2,
    SHELF_PITCH = TILE + 2 * MOST_LEAD + 1, /* odd, to spread the maps over the cache's sets */
    SIDE_MAPS = MEAN_COUNT - MEAN_Y,
};

/* One of the means. A shelf starts with the columns that the filter across reads left of the tile,
 * and that filter's results replace them. */
typedef vf32 Map[SHELVES][SHELF_PITCH];

typedef struct Band {
    Filter filter;
    const Pass *pass;
    const FloatVifPlan *plan;
    const FloatVifWindow *windows;
    Map *maps; /* the reference's, then each input's */
    int64_t *sums;
    int scale;
    int height;
    int lead;  /* the filter's radius, in whole vectors: the tile's left edge in a shelf */
    int slack; /* what that adds to the radius */
    float least_noise;
} Band;

static size_t maps_size(const Pass *pass)
{
    return sizeof(Map) * (MEAN_Y + SIDE_MAPS * pass->inputs);
}

static int half_row_pitch(const FloatVifPlan *plan)
{
    return vx_row_pitch(plan->size[1].width + FLOAT_VIF_MARGIN, sizeof(float));
}

static size_t scratch_size(const Pass *pass)
{
    return maps_size(pass) + sizeof(float) * half_row_pitch(pass->plan) * 2 * FLOAT_VIF_BATCH;
}

/* Four rows of LANES32 columns go to four lanes of as many vectors. */
VX_INLINE void store_transposed(float *to, const vf32 *rows)
{
    const vi32 a = (vi32)rows[0], b = (vi32)rows[1], c = (vi32)rows[2], d = (vi32)rows[3];
    const vi64 upper[2] = {(vi64)v_zip_low_32(a, b), (vi64)v_zip_high_32(a, b)};
    const vi64 lower[2] = {(vi64)v_zip_low_32(c, d), (vi64)v_zip_high_32(c, d)};
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 4; i++) {
        const vi64 column = i % 2 ? v_zip_high_64(upper[i / 2], lower[i / 2])
                                  : v_zip_low_64(upper[i / 2], lower[i / 2]);
        v_store_blocks_f32(to + i * LANES32, (ptrdiff_t)4 * LANES32, (vf32)column);
    }
}

VX_INLINE void run_down(int taps, const Filter *filter, Line line, Map map, int at)
{
    vf32 rows[BAND];
    filter_run(taps, filter, line, 1, BAND, rows);
    VX_UNROLL
    for (int y = 0; y < BAND; y += 4)
        store_transposed((float *)&map[y / LANES32][at] + y % LANES32, rows + y);
}

/* Each filters a vector of columns from x on, into a map from `at` on. */
static __attribute__((noinline)) void samples_down(const Filter *filter, const float *const *rows,
                                                   int x, Map map, int at)
{
    const Line line = {LINE_DOWN, .rows = rows, .x = x};
    WITH_CONSTANT_TAPS(filter->gaussian->count, run_down, filter, line, map, at);
}

static __attribute__((noinline)) void products_down(const Filter *filter, const float *const *rows,
                                                    const float *const *factors, int x, Map map,
                                                    int at)
{
    const Line line = {LINE_DOWN_PRODUCTS, .rows = rows, .factors = factors, .x = x};
    WITH_CONSTANT_TAPS(filter->gaussian->count, run_down, filter, line, map, at);
}

VX_INLINE Map *maps_of(const Band *band, int side)
{
    return band->maps + (side ? MEAN_Y + (side - 1) * SIDE_MAPS : 0);
}

/* Fills a side's maps from `first` to `end`, for the tile whose first column is `left`. */
static void filter_down(const Band *band, int side, int left, int first, int end)
{
    const float *const *rows = band->windows[side];
    Map *maps = maps_of(band, side);
    for (int at = first; at < end; at += LANES32) {
        const int x = left - band->lead + at;
        samples_down(&band->filter, rows, x, maps[0], at);
        products_down(&band->filter, rows, rows, x, maps[1], at);
        if (side)
            products_down(&band->filter, rows, band->windows[0], x, maps[2], at);
    }
}

VX_INLINE void runs_across(int taps, const Filter *filter, vf32 *shelf, int columns)
{
    const Filter own = *filter; /* which no store can change, so that it stays in registers */
    for (vf32 *run = shelf; run < shelf + columns; run += RUN_ACROSS)
        filter_run(taps, &own, (Line){LINE_IN_ORDER, .vectors = run}, 1, RUN_ACROSS, run);
}

static __attribute__((noinline)) const vf32 *filter_across(const Band *band, vf32 *shelf,
                                                           int columns)
{
    const Filter *filter = &band->filter;
    WITH_CONSTANT_TAPS(filter->gaussian->count, runs_across, filter, shelf + band->slack, columns);
    return shelf + band->slack;
}

static void measure_shelf(const Band *band, int shelf, int columns)
{
    const FloatVifVariant *variants = band->plan->variants;
    const int count = band->pass->variant_count;
    Means means = {.columns = columns, .rows = VX_MIN(band->height - shelf * LANES32, LANES32)};
    for (int m = MEAN_X; m < MEAN_Y; m++)
        means.maps[m] = filter_across(band, band->maps[m][shelf], columns);
    const bool flat = all_flat(&means, band->least_noise);
    for (int v = 0; v < count; v++)
        band->sums[float_vif_sum_at(0, band->scale, v, count)] +=
            flat ? sum_flat_denominators(&means) : sum_denominators(&means, variants[v].noise);

    for (int side = 1; side <= band->pass->inputs; side++) {
        for (int m = MEAN_Y; m < (flat ? MEAN_XY : MEAN_COUNT); m++)
            means.maps[m] = filter_across(band, maps_of(band, side)[m - MEAN_Y][shelf], columns);
        for (int v = 0; v < count; v++)
            band->sums[float_vif_sum_at(side, band->scale, v, count)] +=
                flat ? sum_flat_numerators(&means, variants[v])
                     : sum_numerators(&means, variants[v]);
    }
}

/* The columns that the next tile shares with this one are filtered down only once. */
static void carry_columns(const Band *band)
{
    enum { GROUP = 4 };
    const int first = band->slack / GROUP * GROUP, end = 2 * band->lead;
    for (Map *map = band->maps; map < maps_of(band, band->pass->inputs + 1); map++) {
        for (int shelf = 0; shelf < SHELVES; shelf++) {
            for (vf32 *to = (*map)[shelf] + first; to < (*map)[shelf] + end; to += GROUP) {
                VX_UNROLL
                for (int i = 0; i < GROUP; i++) {
                    SETTLE(to[TILE + i]); /* or this becomes a call of memmove */
                    to[i] = to[TILE + i];
                }
            }
        }
    }
}

static void measure(const Pass *pass, int scale, const FloatVifWindow *windows, int height,
                    void *scratch, int64_t *sums)
{
    const FloatVifPlan *plan = pass->plan;
    const int width = plan->size[scale].width, radius = plan->filter[scale].count / 2;
    const int lead = VX_ROUND_UP(radius, LANES32);
    Band band = {filter_of(&plan->filter[scale]),
                 pass,
                 plan,
                 windows,
                 scratch,
                 sums,
                 scale,
                 height,
                 lead,
                 lead - radius,
                 plan->variants[0].noise};
    for (int v = 1; v < pass->variant_count; v++)
        band.least_noise = VX_MIN(band.least_noise, plan->variants[v].noise);

    for (int left = 0; left < width; left += TILE) {
        const int columns = VX_MIN(TILE, width - left);
        for (int side = 0; side <= pass->inputs; side++)
            filter_down(&band, side, left, left ? 2 * lead : 0, 2 * lead + columns);
        for (int shelf = 0; shelf * LANES32 < height; shelf++)
            measure_shelf(&band, shelf, columns);
        carry_columns(&band);
    }
}

/* Filters a batch down. Each of its rows becomes two, of the even and of the odd columns. */
VX_INLINE void split_down(int taps, const Filter *filter, const float *const *window, int width,
                          float *halves, ptrdiff_t pitch)
{
    const int reach = (filter->gaussian->count / 2 + 1) / 2;
    for (ptrdiff_t x = -VX_ROUND_UP(reach, LANES32); x < width + reach; x += LANES32) {
        vf32 low[FLOAT_VIF_BATCH], high[FLOAT_VIF_BATCH];
        Line line = {LINE_DOWN, .rows = window, .x = 2 * x};
        filter_run(taps, filter, line, 2, FLOAT_VIF_BATCH, low);
        line.x += LANES32;
        filter_run(taps, filter, line, 2, FLOAT_VIF_BATCH, high);
        VX_UNROLL
        for (ptrdiff_t y = 0; y < FLOAT_VIF_BATCH; y++) {
            v_store_i32(halves + 2 * y * pitch + x, v_even_32((vi32)low[y], (vi32)high[y]));
            v_store_i32(halves + (2 * y + 1) * pitch + x, v_odd_32((vi32)low[y], (vi32)high[y]));
        }
    }
}

static void decimate(const Pass *pass, int scale, const FloatVifWindow window, int height,
                     void *scratch, float *const *out)
{
    const FloatVifPlan *plan = pass->plan;
    const Gaussian *gaussian = &plan->filter[scale];
    const Filter filter = filter_of(gaussian);
    const int width = plan->size[scale].width;
    const ptrdiff_t pitch = half_row_pitch(plan);
    float *halves = (float *)((char *)scratch + maps_size(pass)) + FLOAT_VIF_MARGIN / 2;
    WITH_CONSTANT_TAPS(gaussian->count, split_down, &filter, window, width, halves, pitch);
    for (int y = 0; y < height; y++) {
        const float *shifted[VX_MAX_TAPS];
        for (int k = 0; k < gaussian->count; k++) {
            const int offset = k - gaussian->count / 2;
            shifted[k] = halves + (2 * y + (offset & 1)) * pitch + (offset >> 1);
        }
        plan->rows->combine(shifted, gaussian->taps, gaussian->count, width, out[y]);
    }
}

const FloatVifForm SIMD_NAME(vx_float_vif_form) = {BAND, scratch_size, measure, decimate};
