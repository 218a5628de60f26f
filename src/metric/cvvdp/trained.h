/* ColorVideoVDP's trained data and displays, from the files that the build embeds. */
#pragma once

#include "base/error.h"
#include "metric/cvvdp/formula.h"

/* The names are those of cvvdp_parameters.json. */
typedef struct CvvdpParameters {
    double sigma_tf[CHANNELS], beta_tf[CHANNELS];
    double sensitivity_correction;
    double mask_c, mask_p, mask_q[CHANNELS], xcm_weights[CHANNELS * CHANNELS], d_max;
    double ch_chrom_w, ch_trans_w, baseband_weight[CHANNELS];
    double image_int, jod_a, jod_exp;
} CvvdpParameters;

/* log10 of the sensitivity, by luminance and frequency. Both axes are even in the logarithm. */
typedef struct CvvdpSensitivities {
    double luminance[CVVDP_LINES];
    double frequency[CVVDP_LINES];
    double table[CHANNELS][CVVDP_LINES][CVVDP_LINES];
} CvvdpSensitivities;

typedef struct CvvdpViewing {
    double pixels_per_degree;
    double peak, black; /* in cd/m² */
    double ambient;     /* in lux */
    CvvdpCurve curve;
    bool is_wide; /* its primaries are BT.2020's */
    double to_xyz[3][3];
} CvvdpViewing;

bool vx_cvvdp_has_data(void);

/* Each fails if the build lacks the files. An unknown display is refused with the known ones. */
VmafxStatus vx_cvvdp_read_model(CvvdpParameters *parameters, CvvdpSensitivities *sensitivities,
                                VmafxError *error);
VmafxStatus vx_cvvdp_read_display(CvvdpViewing *viewing, const char *name, VmafxError *error);

/* Written by scripts/embed_cvvdp.py; NULL where no source supplied the file. */
extern const char *const vx_cvvdp_color_spaces;
extern const char *const vx_cvvdp_csf_lut_weber_fixed_size;
extern const char *const vx_cvvdp_cvvdp_parameters;
extern const char *const vx_cvvdp_display_models;
