/* Fixed-point ADM in plain C: the reference for the other forms. */
#include "metric/adm/exact.h"
#include "metric/adm/walk.h"

typedef int32_t *BandRows[ADM_BANDS];

/* One picture's wavelet at one level. */
typedef struct Bands {
    int32_t *approximation[4]; /* row y is at y % 4 */
    BandRows detail;
} Bands;

/* The last three rows that one numerator needs at one level; row y is at y % 3. */
typedef struct Window {
    BandRows signal[3];
    int32_t *to_neighbours[3]; /* the masker's shares, summed over the bands */
    int32_t *to_centre[3];
} Window;

typedef struct Strip {
    const Pass *pass;
    const AdmPlan *plan;
    const Frames *frames;
    AdmSums *sums;
    AdmAxis rows[ADM_LEVELS];
    int32_t *samples[4];
    int32_t *low, *high;           /* after the vertical pass */
    Bands (*bands)[ADM_LEVELS];    /* the reference's, then each input's */
    Window (*windows)[ADM_LEVELS]; /* indexed like the sums */
} Strip;

static void carve_rows(Carver *carver, int32_t **rows, int count, int width)
{
    for (int i = 0; i < count; i++)
        rows[i] = vx_carve(carver, (size_t)width * sizeof(int32_t));
}

static size_t lay_out(Strip *strip, const Pass *pass, void *scratch)
{
    const AdmPlan *plan = pass->plan;
    const int windows = vx_adm_numerator(plan, pass->inputs, 0, 0);
    Carver carver = {scratch, 0};
    carve_rows(&carver, strip->samples, 4, pass->format.width[0]);
    carve_rows(&carver, &strip->low, 1, pass->format.width[0]);
    carve_rows(&carver, &strip->high, 1, pass->format.width[0]);
    strip->bands = vx_carve(&carver, (size_t)(1 + pass->inputs) * sizeof *strip->bands);
    strip->windows = vx_carve(&carver, (size_t)windows * sizeof *strip->windows);
    for (int level = 0; level < ADM_LEVELS; level++) {
        const int width = plan->level[level].columns.length;
        for (int i = 0; i <= pass->inputs; i++) {
            Bands unused, *bands = scratch ? &strip->bands[i][level] : &unused;
            carve_rows(&carver, bands->approximation, 4, width);
            carve_rows(&carver, bands->detail, ADM_BANDS, width);
        }
        for (int i = 1; i < windows; i++) {
            Window unused, *window = scratch ? &strip->windows[i][level] : &unused;
            for (int row = 0; row < 3; row++)
                carve_rows(&carver, window->signal[row], ADM_BANDS, width);
            carve_rows(&carver, window->to_neighbours, 3, width);
            carve_rows(&carver, window->to_centre, 3, width);
        }
    }
    return carver.used;
}

/* Row y of what `level` transforms, in the columns `read`. */
static const int32_t *input_row(const Strip *strip, int picture, int level, int y, Interval read)
{
    if (level > 0)
        return strip->bands[picture][level - 1].approximation[y % 4];
    const uint8_t *row = vx_row(vx_luma_of_side(strip->frames, picture), y);
    const int depth = strip->pass->format.depth;
    int32_t *centred = strip->samples[y % 4];
    for (int x = read.first; x < read.end; x++)
        centred[x] = vx_sample(row, x, depth > 8) - (1 << (depth - 1));
    return centred;
}

static void transform_row(const Strip *strip, int picture, int level, int y)
{
    const Format *format = &strip->pass->format;
    const int vertical_shift = level == 0 ? format->depth : level == 1 ? 0 : 16;
    const int horizontal_shift = level % 2 ? 15 : 16;
    const int width = vx_adm_band_length(format->width[0], level - 1);
    const int height = vx_adm_band_length(format->height[0], level - 1);
    const Interval columns = strip->plan->level[level].columns.computed;
    const Interval read = {VX_MAX(2 * columns.first - 1, 0), VX_MIN(2 * columns.end + 1, width)};

    const int32_t *in[4];
    for (int k = 0; k < 4; k++)
        in[k] = input_row(strip, picture, level, vx_mirror_unevenly(2 * y - 1 + k, height), read);
    for (int x = read.first; x < read.end; x++) {
        const int32_t column[4] = {in[0][x], in[1][x], in[2][x], in[3][x]};
        filter_taps(column, vertical_shift, &strip->low[x], &strip->high[x]);
    }

    const Bands *out = &strip->bands[picture][level];
    for (int x = columns.first; x < columns.end; x++) {
        int32_t low[4], high[4];
        VX_UNROLL
        for (int k = 0; k < 4; k++) {
            low[k] = strip->low[vx_mirror_unevenly(2 * x - 1 + k, width)];
            high[k] = strip->high[vx_mirror_unevenly(2 * x - 1 + k, width)];
        }
        filter_taps(low, horizontal_shift, &out->approximation[y % 4][x], &out->detail[BAND_V][x]);
        filter_taps(high, horizontal_shift, &out->detail[BAND_H][x], &out->detail[BAND_D][x]);
    }
}

