#include "cases.h"

KERNEL_CASES({"float_adm", "", 17, 17, 30},
             /* About here the margins grow wide enough for vectors to read the picture itself. */
             {"float_adm", "", 330, 17, 6}, {"float_adm", "", 640, 17, 6},
             {"float_adm",
              "adm_enhn_gain_limit=1|adm_skip_scale0=true:adm_csf_mode=2|adm_bypass_cm=1", 17, 17,
              0},
             {"float_adm", "adm_p_norm=1.5:adm_noise_weight=0|adm_p_norm=20:adm_csf_mode=1", 17, 17,
              0})
