#include "comparison/feeder.h"

#include "comparison/matcher.h"
#include "comparison/moments.h"

enum { SETTLING_FRAMES = 3 };

VmafxStatus vx_feeder_open(Feeder *feeder, Comparison *comparison, const Post *post,
                           const atomic_bool *stop, VmafxError *error)
{
    *feeder = (Feeder){.comparison = comparison, .post = *post, .stop = stop};
    vx_crew_reserve(comparison->run.crew, post->seats);
    return vx_run_open_lane(comparison->context, post->shape, &feeder->lane, error);
}

VmafxStatus vx_feeder_open_tracks(Feeder *feeder, VmafxError *error)
{
    Comparison *comparison = feeder->comparison;
    const Gpu *device = &comparison->run.devices->gpus[feeder->post.shape.device];
    for (int i = 0; i < vx_open_input_count(feeder->comparison); i++) {
        ReaderSetup setup = feeder->post.readers[i];
        if (setup.cuda_context) {
            if (!feeder->decoding.driver)
                VX_TRY(vx_gpu_share(&feeder->decoding, device, error));
            VX_TRY(vx_gpu_create(&feeder->decoding, GPU_STREAM, 0, &setup.cuda_stream, error));
            setup.cuda_context = device->facts.native_context;
        }
        VX_TRY(vx_track_open(&feeder->tracks[i], &comparison->inputs[i], &setup, error));
    }
    return VMAFX_OK;
}

void vx_feeder_close(Feeder *feeder)
{
    if (!feeder->comparison)
        return;
    vx_lane_close(feeder->lane);
    for (int i = 0; i < vx_open_input_count(feeder->comparison); i++)
        vx_track_close(&feeder->tracks[i]);
    vx_gpu_close(&feeder->decoding);
    vx_crew_reserve(feeder->comparison->run.crew, -feeder->post.seats);
    feeder->comparison = NULL;
}

static bool in_range(const VmafxFiles *files, uint64_t index)
{
    return index >= files->first_frame && (!files->end_frame || index < files->end_frame);
}

/* The frames of one index, by the engine's numbers. They stay the tracks' until they are lent. */
typedef struct Hand {
    Frame *frames[VX_MAX_SOURCES];
    bool unscored[VX_MAX_SOURCES];
    bool any;    /* distorted frame is in it */
    bool more;   /* may follow */
    bool uneven; /* an input has just ended before another */
} Hand;

static VmafxStatus take_partner(Feeder *feeder, Track *track, uint64_t index, Hand *hand,
                                VmafxError *error)
{
    const Comparison *comparison = feeder->comparison;
    const bool has_reference = !comparison->reference || hand->frames[0];
    const bool wanted = in_range(&comparison->files, index);
    const int source = vx_source_of(track->input);
    Frame *frame;
    Partner partner;
    VX_TRY(vx_track_frame(track, index, &frame, &partner, error));
    track->left = !has_reference || (!frame && partner == PARTNER_FOUND);
    if (frame && has_reference) {
        hand->frames[source] = frame;
        hand->unscored[source] = !wanted || partner == PARTNER_STAND_IN;
        hand->any = true;
    } else if (comparison->reference && partner == PARTNER_FOUND && wanted &&
               (frame || has_reference)) {
        track->findings.shorter = frame ? comparison->reference : track->input;
        hand->uneven = true;
    }
    hand->more |= !track->left;
    return VMAFX_OK;
}

static VmafxStatus take_pairs(Feeder *feeder, uint64_t index, Hand *hand, VmafxError *error)
{
    const bool has_reference = feeder->comparison->reference != NULL;
    if (has_reference)
        VX_TRY(vx_track_frame(feeder->tracks, index, hand->frames, &(Partner){0}, error));
    for (int i = has_reference; i < vx_open_input_count(feeder->comparison); i++) {
        if (!feeder->tracks[i].left)
            VX_TRY(take_partner(feeder, &feeder->tracks[i], index, hand, error));
    }
    return VMAFX_OK;
}

/* Whatever each input has at this index, in its own order. */
static VmafxStatus take_each(Feeder *feeder, uint64_t index, Hand *hand, VmafxError *error)
{
    for (Track *track = feeder->tracks;
         track < feeder->tracks + vx_open_input_count(feeder->comparison); track++) {
        Frame **frame = &hand->frames[vx_source_of(track->input)];
        VX_TRY(vx_track_frame(track, index, frame, &(Partner){0}, error));
        hand->any = hand->more = hand->any || *frame;
    }
    return VMAFX_OK;
}

