/* What ColorVideoVDP's GPU kernels and their planner share. A pixel's channels lie side by side. */
#pragma once

#include "gpu/ring.h"
#include "metric/cvvdp/formula.h"

enum {
    CVVDP_THREADS = 256,
    CVVDP_COLUMNS = 32, /* of a group's threads */
    CVVDP_ROWS = CVVDP_THREADS / CVVDP_COLUMNS,
    CVVDP_RUN = 4,          /* pixels of a thread in cvvdp_channels */
    CVVDP_MASK_HEIGHT = 32, /* of a group's tile in cvvdp_mask */
    CVVDP_GPU_LEVELS = 14,
};

/* The launches serve one input after another. */
typedef struct CvvdpTurn {
    const int32_t *reach;
    int input;
    int history;
} CvvdpTurn;

/* These two: z is 0 for the reference, and 1 for the input. */
typedef struct CvvdpChannelsArguments {
    GpuPlane planes[2][3];
    GpuRing ring;
    CvvdpTurn turn;
    CvvdpCoding codings[2];
    CvvdpDisplay display;
    const Lighting *pq;
    const float *taps;
    int width, height;
    float *to[2];
} CvvdpChannelsArguments;

typedef struct CvvdpReduceArguments {
    CvvdpTurn turn;
    int width, height; /* of the finer level */
    float edge;
    int is_last; /* it goes into the input's own sums, so it cannot be left as it is */
    const float *from[2];
    float *to[2];
} CvvdpReduceArguments;

/* A launch covers all bands; those of each begin at a group and at a pixel of the buffers. */
typedef struct CvvdpBandsArguments {
    CvvdpTurn turn;
    int bands;
    int first_group[CVVDP_GPU_LEVELS];
    uint32_t first_pixel[CVVDP_GPU_LEVELS];
    const CvvdpLevel *levels;
    const CvvdpMasking *masking;
    const float *pyramids[2];
    const float *bases[2];
    float *mutual;
    float *differences;
    uint64_t *sums;
} CvvdpBandsArguments;
