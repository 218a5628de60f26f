#include "metric/float_motion/float_motion.h"

enum { RING = FLOAT_MOTION_TAPS };

typedef struct Blurrer {
    const RowOperations *operations;
    const Gaussian *filter;
    FloatSource source;
    int height;
    float *differences[RING];
    int held[RING]; /* which row each is, plus 1 */
    float *columns;
    float *blurred[2];
    float *halved;
} Blurrer;

static void carve_rows(Blurrer *blurrer, Carver *carver, int width)
{
    for (int i = 0; i < RING; i++)
        blurrer->differences[i] = vx_carve_row(carver, width);
    blurrer->columns = vx_carve_row(carver, width);
    blurrer->blurred[0] = vx_carve_row(carver, width);
    blurrer->blurred[1] = vx_carve_row(carver, width);
    blurrer->halved = vx_carve_row(carver, width);
}

size_t vx_float_motion_scratch_size(int width)
{
    Carver carver = {0};
    carve_rows(&(Blurrer){0}, &carver, width);
    return carver.used;
}

static const float *blur_row(Blurrer *blurrer, int y, float *out)
{
    const Gaussian *filter = blurrer->filter;
    const int width = blurrer->source.width;
    const float *rows[FLOAT_MOTION_TAPS];
    for (int k = 0; k < filter->count; k++) {
        const int row = vx_mirror(y + k - filter->count / 2, blurrer->height), slot = row % RING;
        if (blurrer->held[slot] != row + 1)
            blurrer->operations->convert(&blurrer->source, row, blurrer->differences[slot]);
        blurrer->held[slot] = row + 1;
        rows[k] = blurrer->differences[slot];
    }
    blurrer->operations->combine(rows, filter->taps, filter->count, width, blurrer->columns);
    vx_filter_row(blurrer->operations, blurrer->columns, width, filter->taps, filter->count, out);
    return out;
}

static void measure_plane(const Pass *pass, Blurrer *blurrer, const Resampler *halving, int part,
                          uint64_t sizes[2])
{
    SumSizesFunction *sum = VX_PICK_FORM(pass->isa, vx_float_motion_sum);
    int end = vx_part_start(blurrer->height, part + 1, pass->parts);
    for (int y = vx_part_start(blurrer->height, part, pass->parts); y < end; y++)
        sizes[0] += sum(blur_row(blurrer, y, blurrer->blurred[0]), blurrer->source.width);

    const ResampleAxis *down = &halving->y;
    end = vx_part_start(down->count, part + 1, pass->parts);
    for (int y = vx_part_start(down->count, part, pass->parts); y < end; y++) {
        const float *rows[2];
        for (int l = 0; l < 2; l++)
            rows[l] = blur_row(blurrer, down->index[l * down->pitch + y], blurrer->blurred[l]);
        blurrer->operations->resample(halving, y, rows, blurrer->halved);
        sizes[1] += sum(blurrer->halved, halving->x.count);
    }
}

void vx_float_motion_measure(const Pass *pass, const Frames *frames, int part, void *scratch,
                             void *sums)
{
    const FloatMotionPlan *plan = pass->plan;
    for (int p = 0; p < plan->planes; p++) {
        Blurrer blurrer = {
            .operations = VX_PICK_FORM(pass->isa, vx_row_operations),
            .filter = &plan->blur,
            .source = {frames->reference[0]->plane[p], frames->reference[1]->plane[p],
                       pass->format.width[p], pass->format.depth},
            .height = pass->format.height[p],
        };
        carve_rows(&blurrer, &(Carver){scratch, 0}, blurrer.source.width);
        measure_plane(pass, &blurrer, &plan->halving[p], part, ((FloatMotionSums *)sums)->size[p]);
    }
}

uint64_t vx_float_motion_sum_c(const float *row, int count)
{
    uint64_t sum = 0;
    for (int x = 0; x < count; x++)
        sum += (uint32_t)float_motion_size(row[x]);
    return sum;
}
