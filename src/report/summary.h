/* The table of several inputs: as text, CSV and JSON. */
#pragma once

#include "report/overview.h"

void vx_write_summary(const Overview *overview);
