/* What fixed-point ADM's GPU kernels and their planner share. */
#pragma once

#include "metric/adm/without_float64.h"

/*
 * One launch for each level transforms, decouples, masks and pools. A thread takes four columns of
 * one row, and a group a tile, for every input in turn. Tiles overlap by the ring of neighbours
 * that masks them; all of them begin at a column 4k + 1, so that the wavelet's loads are aligned.
 * A row's sum is rounded once, so a tile stores its part of each and a last launch adds them.
 */
enum { ADM_THREAD_COLUMNS = 4, ADM_ROW_THREADS = 16, ADM_TILE_ROWS = 16 };
enum {
    ADM_THREADS = ADM_ROW_THREADS * ADM_TILE_ROWS,
    ADM_TILE_COLUMNS = ADM_ROW_THREADS * ADM_THREAD_COLUMNS,
    ADM_STEP_X = ADM_TILE_COLUMNS - ADM_THREAD_COLUMNS,
    ADM_STEP_Y = ADM_TILE_ROWS - 2,
    ADM_FINISH_THREADS = 64,
    ADM_MOST_MASKINGS = 8,
};

/* In a plane of approximations, column c has index c + ADM_PLANE_LEAD. */
enum { ADM_PLANE_LEAD = 7 };

/* Part (tile column, series, pooled row) of the row sums; a series is one band of one AdmSums. */
typedef struct AdmRowParts {
    uint64_t *parts;
    int tiles;
    int series;
    int rows;
} AdmRowParts;

typedef struct AdmGpuMasking {
    Gain gain;
    uint32_t straight_weight;
    uint32_t diagonal_weight;
    bool skipped;
} AdmGpuMasking;

typedef struct AdmLevelArguments {
    GpuPlane source[2]; /* the reference's, and the inputs' */
    int source_width;
    int source_height;
    uint8_t *approximations; /* the reference's plane, then each input's; NULL at the last level */
    size_t plane_bytes;
    int stride;

    int level;
    int depth;
    AdmAxis columns;
    AdmAxis rows;
    int first_x; /* of the first tile */
    int first_y;
    int first_pooling_tile;
    int term_shift[ADM_BANDS];
    int reference_term_shift;
    AdmRowParts out;

    int inputs;
    bool has_gain; /* some masking's is not 1 */
    int masking_count;
    AdmGpuMasking masking[ADM_MOST_MASKINGS];
} AdmLevelArguments;

/* A group's position is (rows, level, index of the AdmSums). */
typedef struct AdmFinishArguments {
    AdmRowParts in[ADM_LEVELS];
    int row_shift[ADM_LEVELS];
    int reference_row_shift[ADM_LEVELS];
    uint32_t wanted[ADM_LEVELS]; /* a bit for each masking and pool of an input */
    int numerators;              /* of an input */
    uint64_t *sums;
} AdmFinishArguments;
