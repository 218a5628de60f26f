/*
 * CAMBI: banding in the luma of one picture.
 *
 * The picture is brought to 10 bits and its flat areas are masked. At each of five scales it is
 * mode filtered, and each flat sample gets a banding value from how many samples in the window
 * around it have its own code and how many are a small step away. The largest values are summed.
 */
#pragma once

#include "metric/cambi/formula.h"
#include "metric/metric.h"

typedef struct CambiOptions {
    const char *cambi_eotf;
    const char *eotf;
    const char *heatmaps_path;
    double max_val;
    double cambi_topk;
    double topk;
    double vis_lum_threshold;
    double tvi_threshold;
    int high_res_speedup;
    int enc_bitdepth;
    int enc_width;
    int enc_height;
    int src_width;
    int src_height;
    int max_log_contrast;
    int window_size;
    bool full_ref;
} CambiOptions;

/* What follows from the size at which a picture is scored. */
typedef struct CambiGeometry {
    int width;
    int height;
    const int32_t *column_from; /* the input's column for each of ours; NULL at the input's size */
    const int32_t *row_from;
    int window;
    int flat_threshold;
    CambiScale scale[CAMBI_SCALES];
    size_t samples; /* of all scales */
} CambiGeometry;

typedef struct CambiHeatmaps {
    size_t bytes; /* of one picture's maps in the sums; 0 if they are not wanted */
    double gain;
    int *files; /* CAMBI_SCALES for each input */
    int opened;
} CambiHeatmaps;

typedef struct CambiForm CambiForm;

typedef struct CambiPlan {
    const CambiForm *form;
    int depth;
    bool smooth;
    bool speedup; /* the first scale is already halved */
    CambiGeometry distorted;
    CambiGeometry reference;
    CambiSteps steps;
    const float *reciprocals;
    const int32_t *admitted; /* [code * steps.count + d - 1]: all ones or 0 */
    CambiHeatmaps heatmaps;
} CambiPlan;

/*
 * The sums hold one of these for each distorted input, then one for the reference if it is scored,
 * then for heat maps each input's banding values. Each picture is one part, since pooling needs all
 * of its values.
 */
typedef struct CambiSums {
    uint64_t pooled[CAMBI_SCALES]; /* in parts of CAMBI_UNIT */
} CambiSums;

/* No banding value is above this, but for rounding. */
static inline int vx_cambi_largest_value(const CambiSteps *steps, int window)
{
    return steps->weight[steps->count - 1] * window * window / 4;
}

/* Room for a picture's banding values at all scales, in whole 64-bit words. */
static inline size_t vx_cambi_map_bytes(const CambiGeometry *geometry)
{
    return VX_ROUND_UP(geometry->samples * sizeof(float), sizeof(uint64_t));
}

/* Where an input's heat maps start in the sums, in bytes. */
static inline size_t vx_cambi_heat_offset(const Pass *pass, int input)
{
    const CambiPlan *plan = pass->plan;
    return pass->parts * sizeof(CambiSums) + input * plan->heatmaps.bytes;
}
