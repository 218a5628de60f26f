#include "cases.h"

/* Small pictures get small windows, so window_size and the source's size reach the wide ones.
 * The second trial of each case has bands; later ones mostly score 0. */
// clang-format off
KERNEL_CASES(
    {"cambi", "", 216, 1, 20},
    {"cambi", "window_size=127", 1, 216, 3},
    {"cambi", "cambi_vis_lum_threshold=0.06:cambi_max_val=0.5|cambi_vis_lum_threshold=0.06", 216, 40, 3},
    {"cambi", "topk=0.02:window_size=127:eotf=pq", 400, 100, 2},
    {"cambi", "max_log_contrast=5:enc_bitdepth=10:window_size=127", 216, 100, 2},
    {"cambi", "max_log_contrast=0:tvi_threshold=0.002:enc_bitdepth=8:topk=1", 216, 40, 2},
    {"cambi", "cambi_vis_lum_threshold=200", 216, 40, 2},
    {"cambi", "enc_width=217:enc_height=151:full_ref=true:window_size=100", 217, 151, 2},
    {"cambi", "window_size=127:eotf=pq", 1480, 10, 2},
    {"cambi", "window_size=127:eotf=pq", 2960, 5, 2},
    {"cambi", "full_ref=true:src_width=401:src_height=200", 216, 40, 2},
    {"cambi", "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06", 1920, 1080, 2})
// clang-format on
