/*
 * A cut is a step from one picture to the next that stands out from the steps around it, and after
 * which the old picture does not come back, as it does after a flash. A fade has no such step, but
 * passes through a blank picture. docs/decisions.md says how the constants were set.
 */
#include "engine/scores/shots.h"

#include <math.h>

#include "picture/patches.h"

enum { REACH = 4 }; /* frames to either side that bear on a cut; also the least since the last */

#define BLANK 1.5F /* contrasts, in 8-bit steps */
#define FAINT 4.0F
#define LEAST_STEP 0.25F
#define STANDS_OUT 1.25F /* times the usual step, which a cut must have on top */
#define LASTS 0.7F       /* the share of a step that all pictures on its two sides keep */

static void take_look(Look *look, const Patches *patches, int depth)
{
    const float unit = 1.0F / (float)(4 * PATCH_WIDTH * PATCH_HEIGHT << (depth - 8));
    float sum = 0;
    for (int i = 0; i < LOOK_CELLS; i++) {
        const int32_t *corner = &patches->sum[2 * i + i / (PATCH_COLUMNS / 2) * PATCH_COLUMNS];
        look->cell[i] = unit * (float)(corner[0] + corner[1] + corner[PATCH_COLUMNS] +
                                       corner[PATCH_COLUMNS + 1]);
        sum += look->cell[i];
    }
    look->mean = sum / LOOK_CELLS;
    float squares = 0;
    for (int i = 0; i < LOOK_CELLS; i++) {
        look->cell[i] -= look->mean;
        squares += look->cell[i] * look->cell[i];
    }
    look->contrast = sqrtf(squares / LOOK_CELLS);
}

/* About 1 for pictures that have nothing in common. Brightness counts only where shape is lacking.
 */
static float distance(const Look *a, const Look *b)
{
    const float gains[] = {1 / VX_MAX(a->contrast, FAINT), 1 / VX_MAX(b->contrast, FAINT)};
    float sum = 0;
    for (int i = 0; i < LOOK_CELLS; i++)
        sum += fabsf(gains[0] * a->cell[i] - gains[1] * b->cell[i]);
    return sum / LOOK_CELLS + fabsf(a->mean - b->mean) * (gains[0] + gains[1]) / 20;
}

static const Look *look_at(const Shots *shots, int64_t place)
{
    return &shots->looks[place % SHOT_WINDOW];
}

/* The second largest around a frame. The largest may be a flash or another cut, and the smaller
 * ones say nothing where frames are shown twice. */
static float usual_step(const Shots *shots, int64_t first, int64_t place, int64_t end)
{
    float largest = 0;
    float second = 0;
    for (int64_t other = first + 1; other < end; other++) {
        const float step = other == place ? 0 : look_at(shots, other)->step;
        second = VX_MAX(second, VX_MIN(step, largest));
        largest = VX_MAX(largest, step);
    }
    return second;
}

static bool is_cut(const Shots *shots, int64_t place)
{
    const float step = look_at(shots, place)->step;
    const int64_t first = VX_MAX(place - REACH - 1, 0);
    const int64_t end = VX_MIN(place + REACH + 1, (int64_t)shots->count);
    if (step < LEAST_STEP + STANDS_OUT * usual_step(shots, first, place, end))
        return false;
    for (int64_t before = first; before < place; before++) {
        for (int64_t after = place; after < end; after++) {
            if (distance(look_at(shots, before), look_at(shots, after)) < LASTS * step)
                return false;
        }
    }
    return true;
}

/* Where the next shot begins, once it has come out of a fade that held no cut; else 0. */
static int64_t end_of_fade(Shots *shots, int64_t place)
{
    const Look *look = look_at(shots, place);
    if (look->contrast < BLANK)
        shots->last_blank = place;
    if (look->contrast < FAINT)
        return 0;
    const bool faded = shots->clear.contrast && shots->last_blank > shots->last_clear &&
                       shots->last_cut <= shots->last_clear &&
                       distance(&shots->clear, look) > LEAST_STEP;
    shots->clear = *look;
    shots->last_clear = place;
    return faded ? shots->last_blank : 0;
}

static VmafxStatus judge(Shots *shots, int64_t place, Chronicle *chronicle, VmafxError *error)
{
    if (place < 0)
        return VMAFX_OK;
    const int64_t fade = end_of_fade(shots, place);
    const int64_t cut = fade ? fade : is_cut(shots, place) ? place : 0;
    if (cut < shots->last_cut + REACH)
        return VMAFX_OK;
    shots->last_cut = cut;
    const uint64_t frame = shots->first_frame + (uint64_t)cut;
    if (frame < chronicle->base)
        return VMAFX_OK;
    Moment *moment = vx_chronicle_reach(chronicle, frame);
    if (!moment)
        return vx_out_of_memory(error);
    moment->cut = true;
    return VMAFX_OK;
}

VmafxStatus vx_shots_add(Shots *shots, uint32_t frame, const Patches *patches, int depth,
                         Chronicle *chronicle, VmafxError *error)
{
    if (!shots->count)
        *shots = (Shots){.first_frame = frame};
    const int64_t place = (int64_t)shots->count++;
    Look *look = &shots->looks[place % SHOT_WINDOW];
    take_look(look, patches, depth);
    look->step = place ? distance(look_at(shots, place - 1), look) : 0;
    return judge(shots, place - REACH, chronicle, error);
}

VmafxStatus vx_shots_end(Shots *shots, Chronicle *chronicle, VmafxError *error)
{
    for (int64_t place = (int64_t)shots->count - REACH; place < (int64_t)shots->count; place++)
        VX_TRY(judge(shots, place, chronicle, error));
    return VMAFX_OK;
}
