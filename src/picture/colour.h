/* From RGB to Y'CbCr, with the samples of libswscale 5.1's exact mode. */
#pragma once

#include "picture/formula.h"

/* Any `matrix` but BT.709 and BT.2020 is taken as BT.601. */
ColourMix vx_colour_mix(int plane, unsigned matrix, VmafxRange range, int depth);
