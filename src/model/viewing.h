/* Which model suits the way in which a video is watched. */
#pragma once

#include "model/model.h"

/* From these on, a video wants the models for 4K and for high frame rates. */
enum { VIEWING_4K_SIDE = 2560, VIEWING_HIGH_RATE = 48 };

typedef struct Viewing {
    bool has_screen; /* the caller named one */
    bool phone;
    unsigned longer_side; /* of the screen, else of the reference */
    double frame_rate;    /* 0: unknown */
    bool hdr;             /* a side is PQ or HLG */
    bool called_pq;       /* options say so of both sides, and state all their colours */
} Viewing;

typedef struct ModelName {
    char text[48];
} ModelName;

/* The HDR model for the same viewing as a built-in v1 model; for another, the one that suits. */
ModelName vx_hdr_counterpart(const VmafxModel *model, Viewing viewing);

/* The `display` of the target that the model of vx_model_for has. */
unsigned vx_target_for(const VmafxModel *asked, const Viewing *viewing);

/* A copy of the model; or, where the choice was left to us, the one that suits, with the same name
 * and options. For vmafx_model_destroy. */
VmafxStatus vx_model_for(VmafxModel **suited, const VmafxModel *asked, const Viewing *viewing,
                         VmafxError *error);

bool vx_model_is_v1(const VmafxModel *model);
bool vx_model_is_for_high_rates(const VmafxModel *model);

/* 47.952 counts as 48. */
static inline bool vx_is_high_rate(double frame_rate)
{
    return frame_rate > VIEWING_HIGH_RATE - 0.1;
}
