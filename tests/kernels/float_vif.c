#include "cases.h"

KERNEL_CASES({"float_vif", "debug=true", 16, 16, 24},
             {"float_vif", "vif_enhn_gain_limit=1|vif_sigma_nsq=0.5:vif_skip_scale0=true", 16, 16,
              5},
             /* Only a power of two is inverted, and a tile must be flat for every variant. */
             {"float_vif", "vif_sigma_nsq=4.7|vif_sigma_nsq=0.01", 100, 70, 6},
             {"float_vif", "vif_skip_scale0=true:vif_kernelscale=0.4444", 16, 16, 5},
             {"float_vif", "vif_kernelscale=3.711", 56, 56, 3},
             {"float_vif", "vif_prescale=1.5:vif_prescale_method=bilinear", 11, 11, 4},
             {"float_vif", "vif_prescale=0.3:vif_prescale_method=lanczos4:vif_kernelscale=1.5", 80,
              80, 3},
             {"float_vif", "vif_prescale=0.1:vif_prescale_method=bicubic", 155, 155, 2})
