/* Changes range, matrix, transfer and primaries. Each plane keeps its size and its depth. */
#pragma once

#include "base/cpu.h"
#include "base/memory.h"
#include "picture/description.h"
#include "picture/formula.h"
#include "picture/matrices.h"
#include "picture/recolouring.h"

CurveKind vx_curve_kind(unsigned transfer);
Curve vx_curve_of(unsigned transfer, bool to_light);

/* The planes from R', G' and B'. Without a matrix, each plane stays itself. */
Matrix vx_planes_of_signal(unsigned matrix);

/* Both sides of the change must be supported. */
Recolouring vx_recolouring(const ColourChange *change, int depth);

typedef struct RecolourSteps {
    /* Makes row y of a plane. `to` may be written up to the next multiple of VX_ALIGNMENT bytes. */
    void (*row)(const Recolouring *how, const ShownPicture *from, int plane, int y, uint8_t *to);
    /* Changes the scaler's lines where they lie. `bytes` is a multiple of VX_ALIGNMENT. */
    void (*squeeze)(Squeeze squeeze, uint8_t *lines, ptrdiff_t bytes);
} RecolourSteps;

VX_DECLARE_FORMS(const RecolourSteps, vx_recolour_steps);
