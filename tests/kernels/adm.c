#include "cases.h"

#define V1 "adm_csf_mode=2:adm_enhn_gain_limit=1:adm_noise_weight=0.02"

KERNEL_CASES({"adm", "", 17, 17, 0}, {"adm", V1, 17, 17, 20},
             {"adm", "|adm_enhn_gain_limit=1|adm_dlm_weight=0.7|" V1, 17, 17, 0},
             {"adm", V1 ":adm_norm_view_dist=5|" V1 ":adm_ref_display_height=2160", 17, 17, 0},
             {"adm", "adm_enhn_gain_limit=1.2|adm_enhn_gain_limit=3:debug=true", 17, 17, 0},
             {"adm", "adm_skip_scale0=true|adm_skip_aim=true:adm_csf_mode=3", 17, 17, 0},
             {"adm", "adm_csf_mode=1|adm_csf_mode=1:adm_csf_scale=0.0257", 17, 17, 0},
             {"adm", "adm_csf_mode=1:adm_csf_scale=0.002893:adm_csf_diag_scale=0", 17, 17, 0})
