#include "cases.h"

KERNEL_CASES({"motion", "", 3, 3, 100}, {"motion", "motion_five_frame_window=true", 3, 3, 0},
             {"motion", "motion_force_zero=true|motion_fps_weight=2:motion_max_val=18", 3, 3, 0},
             {"motion_v2", "", 3, 3, 4})
