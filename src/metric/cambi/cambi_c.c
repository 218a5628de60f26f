/* CAMBI in plain C, one step after the other on a picture that shrinks in place. */
#include <string.h>

#include "metric/cambi/forms.h"
#include "metric/cambi/pool.h"

typedef struct Work {
    int width;
    int height;
    uint16_t *picture;
    uint8_t *mask;
    uint16_t *rows;   /* three, of the horizontal mode filter */
    uint8_t *equal;   /* CAMBI_MASK_SIDE rows: does a sample equal its two neighbours? */
    uint8_t *columns; /* the sums of those rows, between margins */
    uint16_t *counts; /* for each code and column, in the window around the current row */
    float *values;    /* the banding values that are not 0 */
} Work;

static size_t count_bytes(const CambiSteps *steps, int width)
{
    return sizeof(uint16_t) * width * (steps->last_counted - steps->first_counted + 1);
}

static size_t lay_out(Work *work, const CambiPlan *plan, const CambiGeometry *geometry,
                      void *scratch)
{
    Carver carver = {scratch, 0};
    const size_t width = geometry->width;
    const CambiScale *largest = &geometry->scale[0];
    *work = (Work){.width = geometry->width, .height = geometry->height};
    work->picture = vx_carve(&carver, width * geometry->height * sizeof(uint16_t));
    work->mask = vx_carve(&carver, width * geometry->height);
    work->rows = vx_carve(&carver, 3 * width * sizeof(uint16_t));
    work->equal = vx_carve(&carver, CAMBI_MASK_SIDE * width);
    work->columns = vx_carve(&carver, width + CAMBI_MASK_SIDE);
    work->counts = vx_carve(&carver, count_bytes(&plan->steps, largest->width));
    work->values = vx_carve(&carver, sizeof(float) * largest->width * largest->height);
    return carver.used;
}

static void read_picture(const CambiPicture *picture, Work *work)
{
    const CambiGeometry *geometry = picture->geometry;
    const int depth = picture->plan->depth;
    uint16_t *to = work->picture;
    for (int y = 0; y < work->height; y++) {
        const uint8_t *row = vx_row(picture->luma, geometry->row_from ? geometry->row_from[y] : y);
        for (int x = 0; x < work->width; x++) {
            const int column = geometry->column_from ? geometry->column_from[x] : x;
            *to++ = vx_cambi_code(vx_sample(row, column, depth > 8), depth);
        }
    }
}

static void smooth(Work *work)
{
    for (int y = 0; y < work->height; y++) {
        uint16_t *row = work->picture + (size_t)y * work->width;
        const uint16_t *below = y + 1 < work->height ? row + work->width : row;
        for (int x = 0; x < work->width; x++) {
            const int right = VX_MIN(x + 1, work->width - 1);
            row[x] = (row[x] + row[right] + below[x] + below[right]) >> 2;
        }
    }
}

static bool equals_neighbours(const Work *work, int y, int x)
{
    const uint16_t *at = work->picture + (size_t)y * work->width + x;
    return (at[0] == at[x + 1 < work->width]) &
           (at[0] == at[y + 1 < work->height ? work->width : 0]);
}

static void mask_flat_areas(Work *work, int threshold)
{
    const int width = work->width;
    uint8_t *columns = work->columns + CAMBI_MASK_RADIUS;
    memset(work->equal, 0, (size_t)CAMBI_MASK_SIDE * width);
    memset(work->columns, 0, width + CAMBI_MASK_SIDE);
    for (int y = 0; y < work->height + CAMBI_MASK_RADIUS; y++) {
        uint8_t *oldest = work->equal + y % CAMBI_MASK_SIDE * width;
        for (int x = 0; x < width; x++) {
            const bool equal = y < work->height && equals_neighbours(work, y, x);
            columns[x] += equal - oldest[x];
            oldest[x] = equal;
        }
        if (y < CAMBI_MASK_RADIUS)
            continue;
        uint8_t *mask = work->mask + (size_t)(y - CAMBI_MASK_RADIUS) * width;
        for (int x = 0; x < width; x++) {
            uint8_t sum = 0;
            for (int i = -CAMBI_MASK_RADIUS; i <= CAMBI_MASK_RADIUS; i++)
                sum += columns[x + i];
            mask[x] = sum > threshold;
        }
    }
}