static VmafxStatus lend(Feeder *feeder, const Hand *hand, uint64_t index, Purpose purpose,
                        VmafxError *error)
{
    VmafxFrame frames[VX_MAX_SOURCES];
    for (int i = 0; i <= feeder->comparison->run.plan->inputs; i++) {
        frames[i] = hand->frames[i] ? vx_frame_hold(hand->frames[i])->surface : (VmafxFrame){0};
        frames[i].unscored = hand->unscored[i];
    }
    return vx_lane_submit(feeder->lane, (uint32_t)index, frames, purpose, error);
}

static void take_fingerprints(const Feeder *feeder, const Hand *hand, Fingerprint *prints)
{
    for (int i = 0; i < vx_open_input_count(feeder->comparison); i++) {
        const Frame *frame = hand->frames[vx_source_of(feeder->tracks[i].input)];
        prints[i] =
            frame ? (Fingerprint){true, frame->time_stamp, vx_frame_hash(frame)} : (Fingerprint){0};
    }
}

/* After a large offset, the frames that match lie beyond the end of the shorter input. They are not
 * scored, so a fault in them is none of the run's. */
static VmafxStatus sign_beyond(Feeder *feeder, uint64_t first, VmafxError *error)
{
    for (uint64_t index = first; index < VX_MIN(first + MATCH_REACH, UINT32_MAX); index++) {
        Hand hand = {0};
        if (take_each(feeder, index, &hand, NULL) != VMAFX_OK || !hand.any)
            break;
        VX_TRY(lend(feeder, &hand, index, PURPOSE_SIGN, error));
    }
    return VMAFX_OK;
}

static VmafxStatus step(Feeder *feeder, Assignment *assignment, uint64_t index, VmafxError *error)
{
    Comparison *comparison = feeder->comparison;
    const bool scores = assignment->purpose == PURPOSE_SCORE;
    const bool primer = index < assignment->first;
    Hand hand = {0};
    VX_TRY((scores ? take_pairs : take_each)(feeder, index, &hand, error));
    if (index + 1 == assignment->first) {
        take_fingerprints(feeder, &hand, assignment->head);
        assignment->primed = true;
    }
    if (index + 1 == assignment->end && assignment->followed)
        take_fingerprints(feeder, &hand, assignment->tail);
    assignment->ran_out = !hand.more;
    if (!hand.more && hand.uneven && !primer && comparison->is_watched)
        return sign_beyond(feeder, index, error);
    if (hand.more && !hand.any && !primer && comparison->is_watched)
        return lend(feeder, &hand, index, PURPOSE_SIGN, error);
    if (!hand.more || !hand.any || (primer && !scores))
        return VMAFX_OK;
    VX_TRY(lend(feeder, &hand, index, primer ? PURPOSE_PRIME : assignment->purpose, error));
    const bool counts = scores && !primer && in_range(&comparison->files, index);
    if (counts)
        VX_TRY(vx_note_moments(comparison, feeder->tracks, index, error));
    assignment->done += counts;
    comparison->done += counts;
    return VMAFX_OK;
}

static VmafxStatus feed(Feeder *feeder, Assignment *assignment, VmafxError *error)
{
    Comparison *comparison = feeder->comparison;
    /* The last span may read on, for the alignment check. */
    const uint64_t end = assignment->end == UINT32_MAX ? UINT64_MAX : assignment->end;
    for (int i = 0; i < vx_open_input_count(feeder->comparison); i++)
        VX_TRY(vx_track_seek(&feeder->tracks[i], assignment->decode_from, end, error));
    const uint64_t settled = assignment->first + SETTLING_FRAMES;
    double began = 0;
    for (uint64_t index = assignment->prime_from;
         index < assignment->end && !assignment->ran_out && !*feeder->stop; index++) {
        VX_TRY(step(feeder, assignment, index, error));
        VX_TRY(vx_streams_check(&comparison->streams, error));
        if (index == settled) {
            began = vx_seconds();
            assignment->under_way = true;
        }
    }
    assignment->rate = (double)(assignment->end - settled) / (vx_seconds() - began);
    return VMAFX_OK;
}

void vx_feed(Feeder *feeder, Assignment *assignment)
{
    VmafxError *outcome = &assignment->outcome;
    vx_lane_begin(feeder->lane, &assignment->span);
    outcome->status = feed(feeder, assignment, outcome);
    /* A failure in the lane is an earlier frame's. */
    assignment->lane_failed = vx_lane_end(feeder->lane, outcome) != VMAFX_OK;
    for (int i = 0; i < vx_open_input_count(feeder->comparison); i++)
        assignment->findings[i] = feeder->tracks[i].findings;
}

bool vx_spans_join(const Assignment *before, const Assignment *after)
{
    for (int i = 0; i < VX_MAX_SOURCES; i++) {
        const Fingerprint *a = &before->tail[i];
        const Fingerprint *b = &after->head[i];
        if (a->present != b->present || a->time_stamp != b->time_stamp ||
            (a->hash && b->hash && a->hash != b->hash))
            return false;
    }
    return after->primed;
}
