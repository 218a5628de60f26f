#include "comparison/kinship.h"

#include <math.h>
#include <stdlib.h>

#include "picture/patches.h"

/* bench/alignment.py measures the effect of these. Errors are in 8-bit steps. A poor encode of
 * noise or of a dim scene correlates badly too, but its error stays small. */
#define UNLIKE (0.8F * SIGNATURE_ENERGY) /* a correlation of 0.6 */
#define UNLIKE_ERROR 12.0F
#define FOREIGN (1.4F * SIGNATURE_ENERGY) /* of 0.3 */
#define FOREIGN_ERROR 5.0F
#define LEAST_COHERENCE 0.2F
#define LEAST_MOVE 3.0F
#define MOVES_UNLIKE 0.25F /* correlations */
#define MOVES_ALIKE 0.9F
#define NOISE 1.0F
#define CLEARLY 4.0F

enum { REFERENCE, DISTORTED };
enum { MOVE_FRAMES = 8, LANDMARK_FRAMES = 6, SHORTEST_GAP = 24 };

static float error_between(const Signature *a, const Signature *b)
{
    float squares = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++) {
        const float difference = (float)a->cell[i] / a->level - (float)b->cell[i] / b->level;
        squares += difference * difference;
    }
    return sqrtf(squares / SIGNATURE_CELLS);
}

/* Neighbouring patches have nothing to do with each other. An encoder may keep none of that. */
static bool is_noise(const Signature *signature)
{
    int32_t shared = 0;
    for (int i = PATCH_COLUMNS; i < SIGNATURE_CELLS; i++)
        shared += signature->cell[i] * signature->cell[i - PATCH_COLUMNS];
    return !vx_is_flat(signature) && (float)shared < LEAST_COHERENCE * SIGNATURE_ENERGY;
}

static bool is_stranger(const Sighting *sighting)
{
    if (sighting->nearest <= UNLIKE)
        return false;
    const float error = error_between(sighting->distorted, sighting->shown);
    return error > (sighting->nearest > FOREIGN && !is_noise(sighting->shown) ? FOREIGN_ERROR
                                                                              : UNLIKE_ERROR);
}

static void count_stranger(Kinship *kinship, const Sighting *sighting)
{
    if (vx_is_flat(sighting->distorted) && vx_is_flat(sighting->shown))
        return;
    const bool stranger = is_stranger(sighting);
    kinship->opened |= !stranger;
    kinship->opening = kinship->opened ? kinship->opening : sighting->frame + 1;
    kinship->judged += sighting->step;
    kinship->strangers += stranger ? sighting->step : 0;
    kinship->run = stranger ? kinship->run + (kinship->run ? sighting->step : 1) : 0;
    if (kinship->run > kinship->longest_run) {
        kinship->longest_run = kinship->run;
        kinship->longest_from = sighting->frame + 1 - kinship->run;
    }
}

/* Two takes from a fixed camera look alike, but what changes in them does not. */
static void compare_moves(Kinship *kinship, const Sighting *sighting)
{
    const Signature *now[] = {sighting->shown, sighting->distorted};
    const bool has_earlier = kinship->earlier[0].level > 0;
    if (has_earlier && sighting->frame - kinship->earlier_frame < MOVE_FRAMES)
        return;
    int16_t moves[2][SIGNATURE_CELLS]; /* in quarter steps */
    for (int side = 0; side < 2; side++) {
        const Signature *before = has_earlier ? &kinship->earlier[side] : now[side];
        const float gains[] = {4 / now[side]->level, 4 / before->level};
        for (int i = 0; i < SIGNATURE_CELLS; i++)
            moves[side][i] =
                (int16_t)(gains[0] * (float)now[side]->cell[i] - gains[1] * (float)before->cell[i]);
        kinship->earlier[side] = *now[side];
    }
    kinship->earlier_frame = sighting->frame;
    int32_t ours = 0;
    int32_t theirs = 0;
    int32_t shared = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++) {
        ours += moves[0][i] * moves[0][i];
        theirs += moves[1][i] * moves[1][i];
        shared += moves[0][i] * moves[1][i];
    }
    if ((float)VX_MIN(ours, theirs) < SIGNATURE_CELLS * 16 * LEAST_MOVE * LEAST_MOVE ||
        is_noise(sighting->shown))
        return;
    const float correlation = (float)shared / sqrtf((float)ours * (float)theirs);
    kinship->moves++;
    kinship->moves_apart += correlation < MOVES_UNLIKE;
    kinship->moves_together += correlation > MOVES_ALIKE && sighting->nearest < UNLIKE;
}

