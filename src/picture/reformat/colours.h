/* The matrices and tables of a reformatting. */
#pragma once

#include "picture/description.h"
#include "picture/reformat/stages.h"

/* Both sides are known in full, and `to` has the transfer BT.709 or PQ. */
ColourPath vx_colour_path(const Colours *from, const Colours *to);
