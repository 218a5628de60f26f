/* What the receipt says about the inputs. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "comparison/job.h"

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
    const double bit_rate =
        track->ended && source->bit_rate_read ? source->bit_rate_read : video->bit_rate;
    const uint64_t frames = track->ended ? source->frames_read : video->frame_count;
    return json_pack(
        "{so ss ss* si si si ss ss* ss* so* so* so* so* si}", "path", vx_json_string(source->name),
        "format", video->container, "codec", *video->codec ? video->codec : NULL, "width",
        video->format.width, "height", video->format.height, "depth", video->format.depth, "chroma",
        stored_chroma(video), "range", vx_range_name(video->range), "transfer",
        vx_transfer_name(video->transfer), "frame_rate", real_if_known(video->frame_rate), "frames",
        count_if_known((double)frames), "bytes", count_if_known((double)source->stream->size),
        "bit_rate", count_if_known(bit_rate), "skipped_frames", track->skip);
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
    steps->role = track == job->reference ? "reference" : "distorted";
    const char *scaler = vx_scale_names[job->scale == SCALE_NONE ? SCALE_BICUBIC : job->scale];
    if (*video->decoded_as) {
        static const char *const matrices[] = {"BT.601", "BT.601", "BT.709", "BT.2020"};
        vx_format(to, sizeof to, "YCbCr %s", stored_chroma(video));
        add(steps, "pixel_format", video->decoded_as, to,
            video->rgb ? matrices[video->matrix] : NULL);
    }
    if (*video->orientation)
        add(steps, "rotation", NULL, NULL, video->orientation);
    if (conversion->step[0] == STEP_SCALE) {
        vx_format(from, sizeof from, "%ux%u", video->format.width, video->format.height);
        vx_format(to, sizeof to, "%ux%u", job->format.width, job->format.height);
        add(steps, "scale", from, to, scaler);
    }
    if (strcmp(stored_chroma(video), vx_chroma_name(job->format.chroma)) != 0) {
        const char *const methods[] = {[STEP_SCALE] = scaler,
                                       [STEP_COPY] = "not read",
                                       [STEP_NEUTRAL] = "neutral",
                                       [STEP_WIDEN] = "four taps"};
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
    if (job->reference)
        add_conversions(&steps, job, job->reference);
    add_conversions(&steps, job, track);
    if (!steps.failed)
        return steps.list;
    json_decref(steps.list);
    return NULL;
}

/* Under "auto", the segments say which frames were paired. */
static json_t *alignment(const Job *job, const Track *track)
{
    json_t *segments = track->path ? json_array() : NULL;
    for (size_t i = 0; track->path && i < track->path_length; i++)
        segments =
            vx_json_append(segments, json_pack("{sI sI}", "frame", (json_int_t)track->path[i].start,
                                               "offset", (json_int_t)track->path[i].offset));
    const bool moved = track->path && (track->path_length > 1 || track->path->offset);
    return json_pack("{ss sb so*}", "mode", vx_align_names[job->align], "corrected",
                     moved && job->align == ALIGN_AUTO, "segments", segments);
}

VmafxStatus vx_job_record(const Job *job, VmafxError *error)
{
    VmafxContext *context = job->context;
    if (job->reference)
        VX_TRY(
            vx_context_record(context, VX_WHOLE_RUN, "reference", describe(job->reference), error));
    for (const Track *track = job->distorted; track < job->end; track++) {
        VX_TRY(vx_context_record(context, track->input, "distorted", describe(track), error));
        VX_TRY(vx_context_record(context, track->input, "conversions", conversions(job, track),
                                 error));
        VX_TRY(vx_context_record(context, track->input, "alignment", alignment(job, track), error));
    }
    return VMAFX_OK;
}
