#include "comparison/reel.h"

#include <math.h>

#include "picture/patches.h"

#define NOISE 0.15F /* in 8-bit steps: less than this is made by rounding */

VmafxStatus vx_reel_load(Reel *reel, Eye *eye, int64_t first, int count, VmafxError *error)
{
    if (count > reel->capacity) {
        vx_reel_free(reel);
        reel->samples = vx_alloc((size_t)count * THUMBNAIL_SAMPLES * sizeof(float));
        reel->sketches = vx_alloc((size_t)count * sizeof(Signature));
        if (!reel->samples || !reel->sketches)
            return vx_out_of_memory(error);
        reel->capacity = count;
    }
    reel->first = first;
    for (reel->count = 0; reel->count < count; reel->count++) {
        bool found;
        VX_TRY(vx_eye_turn_to(eye, first + reel->count, &found, error));
        if (!found)
            break;
        const Grey thumbnail = vx_reel_frame(reel, first + reel->count);
        VX_TRY(vx_eye_see(eye, &thumbnail, error));
    }
    return VMAFX_OK;
}

void vx_reel_free(Reel *reel)
{
    vx_free(reel->samples);
    vx_free(reel->sketches);
    *reel = (Reel){0};
}

/* Each cell is the mean of 2x2 points. They keep a sample away from the edges, where bars blur. */
void vx_reel_sketch(Reel *reel, const Overlay *overlay, int side)
{
    enum { ACROSS = 2 * PATCH_COLUMNS, DOWN = 2 * PATCH_BANDS };
    const Overlay shared = vx_overlay_shared(overlay, side);
    float xs[ACROSS];
    float ys[DOWN];
    for (int i = 0; i < ACROSS; i++)
        xs[i] =
            (float)((shared.edge[0][0] + vx_overlay_extent(&shared, 0) * (i + 1.5) / (ACROSS + 2)) *
                        THUMBNAIL_WIDTH -
                    0.5);
    for (int i = 0; i < DOWN; i++)
        ys[i] =
            (float)((shared.edge[1][0] + vx_overlay_extent(&shared, 1) * (i + 1.5) / (DOWN + 2)) *
                        THUMBNAIL_HEIGHT -
                    0.5);
    for (int frame = 0; frame < reel->count; frame++) {
        const Grey thumbnail = vx_reel_frame(reel, reel->first + frame);
        Patches patches = {0};
        for (int y = 0; y < DOWN; y++) {
            for (int x = 0; x < ACROSS; x++)
                patches.sum[y / 2 * PATCH_COLUMNS + x / 2] +=
                    (int32_t)(vx_grey_at(&thumbnail, xs[x], ys[y]) * PATCH_WIDTH * PATCH_HEIGHT /
                              4);
        }
        vx_sign(&reel->sketches[frame], &patches, 8);
    }
}

int64_t vx_following_frame(const Gearing *gearing, double start, int64_t leading_frame)
{
    return (int64_t)ceil(start + ((double)leading_frame + 0.5) * gearing->ratio - 1e-6) - 1;
}

/* What the frames of a run add up to. */
typedef struct Totals {
    int32_t cells[2][SIGNATURE_CELLS];
    double energy;
    double distance;
    double noise;
} Totals;

static void add_pair(Totals *totals, const Signature *a, const Signature *b)
{
    int32_t energy = 0;
    int32_t product = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++) {
        totals->cells[0][i] += a->cell[i];
        totals->cells[1][i] += b->cell[i];
        energy += a->cell[i] * a->cell[i] + b->cell[i] * b->cell[i];
        product += a->cell[i] * b->cell[i];
    }
    totals->energy += energy;
    totals->distance += energy - 2.0 * product;
    totals->noise += vx_distance_of_error(a, NOISE);
}

Likeness vx_reels_compare(Reel *const reels[2], const Gearing *gearing, double start)
{
    const Reel *leader = reels[gearing->leader];
    const Reel *follower = reels[!gearing->leader];
    Likeness likeness = {start, .misfit = INFINITY, .mismatch = INFINITY};
    Totals totals = {0};
    for (int i = 0; i < leader->count; i++) {
        const int64_t j = vx_following_frame(gearing, start, leader->first + i) - follower->first;
        if (j < 0 || j >= follower->count ||
            (vx_is_flat(&leader->sketches[i]) && vx_is_flat(&follower->sketches[j])))
            continue;
        add_pair(&totals, &leader->sketches[i], &follower->sketches[j]);
        likeness.first = likeness.pairs++ ? likeness.first : leader->first + i;
        likeness.last = leader->first + i;
    }
    if (!likeness.pairs)
        return likeness;
    /* What stays the same, be it the scene or a lasting error, says nothing of the time. */
    double steady_energy = 0;
    double steady_distance = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++) {
        const double a = totals.cells[0][i];
        const double b = totals.cells[1][i];
        steady_energy += (a * a + b * b) / likeness.pairs;
        steady_distance += (a - b) * (a - b) / likeness.pairs;
    }
    likeness.misfit = (totals.distance + totals.noise) / likeness.pairs;
    likeness.variation = (totals.energy - steady_energy) / likeness.pairs;
    likeness.mismatch = (totals.distance - steady_distance + totals.noise) /
                        (totals.energy - steady_energy + totals.noise);
    return likeness;
}