static void set_landmark(Landmarks *landmarks, const Signature *signature, const Sighting *sighting)
{
    if (landmarks->count == LANDMARKS || !signature || vx_is_flat(signature))
        return;
    if (landmarks->count) {
        const Landmark *last = &landmarks->list[landmarks->count - 1];
        const float same = CLEARLY * vx_distance_of_error(signature, NOISE);
        if (sighting->frame - last->frame < LANDMARK_FRAMES ||
            vx_distance(signature, &last->signature, same) <= same)
            return;
    }
    landmarks->list[landmarks->count++] =
        (Landmark){*signature, sighting->frame, sighting->nearest, .distance = INFINITY};
}

/* Both distances are those of one distorted frame, so its quality plays no part. */
static void offer(Landmark *landmark, const Signature *other, float nearby, int64_t offset)
{
    const float bound =
        fminf(landmark->distance, nearby / CLEARLY - vx_distance_of_error(other, NOISE) / CLEARLY);
    const float distance = bound > 0 ? vx_distance(&landmark->signature, other, bound) : INFINITY;
    if (distance < bound) {
        landmark->distance = distance;
        landmark->offset = offset;
    }
}

static void look_for_landmarks(Kinship *kinship, const Sighting *sighting, const Trail *reference)
{
    Landmarks *ours = &kinship->landmarks[REFERENCE];
    Landmarks *theirs = &kinship->landmarks[DISTORTED];
    const int64_t frame = sighting->frame;
    for (Landmark *at = ours->list; at < ours->list + ours->count; at++)
        offer(at, sighting->distorted, sighting->nearest, at->frame - frame);
    for (int64_t index = frame + 1 - sighting->step; index <= frame; index++) {
        const Signature *candidate = vx_trail_at(reference, index);
        for (Landmark *at = theirs->list; candidate && at < theirs->list + theirs->count; at++)
            offer(at, candidate, at->nearby, index - at->frame);
    }
    set_landmark(ours, vx_trail_at(reference, frame), sighting);
    set_landmark(theirs, sighting->distorted, sighting);
}

void vx_kinship_step(Kinship *kinship, const Sighting *sighting, const Trail *reference)
{
    look_for_landmarks(kinship, sighting, reference);
    if (!sighting->shown)
        return;
    count_stranger(kinship, sighting);
    compare_moves(kinship, sighting);
}

static int count_agreeing(const Landmarks *landmarks, int64_t offset, int64_t slack)
{
    int count = 0;
    for (const Landmark *at = landmarks->list; at < landmarks->list + landmarks->count; at++)
        count += at->offset && llabs(at->offset - offset) <= slack;
    return count;
}

int64_t vx_kinship_far_offset(const Kinship *kinship, int64_t step)
{
    int64_t offset = 0;
    int most = 1;
    for (const Landmarks *side = kinship->landmarks; side < kinship->landmarks + 2; side++) {
        for (const Landmark *at = side->list; at < side->list + side->count; at++) {
            const int count = at->offset ? count_agreeing(side, at->offset, step) : 0;
            if (count > most) {
                most = count;
                offset = at->offset;
            }
        }
    }
    return offset;
}

bool vx_kinship_is_lacking(const Kinship *kinship, int64_t inserted)
{
    /* What has surely corresponded for a while is related, whatever follows. */
    if (kinship->moves_together > 1)
        return false;
    return 2 * (kinship->strangers - inserted) > VX_MAX(kinship->judged - inserted, 0) ||
           (kinship->moves_apart > 1 && 4 * kinship->moves_apart > 3 * kinship->moves);
}

int64_t vx_kinship_gap(const Kinship *kinship, int64_t inserted)
{
    return kinship->longest_run - inserted >= SHORTEST_GAP ? kinship->longest_run : 0;
}
