/* CAMBI's vector form. Each scale streams by rows and leaves the next one in a small plane. */
#include "metric/cambi/pool.h"
#include "metric/cambi/simd_count.h"

typedef struct Work {
    Masker masker;
    Counter counter;
    ptrdiff_t stride;
    uint16_t *marked;   /* two rows of the first scale */
    uint16_t *across;   /* two rows of the horizontal mode filter */
    uint16_t *filtered; /* marked */
    uint16_t *levels;
    ptrdiff_t plane_stride;
    uint16_t *plane; /* marked; each later scale overwrites the rows that it has read */
} Work;

static size_t lay_out(Work *work, const CambiPlan *plan, const CambiGeometry *geometry,
                      void *scratch)
{
    Carver carver = {scratch, 0};
    const int width = geometry->scale[0].width;
    const CambiScale *second = &geometry->scale[1];
    *work = (Work){.stride = padded_width(width), .plane_stride = padded_width(second->width)};
    work->masker = masker_lay_out(geometry, &carver);
    work->marked = carve_rows(&carver, 2, width, sizeof(uint16_t));
    work->across = carve_rows(&carver, 2, width, sizeof(uint16_t));
    work->filtered = carve_rows(&carver, 1, width, sizeof(uint16_t));
    work->levels = carve_rows(&carver, 1, width, sizeof(uint16_t));
    work->plane = carve_rows(&carver, second->height, second->width, sizeof(uint16_t));
    work->counter = counter_lay_out(plan, geometry, &carver);
    return carver.used;
}

static uint16_t *marked_row(const Work *work, int scale, int y)
{
    return scale ? work->plane + y * work->plane_stride : work->marked + y % 2 * work->stride;
}

/* Repeating the end samples makes the horizontal filter leave them as they are. */
static const uint16_t *fetch_row(Work *work, int scale, int y, int width)
{
    uint16_t *row = marked_row(work, scale, y);
    if (scale == 0)
        masker_row(&work->masker, y, row);
    row[-1] = row[0];
    row[width] = row[width - 1];
    return row;
}

/* vx_cambi_mode in each lane. */
VX_INLINE vi16 mode(vi16 a, vi16 b, vi16 c)
{
    const vi16 low = v_min_i16(b, c);
    const vi16 high = v_max_i16(b, c);
    return v_select_16(v_equal_16(a, high) | v_equal_16(low, high), high, v_min_i16(a, low));
}

VX_INLINE vi16 mode_across(const uint16_t *row)
{
    return mode(v_load_i16(row - 1) & INT16_MAX, v_load_i16(row) & INT16_MAX,
                v_load_i16(row + 1) & INT16_MAX);
}

static void filter_across(uint16_t *to, const uint16_t *row, int width)
{
    for (int x = 0; x < width; x += LANES16)
        v_store_i16(to + x, mode_across(row + x));
}

/* Makes row y of `filtered` and `levels`. The first and last rows are not filtered. */
static void filter_row(Work *work, const CambiScale *size, int scale, int y)
{
    const int width = size->width;
    const bool last = y + 1 == size->height;
    const uint16_t *row = y == 0 ? fetch_row(work, scale, 0, width) : marked_row(work, scale, y);
    const uint16_t *below = last ? row : fetch_row(work, scale, y + 1, width);
    uint16_t *here = work->across + y % 2 * work->stride;
    uint16_t *other = work->across + (y + 1) % 2 * work->stride;
    if (y == 0) {
        filter_across(here, row, width);
        filter_across(other, below, width);
    }

    const CambiSteps *steps = &work->counter.plan->steps;
    const vu16 first_counted = v_set_u16(steps->first_counted);
    const vu16 level_count = v_set_u16(count_levels(steps));
    uint16_t *const filtered = work->filtered;
    uint16_t *const levels = work->levels;
    const bool inner = y > 0 && !last;
    for (int x = 0; x < width; x += LANES16) {
        vu16 marked = v_load_u16(row + x);
        if (inner) {
            const vi16 next = mode_across(below + x);
            const vi16 codes = mode(next, v_load_i16(here + x), v_load_i16(other + x));
            v_store_i16(other + x, next);
            marked = (marked & CAMBI_NOT_FLAT) | (vu16)codes;
        }
        v_store_u16(filtered + x, marked);
        v_store_u16(levels + x, v_subs_u16(level_count, marked - first_counted));
    }
    memset(levels + width, 0, ROW_MARGIN * sizeof *levels);
}

static void halve_row(Work *work, int y, int width)
{
    uint16_t *to = work->plane + y / 2 * work->plane_stride;
    const uint16_t *from = work->filtered;
    for (int x = 0; x < width; x += 2 * LANES16)
        v_store_u16(to + x / 2, load_even_samples(from + x));
}

static uint64_t pool_scale(const CambiPicture *picture, Work *work, int scale)
{
    const CambiScale *size = &picture->geometry->scale[scale];
    Counter *counter = &work->counter;
    const int window = counter->window;
    counter_start_scale(counter, size->width);
    for (int y = 0; y < size->height + window; y++) {
        if (y < size->height) {
            filter_row(work, size, scale, y);
            if (y % 2 == 0)
                halve_row(work, y, size->width);
            find_runs(counter, y, work->levels);
            count_runs(counter, y, true);
        }
        if (y >= window)
            count_runs(counter, y - window, false);

        const int centre = y - window / 2;
        if (centre < 0 || centre >= size->height)
            continue;
        if (picture->heat)
            score_and_draw_runs(counter, centre,
                                picture->heat + size->start + (size_t)centre * size->width);
        else
            score_runs(counter, centre);
    }
    return counter_pool(counter, size->pooled);
}

static size_t scratch_size(const CambiPlan *plan, const CambiGeometry *geometry)
{
    return lay_out(&(Work){0}, plan, geometry, NULL);
}

__attribute__((nonnull)) static void measure(const CambiPicture *picture, void *scratch)
{
    Work work;
    lay_out(&work, picture->plan, picture->geometry, scratch);
    masker_start(&work.masker, picture);
    counter_start(&work.counter);
    for (int scale = 0; scale < CAMBI_SCALES; scale++)
        picture->sums->pooled[scale] = pool_scale(picture, &work, scale);
}

const CambiForm SIMD_NAME(vx_cambi_form) = {scratch_size, measure};
