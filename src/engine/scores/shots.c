/*
 * A cut is a step from one picture to the next that stands out from the steps around it, and after
 * which the old picture does not come back, as it does after a flash.
 */
#include "engine/scores/shots.h"

#include <math.h>

#include "picture/patches.h"

enum { REACH = 4 }; /* frames to either side that bear on a cut */

#define FLAT 4.0F /* a contrast below which a picture has no shape */
#define LEAST_STEP 0.2F
#define STANDS_OUT 3.0F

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

/* About 1 for pictures that have nothing in common, whatever their brightness. */
static float distance(const Look *a, const Look *b)
{
    const float gains[] = {1 / fmaxf(a->contrast, FLAT), 1 / fmaxf(b->contrast, FLAT)};
    float sum = 0;
    for (int i = 0; i < LOOK_CELLS; i++)
        sum += fabsf(gains[0] * a->cell[i] - gains[1] * b->cell[i]);
    return sum / LOOK_CELLS + fabsf(a->mean - b->mean) / 128;
}

static const Look *look_at(const Shots *shots, int64_t place)
{
    return &shots->looks[place % SHOT_WINDOW];
}

static bool is_cut(const Shots *shots, int64_t place)
{
    const float step = look_at(shots, place)->step;
    if (step < LEAST_STEP)
        return false;
    const int64_t first = VX_MAX(place - REACH, 0);
    const int64_t end = VX_MIN(place + REACH, (int64_t)shots->count);
    float around = 0;
    for (int64_t other = first + 1; other < end; other++)
        around += other == place ? 0 : look_at(shots, other)->step;
    if (step * (float)(end - first - 2) < STANDS_OUT * around)
        return false;
    for (int64_t before = first; before < place; before++) {
        for (int64_t after = place; after < end; after++) {
            if (distance(look_at(shots, before), look_at(shots, after)) < step / 2)
                return false;
        }
    }
    return true;
}

static VmafxStatus judge(Shots *shots, int64_t place, Chronicle *chronicle, VmafxError *error)
{
    const uint64_t frame = shots->first_frame + (uint64_t)place;
    if (place < 1 || frame < chronicle->base || !is_cut(shots, place))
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
