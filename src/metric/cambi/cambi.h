/*
 * CAMBI: banding in the luma of one picture.
 *
 * The picture is brought to 10 bits and its flat areas are masked. At each of five scales it is
 * mode filtered, and each flat sample gets a banding value from how many samples in the window
 * around it have its own code and how many are a small step away. The largest values are summed.
 */
#pragma once

#include "metric/metric.h"

enum {
    CAMBI_SCALES = 5,
    CAMBI_MAX_STEPS = 32,
    CAMBI_MAX_WINDOW = 65,
    CAMBI_CODES = 1025, /* rounding a deeper sample can give 1024 */
    CAMBI_MASK_RADIUS = 3,
    CAMBI_MASK_SIDE = 2 * CAMBI_MASK_RADIUS + 1,
};

/* A banding value is 0 or a float of at least 0.5, so it is a whole number of these parts. */
#define CAMBI_UNIT 0x1p24F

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

typedef struct CambiScale {
    int width;
    int height;
    uint32_t pooled;   /* how many of the largest banding values are summed */
    size_t heat_start; /* of this scale's map among a picture's heat words */
} CambiScale;

/* What follows from the size at which a picture is scored. */
typedef struct CambiGeometry {
    int width;
    int height;
    const int32_t *column_from; /* the input's column for each of ours; NULL at the input's size */
    const int32_t *row_from;
    int window;
    int flat_threshold;
    CambiScale scale[CAMBI_SCALES];
} CambiGeometry;

/* Step d is admitted at the codes from lowest[d - 1] to highest[d - 1]. */
typedef struct CambiSteps {
    int count;
    int lowest[CAMBI_MAX_STEPS];
    int highest[CAMBI_MAX_STEPS];
    int weight[CAMBI_MAX_STEPS];
    int first_counted; /* no other code matters to any banding value */
    int last_counted;
} CambiSteps;

typedef struct CambiHeatmaps {
    size_t words; /* of one picture's five maps, with padding; 0 if they are not wanted */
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
 * then each input's heat words. Each picture is one part, since pooling needs all of its values.
 */
typedef struct CambiSums {
    uint64_t pooled[CAMBI_SCALES]; /* in parts of CAMBI_UNIT */
} CambiSums;

typedef struct CambiJob {
    const CambiPlan *plan;
    const CambiGeometry *geometry;
    Plane luma;
    CambiSums *sums;
    uint16_t *heat; /* zeroed, or NULL */
} CambiJob;

struct CambiForm {
    size_t (*scratch_size)(const CambiPlan *plan, const CambiGeometry *geometry);
    void (*measure)(const CambiJob *job, void *scratch);
};
VX_DECLARE_FORMS(const CambiForm, vx_cambi_form);

/* Where an input's heat words start in the sums, in bytes. */
static inline size_t vx_cambi_heat_offset(const Pass *pass, int input)
{
    const CambiPlan *plan = pass->plan;
    return pass->parts * sizeof(CambiSums) + input * plan->heatmaps.words * sizeof(uint16_t);
}

static inline uint16_t vx_cambi_heat_word(const CambiPlan *plan, float banding)
{
    return (uint16_t)VX_MIN(plan->heatmaps.gain * banding, UINT16_MAX);
}

/* Fills the plan's steps, admitted and reciprocals; false if out of memory. */
bool vx_cambi_make_tables(CambiPlan *plan, const CambiOptions *options, Arena *arena);

/* The input's position for each of `to` samples taken from `from`; NULL if out of memory. */
const int32_t *vx_cambi_sampling(int from, int to, Arena *arena);

/* The sum of the `wanted` largest of `count` banding values, whose order it destroys. */
uint64_t vx_cambi_sum_largest(float *values, size_t count, size_t wanted);

VmafxStatus vx_cambi_open_heatmaps(Pass *pass, const char *folder, VmafxError *error);
VmafxStatus vx_cambi_write_heatmaps(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                                    VmafxError *error);
void vx_cambi_close_heatmaps(Pass *pass);
