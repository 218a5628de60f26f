#include "metric/filter/resample.h"

#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "base/picture.h"
#include "metric/filter/rows.h"

const char *const vx_resample_names[] = {"nearest", "bilinear", "bicubic", "lanczos4", NULL};

ResampleMethod vx_resample_method(const char *name)
{
    ResampleMethod method = RESAMPLE_LANCZOS;
    while (method != RESAMPLE_NEAREST && strcmp(vx_resample_names[method], name) != 0)
        method--;
    return method;
}

int vx_least_before_prescale(int needed, double factor)
{
    int length = 1;
    while (vx_prescaled(length, factor) < needed)
        length++;
    return length;
}

static float cubic(float z)
{
    const float a = fabsf(z);
    if (a < 1)
        return (1.25F * a - 2.25F) * a * a + 1;
    return a < 2 ? (((a - 5) * a + 8) * a - 4) * -0.75F : 0;
}

static float lanczos(float z)
{
    if (z == 0)
        return 1;
    if (fabsf(z) >= 4)
        return 0;
    return (float)(4 * vx_sin(M_PI * z) * vx_sin(M_PI * z / 4) / (M_PI * M_PI * z * z));
}

/* The mirror alone can leave a line that is shorter than the filter. */
static int inside(int index, int length)
{
    return VX_CLAMP(vx_mirror(index, length), 0, length - 1);
}

static void place_taps(ResampleAxis *axis, int slot, ResampleMethod method, int taps, int position,
                       int from, int to)
{
    int32_t *index = axis->index + slot;
    float *weight = axis->weight + slot;
    const float step = (float)from / (float)to;
    const float centre = (float)((position + 0.5) * step - 0.5);
    const int below = (int)floorf(centre);
    if (taps == 1) {
        *index = inside(method == RESAMPLE_CROP ? position : (int)((float)position * step), from);
        *weight = 1;
    } else if (method == RESAMPLE_BILINEAR) {
        /* Measured from the mirrored index, so enlarging extrapolates at the first samples. */
        index[0] = inside(below, from);
        index[axis->pitch] = inside((int)ceilf(centre), from);
        weight[axis->pitch] = centre - (float)index[0];
        weight[0] = 1 - weight[axis->pitch];
    } else {
        for (int k = 0; k < taps; k++) {
            const int offset = k - (taps - 1) / 2;
            const float distance = (float)offset - (centre - (float)below);
            index[k * axis->pitch] = inside(below + offset, from);
            weight[k * axis->pitch] =
                method == RESAMPLE_BICUBIC ? cubic(distance) : lanczos(distance);
        }
    }
}

static bool allocate_axis(ResampleAxis *axis, int taps, int count, Arena *arena)
{
    axis->count = count;
    axis->pitch = vx_padded_floats(count);
    axis->index = vx_arena_alloc(arena, sizeof(int32_t) * taps * axis->pitch);
    axis->weight = vx_arena_alloc(arena, sizeof(float) * taps * axis->pitch);
    return axis->index && axis->weight;
}

VmafxStatus vx_resampler_plan(Resampler *resampler, ResampleMethod method, Extent from, Extent to,
                              const int32_t *columns, int column_count, Arena *arena,
                              VmafxError *error)
{
    static const int tap_counts[] = {1, 2, 4, VX_MAX_RESAMPLE_TAPS, 1};
    const int taps = resampler->taps = tap_counts[method];
    resampler->normalised = method == RESAMPLE_LANCZOS;
    if (!allocate_axis(&resampler->x, taps, columns ? column_count : to.width, arena) ||
        !allocate_axis(&resampler->y, taps, to.height, arena))
        return vx_out_of_memory(error);
    for (int i = 0; i < resampler->x.count; i++)
        place_taps(&resampler->x, i, method, taps, columns ? columns[i] : i, from.width, to.width);
    for (int i = 0; i < resampler->y.count; i++)
        place_taps(&resampler->y, i, method, taps, i, from.height, to.height);
    return VMAFX_OK;
}