static void pool_reference_row(const Strip *strip, int level)
{
    const AdmLevel *shape = &strip->plan->level[level];
    for (int band = 0; band < ADM_BANDS; band++) {
        const int32_t *o = strip->bands[0][level].detail[band];
        uint64_t sum = 0;
        for (int x = shape->columns.pooled.first; x < shape->columns.pooled.end; x++)
            sum += denominator_term(level, o[x], shape->reference_term_shift);
        strip->sums[0].band[level][band] += round_shift_unsigned(sum, shape->reference_row_shift);
    }
}

/* Splits the distorted detail into the restored and the added part. */
static void decouple_row(const Bands *reference, const Bands *distorted, Interval columns,
                         double gain, BandRows restored, BandRows added)
{
    int32_t *const *o = reference->detail, *const *t = distorted->detail;
    for (int x = columns.first; x < columns.end; x++) {
        const bool aligned = is_aligned(o[BAND_H][x], o[BAND_V][x], t[BAND_H][x], t[BAND_V][x]);
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t plain = restored_part(o[band][x], t[band][x]);
            restored[band][x] = aligned ? with_gain(plain, t[band][x], gain) : plain;
            added[band][x] = (int32_t)((int64_t)t[band][x] - restored[band][x]);
        }
    }
}

static void spread_masker(int level, const uint32_t *weight, Interval columns, BandRows masker,
                          int32_t *to_neighbours, int32_t *to_centre)
{
    for (int x = columns.first; x < columns.end; x++) {
        to_neighbours[x] = to_centre[x] = 0;
        for (int band = 0; band < ADM_BANDS; band++) {
            const uint32_t strength = weighted(level == 0, band, weight[band], masker[band][x]);
            to_neighbours[x] += neighbour_share(level == 0, strength);
            to_centre[x] += centre_share(level == 0, strength);
        }
    }
}

static void pool_row(const AdmLevel *shape, int level, const uint32_t *weight, const Window *window,
                     int y, uint64_t sums[ADM_BANDS])
{
    const int32_t *above = window->to_neighbours[vx_mirror_unevenly(y - 1, shape->rows.length) % 3];
    const int32_t *beside = window->to_neighbours[y % 3];
    const int32_t *below = window->to_neighbours[vx_mirror_unevenly(y + 1, shape->rows.length) % 3];
    uint64_t row[ADM_BANDS] = {0};
    for (int x = shape->columns.pooled.first; x < shape->columns.pooled.end; x++) {
        int64_t shares = (int64_t)window->to_centre[y % 3][x] - beside[x];
        VX_UNROLL
        for (int dx = -1; dx <= 1; dx++) {
            const int at = vx_mirror_unevenly(x + dx, shape->columns.length);
            shares += (int64_t)above[at] + beside[at] + below[at];
        }
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const uint32_t signal =
                signal_of(level == 0, band, weight[band], window->signal[y % 3][band][x]);
            row[band] += numerator_term(level == 0, band, signal,
                                        threshold_of(level == 0, band, (uint32_t)shares),
                                        shape->term_shift[band]);
        }
    }
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] += (uint64_t)round_shift((int64_t)row[band], shape->row_shift);
}

static void mask_row(const Strip *strip, int input, int masking_index, int level, int y)
{
    const AdmLevel *shape = &strip->plan->level[level];
    const AdmMasking *masking = &strip->plan->masking[masking_index];
    const uint32_t *weight = masking->weight[level];
    const int first = vx_adm_numerator(strip->plan, input, masking_index, 0);
    Window *windows[ADM_POOLS] = {&strip->windows[first][level], &strip->windows[first + 1][level]};

    decouple_row(&strip->bands[0][level], &strip->bands[1 + input][level], shape->columns.detail,
                 masking->gain, windows[POOL_DETAIL]->signal[y % 3],
                 windows[POOL_AIM]->signal[y % 3]);
    const Interval ready = vx_adm_rows_to_pool(&strip->rows[level], y);
    for (int pool = 0; pool < ADM_POOLS && pool < masking->pools; pool++) {
        const Window *window = windows[pool];
        spread_masker(level, weight, shape->columns.detail, windows[1 - pool]->signal[y % 3],
                      window->to_neighbours[y % 3], window->to_centre[y % 3]);
        for (int row = ready.first; row < ready.end; row++)
            pool_row(shape, level, weight, window, row, strip->sums[first + pool].band[level]);
    }
}

static void compare_row(const Strip *strip, int input, int level, int y)
{
    for (int masking = 0; masking < strip->plan->masking_count; masking++)
        if (level >= strip->plan->masking[masking].first_level)
            mask_row(strip, input, masking, level, y);
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    Strip strip = {.pass = pass, .plan = pass->plan, .frames = frames, .sums = sums};
    lay_out(&strip, pass, scratch);
    vx_adm_axes(pass->format.height[0], part, pass->parts, strip.rows);
    walk_rows(&strip, pass, strip.rows);
}

static size_t scratch_size(const Pass *pass)
{
    Strip strip;
    return lay_out(&strip, pass, NULL);
}

const AdmForm vx_adm_form_c = {measure, scratch_size};
