/* The Gaussian filters of SpEED and float_vif, rounded as those metrics define them. */
#pragma once

#include "base/error.h"
#include "metric/filter/tables.h"

/* Has at least base_taps * kernel_scale taps, and a deviation of `spread` fifths of that count. */
Gaussian vx_gaussian(int base_taps, double kernel_scale, int spread);

/* Refuses a value of the option named `option` that is not one of the defined kernel scales. */
VmafxStatus vx_check_kernel_scale(const char *option, double kernel_scale, VmafxError *error);