static void halve(Work *work)
{
    size_t to = 0;
    for (int y = 0; y < work->height; y += 2) {
        for (int x = 0; x < work->width; x += 2, to++) {
            work->picture[to] = work->picture[(size_t)y * work->width + x];
            work->mask[to] = work->mask[(size_t)y * work->width + x];
        }
    }
    work->width = (work->width + 1) / 2;
    work->height = (work->height + 1) / 2;
}

static void filter_modes(Work *work)
{
    const int width = work->width;
    for (int y = 0; y < work->height; y++) {
        uint16_t *row = work->picture + (size_t)y * width;
        uint16_t *across = work->rows + y % 3 * width;
        across[0] = row[0];
        across[width - 1] = row[width - 1];
        for (int x = 1; x < width - 1; x++)
            across[x] = vx_cambi_mode(row[x - 1], row[x], row[x + 1]);
        for (int x = 0; y >= 2 && x < width; x++)
            row[x - width] =
                vx_cambi_mode(work->rows[x], work->rows[width + x], work->rows[2 * width + x]);
    }
}

static uint16_t *counts_of(const CambiSteps *steps, const Work *work, int code)
{
    if (code < steps->first_counted || code > steps->last_counted)
        return NULL;
    return work->counts + (size_t)(code - steps->first_counted) * work->width;
}

/* Puts row y into the windows (change 1) or takes it out (-1). */
static void count_row(const CambiPicture *picture, Work *work, int y, int change)
{
    if (y < 0 || y >= work->height)
        return;
    const int radius = picture->geometry->window / 2;
    for (int x = 0; x < work->width; x++) {
        const size_t at = (size_t)y * work->width + x;
        uint16_t *counts =
            work->mask[at] ? counts_of(&picture->plan->steps, work, work->picture[at]) : NULL;
        const int end = counts ? VX_MIN(x + radius + 1, work->width) : 0;
        for (int i = VX_MAX(x - radius, 0); i < end; i++)
            counts[i] += change;
    }
}

static int count_at(const CambiSteps *steps, const Work *work, int code, int x)
{
    const uint16_t *counts = counts_of(steps, work, code);
    return counts ? counts[x] : 0;
}

static float banding_value(const CambiPlan *plan, const Work *work, int code, int x)
{
    const CambiSteps *steps = &plan->steps;
    const int same = count_at(steps, work, code, x);
    float largest = 0;
    for (int step = 1; step <= steps->count; step++) {
        if (!vx_cambi_admits(steps, step, code))
            continue;
        const int above = count_at(steps, work, code + step, x);
        const int below = count_at(steps, work, code - step, x);
        const float value = vx_cambi_banding(plan->reciprocals, steps->weight[step - 1], same,
                                             VX_MAX(above, below));
        largest = VX_MAX(largest, value);
    }
    return largest;
}

static uint64_t pool_scale(const CambiPicture *picture, Work *work, const CambiScale *scale)
{
    const int radius = picture->geometry->window / 2;
    size_t count = 0;
    memset(work->counts, 0, count_bytes(&picture->plan->steps, work->width));
    for (int y = -radius; y < work->height; y++) {
        count_row(picture, work, y - radius - 1, -1);
        count_row(picture, work, y + radius, 1);
        for (int x = 0; y >= 0 && x < work->width; x++) {
            const size_t at = (size_t)y * work->width + x;
            const float value =
                work->mask[at] ? banding_value(picture->plan, work, work->picture[at], x) : 0;
            if (value == 0)
                continue;
            work->values[count++] = value;
            if (picture->heat)
                picture->heat[scale->start + at] = value;
        }
    }
    return count ? vx_cambi_sum_largest(work->values, count, VX_MIN(count, scale->pooled)) : 0;
}

static size_t scratch_size(const CambiPlan *plan, const CambiGeometry *geometry)
{
    return lay_out(&(Work){0}, plan, geometry, NULL);
}

__attribute__((nonnull)) static void measure(const CambiPicture *picture, void *scratch)
{
    Work work;
    lay_out(&work, picture->plan, picture->geometry, scratch);
    read_picture(picture, &work);
    if (picture->plan->smooth)
        smooth(&work);
    mask_flat_areas(&work, picture->geometry->flat_threshold);
    for (int s = 0; s < CAMBI_SCALES; s++) {
        if (s > 0 || picture->plan->speedup)
            halve(&work);
        filter_modes(&work);
        picture->sums->pooled[s] = pool_scale(picture, &work, &picture->geometry->scale[s]);
    }
}

const CambiForm vx_cambi_form_c = {scratch_size, measure};
