/* How a distorted picture lies over the reference's. */
#pragma once

#include "comparison/grey.h"

enum { SIDE_REFERENCE, SIDE_DISTORTED };

/* Where its edges lie, for each axis, if the reference reaches from 0 to 1. */
typedef struct Overlay {
    double edge[2][2];
} Overlay;

#define OVERLAY_WHOLE ((Overlay){{{0, 1}, {0, 1}}})

typedef struct Registration {
    Overlay overlay;
    double doubt[2][2]; /* each edge's standard error, if the errors of samples were independent */
    double correlation; /* 0 if there was nothing to go by */
} Registration;

enum { OVERLAY_GUESSES = 3 };

static inline double vx_overlay_extent(const Overlay *overlay, int axis)
{
    return overlay->edge[axis][1] - overlay->edge[axis][0];
}

/* The part of one side that the other shows too, if that side reaches from 0 to 1. */
Overlay vx_overlay_shared(const Overlay *overlay, int side);

/* The overlays that are common: the whole on the whole, the one centred in the other, and what
 * black bars leave of each. `shape` is the distorted picture's proportions over the reference's. */
void vx_overlay_guess(const Grey sides[2], double shape, Overlay guesses[OVERLAY_GUESSES]);

/* At about `points` samples. */
double vx_overlay_correlation(const Grey sides[2], Overlay overlay, int points);

/* Moves the edges to where the pictures agree best, from a sample or two away, at any difference in
 * brightness and contrast. It looks at about `points` samples. */
Registration vx_overlay_refine(const Grey sides[2], Overlay start, int points);

/* The same for thumbnails, from no start: the one may show half to twice as much as the other. */
Registration vx_overlay_find(const Grey sides[2], double shape);
