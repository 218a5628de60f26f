#include "cases.h"

KERNEL_CASES({"vif", "", 16, 16, 0}, {"vif", "debug=true|vif_enhn_gain_limit=1", 16, 16, 0},
             {"vif", "vif_enhn_gain_limit=1.3|vif_skip_scale0=true|vif_enhn_gain_limit=2", 16, 16,
              0},
             {"vif", "vif_skip_scale0=true:vif_enhn_gain_limit=1", 16, 16, 0})
