/*
 * Operations on rows of float32, with the same bits in every form: vectors run across outputs,
 * and each output adds its terms in order. They may read and write a row up to its padded length.
 */
#pragma once

#include "base/cpu.h"
#include "base/picture.h"
#include "metric/filter/resample.h"

static inline int vx_padded_floats(int count)
{
    return VX_ROUND_UP(count, (int)(VX_ALIGNMENT / sizeof(float)));
}

/* A plane in 8-bit steps, less 128 or, where `minus` has data, less that plane. */
typedef struct FloatSource {
    Plane plane;
    Plane minus;
    int width;
    int depth;
} FloatSource;

typedef struct RowOperations {
    void (*convert)(const FloatSource *source, int y, float *out);

    /* out[x] is the sum of weights[k] * rows[k][x]. `out` may be one of the rows. */
    void (*combine)(const float *const *rows, const float *weights, int terms, int count,
                    float *out);

    /* Output row y, from the rows that the resampler's y axis names for it. */
    void (*resample)(const Resampler *resampler, int y, const float *const *rows, float *out);
} RowOperations;

VX_DECLARE_FORMS(const RowOperations, vx_row_operations);

/* Row y of a source after prescaling, if any. `scratch` has a padded source row for each tap. */
void vx_prescaled_row(const RowOperations *operations, const Resampler *resampler,
                      const FloatSource *source, int y, float *scratch, float *out);

/* Filters along a row, after mirroring it into the margins that it must have. */
void vx_filter_row(const RowOperations *operations, float *row, int count, const float *taps,
                   int tap_count, float *out);

/* The margin before a row from vx_carve_row, and after its padding. */
enum { FLOAT_MARGIN = 32 };

static inline float *vx_carve_row(Carver *carver, int count)
{
    float *row = vx_carve(carver, sizeof(float) * (vx_padded_floats(count) + 2 * FLOAT_MARGIN));
    return carver->base ? row + FLOAT_MARGIN : NULL;
}
