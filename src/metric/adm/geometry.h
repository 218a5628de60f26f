/* The bands of the four-level wavelet. Fixed-point and floating-point ADM share this. */
#pragma once

#include "base/picture.h"

enum { ADM_LEVELS = 4, ADM_LEAST_SIZE = 17 };
enum { BAND_H, BAND_V, BAND_D, ADM_BANDS };

/* Rows or columns from `first` up to, but without, `end`. */
typedef struct Interval {
    int first;
    int end;
} Interval;

static inline int vx_interval_length(Interval interval)
{
    return interval.end - interval.first;
}

VX_INLINE bool vx_interval_has(Interval interval, int i)
{
    return (unsigned)(i - interval.first) < (unsigned)(interval.end - interval.first);
}

/* Level -1 is the picture. */
static inline int vx_adm_band_length(int picture_length, int level)
{
    return ((picture_length - 1) >> (level + 1)) + 1;
}

/* What each level must compute along one axis. An interval may be empty. */
typedef struct AdmAxis {
    int length;        /* of the bands */
    Interval pooled;   /* enters the sums */
    Interval detail;   /* that and the neighbours that mask it */
    Interval computed; /* that and what the next level reads */
} AdmAxis;

/* Fills all levels' axes for one of `parts` pieces, whose pooled intervals tile the whole. */
void vx_adm_axes(int picture_length, int part, int parts, AdmAxis axes[ADM_LEVELS]);

/* Walks the computed rows of all levels. Each comes as soon as its input is made, so that a level
 * reads only the last four rows of the one before. */
typedef struct AdmCursor {
    const AdmAxis *rows;
    int next[ADM_LEVELS];
} AdmCursor;

AdmCursor vx_adm_cursor(const AdmAxis rows[ADM_LEVELS]);
bool vx_adm_next_row(AdmCursor *cursor, int *level, int *y);

/* The pooled rows whose neighbours are complete when detail row y is: none, one or two. */
static inline Interval vx_adm_rows_to_pool(const AdmAxis *rows, int y)
{
    const int end = y == rows->length - 1 ? y + 1 : y;
    return (Interval){VX_MAX(y - 1, rows->pooled.first), VX_MIN(end, rows->pooled.end)};
}

/* The least number of picture rows that make a strip worth its overlap of 62 rows. */
enum { ADM_STRIP_ROWS = 128 };
