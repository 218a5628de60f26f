/* The Gaussian filters of SpEED and float_vif, rounded as those metrics define them. */
#pragma once

#include "base/error.h"

/* 17 taps at the largest kernel scale, and a bound for each filter here. */
#define VX_MAX_TAPS 65

typedef struct Gaussian {
    int count;
    float taps[VX_MAX_TAPS];
} Gaussian;

/* Has at least base_taps * kernel_scale taps, and a deviation of `spread` fifths of that count. */
Gaussian vx_gaussian(int base_taps, double kernel_scale, int spread);

/* Refuses a value of the option named `option` that is not one of the defined kernel scales. */
VmafxStatus vx_check_kernel_scale(const char *option, double kernel_scale, VmafxError *error);
