/* What the receipt says about the inputs. */
#include <math.h>

#include "base/text.h"
#include "input/job.h"

static json_t *real_if_known(double value)
{
    return value > 0 ? json_real(value) : NULL;
}

static json_t *count_if_known(double value)
{
    return value > 0 && value < 1e18 ? json_integer(llround(value)) : NULL;
}

static const char *stored_chroma(const Video *video)
{
    return video->quarter_chroma ? "4:1:1" : vx_chroma_name(video->format.chroma);
}

static json_t *describe(const Track *track)
{
    const Source *source = &track->source;
    const Video *video = &source->video;
    char path[4096];
    vx_format(path, sizeof path, "%s", source->name);
    vx_repair_utf8(path);
    const uint64_t frames = track->ended ? source->frames_read : video->frame_count;
    return json_pack(
        "{ss ss ss* si si si ss ss* ss* so* so* so* so* si}", "path", path, "format",
        video->container, "codec", *video->codec ? video->codec : NULL, "width",
        video->format.width, "height", video->format.height, "depth", video->format.depth, "chroma",
        stored_chroma(video), "range", vx_range_name(video->range), "transfer",
        vx_transfer_name(video->transfer), "frame_rate", real_if_known(video->frame_rate), "frames",
        count_if_known((double)frames), "bytes", count_if_known((double)source->stream->size),
        "bit_rate", count_if_known(video->bit_rate), "skipped_frames", track->skip);
}

typedef struct Steps {
    json_t *list;
    const char *role;
    bool failed;
} Steps;

static void add(Steps *steps, const char *kind, const char *from, const char *to,
                const char *method)
{
    steps->failed |=
        json_array_append_new(steps->list,
                              json_pack("{ss ss ss* ss* ss*}", "input", steps->role, "kind", kind,
                                        "from", from, "to", to, "method", method)) != 0;
}

static void add_conversions(Steps *steps, const Job *job, const Track *track)
{
    const Video *video = &track->source.video;
    const Conversion *conversion = &track->conversion;
    char from[32];
    char to[32];
    steps->role = track == job->tracks ? "reference" : "distorted";
    if (stored_chroma(video) != vx_chroma_name(job->format.chroma)) {
        static const char *const methods[] = {
            [STEP_COPY] = "not read", [STEP_NEUTRAL] = "neutral", [STEP_WIDEN] = "four taps"};
        add(steps, "chroma", stored_chroma(video), vx_chroma_name(job->format.chroma),
            methods[VX_MAX(conversion->step[1], conversion->step[2])]);
    }
    if (conversion->shift) {
        vx_format(from, sizeof from, "%u", video->format.depth);
        vx_format(to, sizeof to, "%u", job->format.depth);
        add(steps, "depth", from, to, "shift");
    }
}

static json_t *conversions(const Job *job, const Track *track)
{
    Steps steps = {.list = json_array()};
    add_conversions(&steps, job, job->tracks);
    add_conversions(&steps, job, track);
    if (!steps.failed)
        return steps.list;
    json_decref(steps.list);
    return NULL;
}

VmafxStatus vx_job_record(const Job *job, VmafxError *error)
{
    VmafxContext *context = job->context;
    VX_TRY(vx_context_record(context, VX_WHOLE_RUN, "reference", describe(job->tracks), error));
    for (const Track *track = job->tracks + 1; track < job->tracks + job->track_count; track++) {
        VX_TRY(vx_context_record(context, track->input, "distorted", describe(track), error));
        VX_TRY(vx_context_record(context, track->input, "conversions", conversions(job, track),
                                 error));
    }
    return VMAFX_OK;
}
