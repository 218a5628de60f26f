/* Where in a picture quality is lost. */
#pragma once

#include "comparison/paint.h"

enum { LOSS_SIDE = 48 };

typedef struct LossMap {
    int width; /* of the picture */
    int height;
    int columns;
    int rows;
    uint8_t cells[LOSS_SIDE * LOSS_SIDE]; /* 255 times the root of 1 - SSIM, row by row */
} LossMap;

void vx_map_loss(const Sitting *sitting, LossMap *map);
