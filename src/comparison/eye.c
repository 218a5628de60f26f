#include "comparison/eye.h"

#include "comparison/clock.h"
#include "engine/lane/intake.h"
#include "engine/request/pair.h"

/* The last place is used again and again. */
static VmafxStatus find_lens(Eye *eye, const int *size, const Lens **found, VmafxError *error)
{
    for (*found = eye->lenses; *found < eye->lenses + eye->lens_count; ++*found) {
        if ((*found)->size[0] == size[0] && (*found)->size[1] == size[1])
            return VMAFX_OK;
    }
    eye->lens_count = VX_MIN(eye->lens_count, MOST_LENSES - 1);
    Lens *lens = &eye->lenses[eye->lens_count];
    const VmafxVideo *video = &eye->treatment->video;
    Target target = vx_pair_target(NULL, video, SCALE_BILINEAR);
    target.format.width = (unsigned)(lens->size[0] = size[0]);
    target.format.height = (unsigned)(lens->size[1] = size[1]);
    VX_TRY(vx_conversion_make(&lens->conversion, video, &target, PLANES_LUMA, vx_best_isa(0),
                              &eye->arena, error));
    lens->scratch = vx_arena_alloc(&eye->arena, lens->conversion.scratch_size);
    if (!lens->scratch || !vx_picture_in_arena(&lens->picture, &lens->conversion.to,
                                               lens->conversion.planes, &eye->arena))
        return vx_out_of_memory(error);
    *found = &eye->lenses[eye->lens_count++];
    return VMAFX_OK;
}

VmafxStatus vx_eye_open(Eye *eye, Input *input, const Treatment *treatment, unsigned threads,
                        VmafxError *error)
{
    const VmafxFormat shown = vx_shown_format(&treatment->video);
    const Format stored = vx_stored_format(&treatment->video);
    const Lens *lens;
    *eye = (Eye){input, treatment, {(int)shown.width, (int)shown.height}, .next = -1};
    VX_TRY(find_lens(eye, vx_thumbnail(NULL).size, &lens, error));
    if (!vx_picture_in_arena(&eye->stored, &stored, lens->conversion.stored_planes, &eye->arena))
        return vx_out_of_memory(error);
    return vx_reader_open(&eye->reader, &input->media,
                          &(ReaderSetup){.threads = threads, .held = 1}, error);
}

void vx_eye_close(Eye *eye)
{
    vx_reader_close(eye->reader);
    vx_arena_free(&eye->arena);
    *eye = (Eye){0};
}

int64_t vx_eye_frames(const Eye *eye)
{
    return VX_MAX((int64_t)vx_frames_in(eye->input) - eye->treatment->skip, 0);
}

int64_t vx_eye_entry_from(const Eye *eye, int64_t frame)
{
    const uint32_t skip = eye->treatment->skip;
    const uint64_t entry = vx_media_entry_from(&eye->input->media, (uint64_t)frame + skip);
    return entry == VX_NO_ENTRY ? -1 : (int64_t)(entry - skip);
}

static VmafxStatus read_frame(Eye *eye, int64_t index, bool *found, VmafxError *error)
{
    const uint64_t number = (uint64_t)index + eye->treatment->skip;
    const Format stored = vx_stored_format(&eye->treatment->video);
    Frame *frame = NULL;
    if (index != eye->next)
        VX_TRY(vx_reader_seek(eye->reader, number, UINT64_MAX, error));
    VX_TRY(vx_reader_next(eye->reader, &frame, error));
    const VmafxStatus status =
        frame ? vx_frame_load(&frame->surface, &stored, &eye->stored, false, error) : VMAFX_OK;
    *found = frame && status == VMAFX_OK;
    vx_frame_drop(frame);
    return status;
}

VmafxStatus vx_eye_turn_to(Eye *eye, int64_t frame, bool *found, VmafxError *error)
{
    *found = frame >= 0 && frame + 1 == eye->next;
    if (*found || frame < 0)
        return VMAFX_OK;
    VX_TRY(vx_streams_check(eye->input->media.stream->group, error));
    VmafxError cause;
    const VmafxStatus status = read_frame(eye, frame, found, &cause);
    eye->next = *found ? frame + 1 : -1;
    if (status == VMAFX_OK || status == VMAFX_ERROR_FRAME)
        return VMAFX_OK;
    return vx_fail(error, status, "%s", cause.message);
}

VmafxStatus vx_eye_see(Eye *eye, const Grey *grey, VmafxError *error)
{
    const Lens *lens;
    VX_TRY(find_lens(eye, grey->size, &lens, error));
    vx_convert(&lens->conversion, &eye->stored, &lens->picture, lens->scratch);
    const int depth = lens->conversion.to.depth;
    const float step = vx_sample_step(depth);
    float *sample = grey->samples;
    for (int y = 0; y < grey->size[1]; y++) {
        const uint8_t *row = vx_row(lens->picture.plane[0], y);
        for (int x = 0; x < grey->size[0]; x++)
            *sample++ = step * (float)vx_sample(row, x, depth > 8);
    }
    return VMAFX_OK;
}
