#include "cases.h"

KERNEL_CASES({"float_motion", "", 3, 3, 0},
             {"float_motion", "motion_add_scale1=true|motion_add_uv=true|motion_force_zero=true", 6,
              6, 20},
             {"float_motion", "motion_filter_size=3:motion_add_scale1=true", 3, 3, 0},
             {"float_motion", "motion_filter_size=1", 3, 3, 0})
