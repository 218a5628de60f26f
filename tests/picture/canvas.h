/* Planes for the tests of conversions, between pages that may not be touched. */
#pragma once

#include "picture/convert.h"

typedef enum Pattern {
    PATTERN_NOISE,
    PATTERN_EXTREMES, /* black and white, which makes filters overshoot */
    PATTERN_EXCESS,   /* noise in all 16 bits */
    PATTERN_COUNT,
} Pattern;

typedef struct Canvas {
    Format format;
    Picture picture;
    uint8_t *mapping[3];
    size_t mapped[3];
} Canvas;

/* A repeatable number below `limit`. */
unsigned random_below(unsigned limit);

/* Rows without padding, at any address, that touch the forbidden page before or after them. */
Canvas canvas_draw(const Format *format, Pattern pattern);

/* Converts into rows and scratch memory with no more room than is promised. */
Canvas canvas_convert(const Conversion *conversion, const Canvas *stored);

/* Plans a conversion of all planes for this processor, and makes it. */
Canvas canvas_of(const Canvas *stored, const VmafxVideo *video, const Target *target);

/* Aligned rows with room to spare, as libswscale needs them. `canvas` fills them, or is NULL. */
Picture canvas_padded(const Format *format, const Canvas *canvas, Arena *arena);

int canvas_sample(const Canvas *canvas, int plane, int x, int y);
void canvas_free(Canvas *canvas);

/* Compares a plane with samples of the same depth, and prints the first difference. */
bool canvas_equals(const Canvas *canvas, int plane, Plane other);
