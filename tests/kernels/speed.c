#include "cases.h"

#define PRESCALE(factor, method) "speed_prescale=" #factor ":speed_prescale_method=" #method

/* A plane needs 160 samples each way before its covariance can have full rank. */
KERNEL_CASES({"speed_chroma", "", 320, 320, 12},
             {"speed_chroma", "speed_weight_var_mode=5:speed_nn_floor=0.1|speed_sigma_nn=0.19", 320,
              320, 3},
             {"speed_chroma", PRESCALE(0.5, bilinear), 320, 320, 6},
             {"speed_chroma", PRESCALE(0.6, bilinear), 266, 266, 3},
             {"speed_chroma", PRESCALE(2, bicubic) ":speed_kernelscale=0.5", 160, 160, 3},
             {"speed_temporal", "", 80, 80, 20},
             {"speed_temporal", "speed_use_ref_diff=true:speed_kernelscale=3.711", 160, 160, 4},
             {"speed_temporal", PRESCALE(0.5, bilinear), 160, 160, 16},
             {"speed_temporal", PRESCALE(1.3, lanczos4), 62, 62, 3},
             {"speed_temporal", PRESCALE(0.75, nearest), 110, 110, 4},
             {"speed_temporal", PRESCALE(1.0009, nearest), 600, 80, 3},
             {"speed_temporal", PRESCALE(0.1, bilinear), 795, 795, 1},
             {"speed_temporal", PRESCALE(4, lanczos4), 20, 20, 1})
