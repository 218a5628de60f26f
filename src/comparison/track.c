#include "comparison/track.h"

#include "comparison/clock.h"

VmafxStatus vx_track_open(Track *track, Input *input, const ReaderSetup *setup, VmafxError *error)
{
    *track = (Track){.input = input};
    ReaderSetup own = *setup;
    own.packs_floats = vx_video_of(input)->transfer == TRANSFER_PACKED;
    return vx_reader_open(&track->reader, &input->media, &own, error);
}

void vx_track_close(Track *track)
{
    vx_frame_drop(track->frame);
    vx_reader_close(track->reader);
    *track = (Track){0};
}

uint64_t vx_file_frame(const Input *input, uint64_t index)
{
    uint64_t own_index;
    vx_path_partner(&input->treatment->path, &(size_t){0}, index, &own_index);
    return vx_paced_frame(input, own_index);
}

VmafxStatus vx_track_seek(Track *track, uint64_t first, uint64_t end, VmafxError *error)
{
    const Input *input = track->input;
    vx_frame_drop(track->frame);
    *track = (Track){track->input, .reader = track->reader};
    return vx_reader_seek(track->reader, vx_file_frame(input, first),
                          end == UINT64_MAX ? end : vx_file_frame(input, end - 1) + 1, error);
}

static void note(Track *track)
{
    const Frame *frame = track->frame;
    Findings found = {.fallback = vx_reader_fallback(track->reader)};
    if (frame) {
        found.first_damaged = frame->damaged ? frame->number + 1 : 0;
        found.first_reshaped = frame->reshaped ? frame->number + 1 : 0;
        found.first_retagged = frame->retagged && !frame->reshaped ? frame->number + 1 : 0;
        found.on_device = frame->surface.on_device;
    } else {
        found.ended = true;
        found.frames = vx_reader_position(track->reader);
        found.first_damaged = vx_reader_ended_damaged(track->reader) ? found.frames : 0;
    }
    vx_findings_add(&track->findings, &found);
}

/* Frames that the pace drops count towards the next one. */
static void add_coding(Coding *sum, Coding coding)
{
    sum->bytes += coding.bytes;
    if (sum->type != 'K')
        sum->type = coding.type;
}

VmafxStatus vx_track_frame(Track *track, uint64_t index, Frame **frame, Partner *partner,
                           VmafxError *error)
{
    const Input *input = track->input;
    uint64_t own_index;
    *frame = NULL;
    *partner = vx_path_partner(&input->treatment->path, &track->segment, index, &own_index);
    if (*partner == PARTNER_NONE)
        return VMAFX_OK;
    const uint64_t number = vx_paced_frame(input, own_index);
    const uint64_t due = own_index ? vx_paced_frame(input, own_index - 1) + 1 : number;
    track->coding = (Coding){0};
    while (!track->findings.ended && (!track->frame || track->frame->number < number)) {
        if (track->frame && track->frame->number + 1 < number)
            VX_TRY(vx_streams_check(input->media.stream->group, error));
        vx_frame_drop(track->frame);
        track->frame = NULL;
        VX_TRY(vx_reader_next(track->reader, &track->frame, error));
        note(track);
        if (track->frame && track->frame->number >= due)
            add_coding(&track->coding, track->frame->coding);
    }
    *frame = track->frame;
    return VMAFX_OK;
}
