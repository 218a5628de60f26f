/* The table of several inputs: as text, CSV and JSON; and the ladder's file. */
#pragma once

#include "report/overview.h"

VmafxStatus vx_write_summary(const Overview *overview, VmafxError *error);
