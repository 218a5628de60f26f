/*
 * ColorVideoVDP. For each input, the sums are a word for each band and channel, and then the
 * pyramid's last level of the reference and of that input, in float32 with a pixel's channels side
 * by side. That level's terms have no bound, so the host finishes it.
 */
#pragma once

#include "metric/cvvdp/trained.h"
#include "metric/metric.h"

enum {
    CVVDP_MOST_BANDS = 13,
    CVVDP_TILE_BANDS = 2, /* those that measure_batch does; `measure` does the others */
};

typedef struct CvvdpPlan {
    const char *display_name;
    double rate; /* 0: unknown, which only an image may have */
    CvvdpViewing viewing;
    CvvdpParameters parameters;

    CvvdpCoding codings[1 + VMAFX_MAX_INPUTS];
    CvvdpDisplay display;
    Lighting pq; /* for its curve alone */
    int radius;  /* of the filters in time, whose middle is so many frames back */
    /* First what passes a frame with none before it as it is; then the taps, from the middle on. */
    float taps[2 + VX_MAX_HISTORY / 2][CHANNELS];
    int bands;
    CvvdpLevel levels[CVVDP_MOST_BANDS + 1];
    CvvdpMasking masking;
    double base_sensitivity[CHANNELS][CVVDP_LINES]; /* log2 */
    double darkest, brightest;                      /* the backgrounds of its two ends */

    int tile_columns; /* of measure_batch's parts */
    int tile_width;
} CvvdpPlan;

/* Fills in the plan from `codings` to the base band, given what comes before them. */
void vx_cvvdp_make_tables(const Pass *pass, const CvvdpSensitivities *sensitivities);

/* A frame's distortion over all bands and channels, from one input's sums, ready to be averaged. */
double vx_cvvdp_pool(const CvvdpPlan *plan, const void *sums);
double vx_cvvdp_jod(const CvvdpPlan *plan, double distortion, bool is_image);

static inline size_t vx_cvvdp_level_bytes(const CvvdpLevel *level)
{
    return (size_t)level->width * (size_t)level->height * CHANNELS * sizeof(float);
}

/* Offsets in the sums. Input `inputs` gives their size. */
static inline size_t vx_cvvdp_base_at(const CvvdpPlan *plan, int side)
{
    return (size_t)plan->bands * CHANNELS * sizeof(uint64_t) +
           (size_t)side * vx_cvvdp_level_bytes(&plan->levels[plan->bands]);
}

static inline size_t vx_cvvdp_sums_at(const CvvdpPlan *plan, int input)
{
    return (size_t)input * vx_cvvdp_base_at(plan, 2);
}

/* Sets the pass's two steps, and their parts and sizes. */
typedef void CvvdpPlanner(Pass *pass);
VX_DECLARE_FORMS(CvvdpPlanner, vx_cvvdp_plan_rows);

size_t vx_cvvdp_device_bytes(const CvvdpPlan *plan);
VmafxStatus vx_cvvdp_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
