/* The files of CAMBI's heat maps. */
#pragma once

#include "metric/cambi/plan.h"

VmafxStatus vx_cambi_open_heatmaps(Pass *pass, const char *folder, VmafxError *error);
VmafxStatus vx_cambi_write_heatmaps(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                                    VmafxError *error);
void vx_cambi_close_heatmaps(Pass *pass);
