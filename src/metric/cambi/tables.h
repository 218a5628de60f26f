/* The tables of CAMBI's plan. */
#pragma once

#include "metric/cambi/plan.h"

/* Fills the plan's steps, admitted and reciprocals; false if out of memory. */
bool vx_cambi_make_tables(CambiPlan *plan, const CambiOptions *options, Arena *arena);

/* The input's position for each of `to` samples taken from `from`; NULL if out of memory. */
const int32_t *vx_cambi_sampling(int from, int to, Arena *arena);
