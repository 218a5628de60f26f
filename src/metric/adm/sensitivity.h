/* Contrast sensitivity: how visible each band is. adm and float_adm share this. */
#pragma once

#include "metric/adm/geometry.h"

/* The factors of one level. */
typedef struct Sensitivity {
    float straight; /* horizontal and vertical bands */
    float diagonal;
} Sensitivity;

static inline float vx_adm_band_factor(Sensitivity sensitivity, int band)
{
    return band == BAND_D ? sensitivity.diagonal : sensitivity.straight;
}

/* `distance` is in display heights, `display_height` in pixels. */
float vx_adm_pixels_per_degree(double distance, int display_height);

/* Watson, Yang, Solomon and Villasenor (1997). */
Sensitivity vx_adm_watson(float pixels_per_degree, int level);

/* Barten's model as HDR-VDP-2 fits it, at 100 cd/m^2. */
Sensitivity vx_adm_barten(float pixels_per_degree, int level, double scale, double diagonal_scale);

/* The factors of all levels in tabulated blend 0 or 1 of those two; NULL if there is no table. */
const Sensitivity *vx_adm_blend(int blend, double distance, int display_height);
