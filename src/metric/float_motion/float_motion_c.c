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

static Blurrer make_blurrer(const RowOperations *operations, const Gaussian *blur,
                            const FloatMotionStrip *strip, void *scratch)
{
    Blurrer blurrer = {
        .operations = operations, .filter = blur, .source = strip->source, .height = strip->height};
    carve_rows(&blurrer, &(Carver){scratch, 0}, strip->source.width);
    return blurrer;
}

static uint64_t sum_row(const float *row, int count)
{
    uint64_t sum = 0;
    for (int x = 0; x < count; x++)
        sum += (uint32_t)float_motion_size(row[x]);
    return sum;
}

static uint64_t sum_blurred(const Gaussian *blur, const FloatMotionStrip *strip, void *scratch)
{
    Blurrer blurrer = make_blurrer(&vx_row_operations_c, blur, strip, scratch);
    uint64_t sum = 0;
    for (int y = strip->first; y < strip->end; y++)
        sum += sum_row(blur_row(&blurrer, y, blurrer.blurred[0]), strip->source.width);
    return sum;
}

const FloatMotionForm vx_float_motion_form_c = {sum_row, sum_blurred};

static uint64_t sum_halved(const Pass *pass, Blurrer *blurrer, const Resampler *halving, int part)
{
    const FloatMotionForm *form = VX_PICK_FORM(pass->isa, vx_float_motion_form);
    const ResampleAxis *down = &halving->y;
    const int end = vx_part_start(down->count, part + 1, pass->parts);
    uint64_t sum = 0;
    for (int y = vx_part_start(down->count, part, pass->parts); y < end; y++) {
        const float *rows[2];
        for (int l = 0; l < 2; l++)
            rows[l] = blur_row(blurrer, down->index[l * down->pitch + y], blurrer->blurred[l]);
        blurrer->operations->resample(halving, y, rows, blurrer->halved);
        sum += form->sum_row(blurrer->halved, halving->x.count);
    }
    return sum;
}

void vx_float_motion_measure(const Pass *pass, const Frames *frames, int part, void *scratch,
                             void *sums)
{
    const FloatMotionPlan *plan = pass->plan;
    const FloatMotionForm *form = VX_PICK_FORM(pass->isa, vx_float_motion_form);
    for (int p = 0; p < plan->planes; p++) {
        const int height = pass->format.height[p];
        const FloatMotionStrip strip = {
            .source = {frames->reference[0]->plane[p], frames->reference[1]->plane[p],
                       pass->format.width[p], pass->format.depth},
            .height = height,
            .first = vx_part_start(height, part, pass->parts),
            .end = vx_part_start(height, part + 1, pass->parts),
        };
        uint64_t *sizes = ((FloatMotionSums *)sums)->size[p];
        sizes[0] += form->sum_blurred(&plan->blur, &strip, scratch);
        Blurrer blurrer =
            make_blurrer(VX_PICK_FORM(pass->isa, vx_row_operations), &plan->blur, &strip, scratch);
        sizes[1] += sum_halved(pass, &blurrer, &plan->halving[p], part);
    }
}
