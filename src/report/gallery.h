/* The report's worst moments, and their pictures. */
#pragma once

#include "comparison/stills.h"
#include "report/overview.h"

typedef struct Exhibit {
    size_t listed; /* the series by which it is among the worst */
    int rank;      /* among its input's */
    double score;
} Exhibit;

/* Exhibit i has the whole picture at 2 i in `stills` and `maps`, and its detail at 2 i + 1. */
typedef struct Gallery {
    Exhibit *exhibits;
    VmafxStill *stills;
    LossMap *maps;
    size_t count;
    VmafxError error; /* why pictures are missing */
    Arena arena;
} Gallery;

/* Chooses by the first `series_count` listed series, and reads pictures of about that many bytes in
 * all, which may take long. False if out of memory. Free it whatever the result. */
bool vx_gallery_fill(Gallery *gallery, const Overview *overview, size_t series_count, size_t bytes);
void vx_gallery_free(Gallery *gallery);

/* The first still whose reference picture is the same as this one's. */
size_t vx_gallery_original(const Gallery *gallery, size_t still);
