/* The options that adm and float_adm share, and their rows for an option table. */
#pragma once

#include "base/options.h"
#include "base/picture.h"

/* A metric with more options puts this first in its own structure. */
typedef struct AdmOptions {
    double csf_diag_scale;
    int csf_mode;
    double csf_scale;
    double dlm_weight;
    double enhn_gain_limit;
    double min_val;
    double noise_weight;
    double norm_view_dist;
    int ref_display_height;
    bool skip_scale0;
    bool debug;
} AdmOptions;

#define ADM_ROW_AT(its_name, its_offset, its_tag, its_type, its_default, least, most, text)        \
    {                                                                                              \
        "adm_" its_name, its_tag, text, its_type, its_offset, .initial = its_default,              \
                                                              .min = least, .max = most            \
    }
#define ADM_ROW(field, ...) ADM_ROW_AT(#field, offsetof(AdmOptions, field), __VA_ARGS__)

#define ADM_ROW_CSF_DIAG_SCALE                                                                     \
    ADM_ROW(csf_diag_scale, "scfd", OPTION_DOUBLE, 1, 0, 50,                                       \
            "factor on the diagonal sensitivity in mode 1")
#define ADM_ROW_CSF_MODE(most, text) ADM_ROW(csf_mode, "csf", OPTION_INT, 0, 0, most, text)
#define ADM_ROW_CSF_SCALE                                                                          \
    ADM_ROW(csf_scale, "scf", OPTION_DOUBLE, 1, 0, 50,                                             \
            "factor on the horizontal and vertical sensitivity in mode 1")
#define ADM_ROW_DLM_WEIGHT                                                                         \
    ADM_ROW(dlm_weight, "dlmw", OPTION_DOUBLE, 0.5, 0, 1,                                          \
            "weight of lost detail against added impairment in adm3")
#define ADM_ROW_ENHN_GAIN_LIMIT                                                                    \
    ADM_ROW(enhn_gain_limit, "egl", OPTION_DOUBLE, 100, 1, 100,                                    \
            "most gain in contrast that counts as detail; 1 rewards no sharpening")
#define ADM_ROW_MIN_VAL ADM_ROW(min_val, "min", OPTION_DOUBLE, 0, 0, 1, "least value of adm3")
#define ADM_ROW_NOISE_WEIGHT                                                                       \
    ADM_ROW(noise_weight, "nw", OPTION_DOUBLE, 0.03125, 0, 1500,                                   \
            "noise floor added to numerator and denominator")
#define ADM_ROW_NORM_VIEW_DIST                                                                     \
    ADM_ROW(norm_view_dist, "nvd", OPTION_DOUBLE, 3, 0.75, 24,                                     \
            "viewing distance in display heights")
#define ADM_ROW_REF_DISPLAY_HEIGHT(tag)                                                            \
    ADM_ROW(ref_display_height, tag, OPTION_INT, 1080, 1, 4320, "display height in pixels")
#define ADM_ROW_SKIP_SCALE0                                                                        \
    ADM_ROW(skip_scale0, "ssz", OPTION_BOOL, 0, 0, 1, "leave out the finest scale")
#define ADM_ROW_DEBUG                                                                              \
    {                                                                                              \
        .name = "debug", .help = "also report numerators and denominators", .type = OPTION_BOOL,   \
        .offset = offsetof(AdmOptions, debug), .max = 1, .merge = MERGE_EITHER                     \
    }

static inline bool vx_adm_wants_debug(const void *options, const Format *format)
{
    (void)format;
    return ((const AdmOptions *)options)->debug;
}

/* The outputs from ADM_OUT_NUMERATOR on. */
// clang-format off
#define ADM_DEBUG_PAIR(stem, suffix) \
    {stem "_num" suffix, .wanted = vx_adm_wants_debug}, {stem "_den" suffix, .wanted = vx_adm_wants_debug}
#define ADM_DEBUG_PAIRS(stem) \
    ADM_DEBUG_PAIR(stem, ""), ADM_DEBUG_PAIR(stem, "_scale0"), ADM_DEBUG_PAIR(stem, "_scale1"), \
    ADM_DEBUG_PAIR(stem, "_scale2"), ADM_DEBUG_PAIR(stem, "_scale3")
// clang-format on
