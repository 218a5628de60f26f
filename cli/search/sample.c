/* The master is decoded once. Each probe encodes these frames, and is scored against them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/machine.h"
#include "search.h"

/* A piece is about as long as a shot, so an encoder treats it as it does in the title. */
enum { PIECE_SECONDS = 4, FEWEST_PIECES = 4, USUAL_PIECES = 16, MOST_PIECES = 64, SHARE = 10 };
#define MODEST_BYTES (UINT64_C(8) << 30)

typedef struct Joiner {
    Sample *sample;
    Tape *tape;
    Fingerprint fingerprint;
} Joiner;

static VmafxStatus append(void *user, const uint8_t *data, size_t bytes, VmafxError *error)
{
    Joiner *joiner = user;
    fingerprint_add(&joiner->fingerprint, data, bytes);
    return append_to(joiner->sample->file, &joiner->sample->bytes, data, bytes, error);
}

static VmafxStatus decode(Joiner *joiner, Stretch stretch, VmafxError *error)
{
    Sample *sample = joiner->sample;
    Tape *tape = joiner->tape;
    VX_TRY(wind_tape(tape, stretch.first_frame, error));
    if (!tape->frame_bytes)
        return VMAFX_OK;
    if (!sample->bytes)
        VX_TRY(append(joiner, (const uint8_t *)tape->header, strlen(tape->header), error));
    const uint64_t before = sample->bytes;
    const bool last = stretch.end_frame >= tape->title->frames; /* which may be an estimate */
    VX_TRY(play_tape(tape, last ? UINT32_MAX : stretch.end_frame,
                     &(Errand){.take = append, .user = joiner}, error));
    sample->frames += (uint32_t)((sample->bytes - before) / tape->frame_bytes);
    sample->width = tape->width;
    sample->height = tape->height;
    return VMAFX_OK;
}

static uint32_t piece_frames(const Title *title)
{
    return (uint32_t)ceil((double)PIECE_SECONDS * title->rate.numerator / title->rate.denominator);
}

/* 0 if all of the stretch is taken. Half of the disk stays free. */
static size_t pieces_wanted(const Title *title, const Order *order, uint32_t frames)
{
    const uint64_t room = vx_disk_available(vx_temporary_folder(&order->environment)) / 2;
    const uint64_t piece_bytes = piece_frames(title) * title->frame_bytes;
    const size_t count = frames / piece_frames(title);
    if (count <= FEWEST_PIECES ||
        (count <= USUAL_PIECES * 3 / 2 && frames * title->frame_bytes <= room))
        return 0;
    size_t wanted = MOST_PIECES;
    while (wanted > USUAL_PIECES && (wanted > count / SHARE || wanted * piece_bytes > MODEST_BYTES))
        wanted -= 4;
    while (wanted > FEWEST_PIECES && (wanted * piece_bytes > room || wanted > count))
        wanted /= 2;
    return wanted;
}

static VmafxStatus decode_pieces(Joiner *joiner, Stretch stretch, size_t wanted, VmafxError *error)
{
    const Title *title = joiner->tape->title;
    const uint32_t length = piece_frames(title);
    const size_t count = (stretch.end_frame - stretch.first_frame) / length;
    Piece *pieces = calloc(count, sizeof *pieces);
    VmafxStatus status = pieces ? VMAFX_OK : vx_out_of_memory(error);
    for (size_t i = 0; i < count && status == VMAFX_OK; i++) {
        pieces[i].first_frame = stretch.first_frame + (uint32_t)i * length;
        status = describe_piece(title, &pieces[i], length, error);
    }
    if (status == VMAFX_OK)
        choose_pieces(pieces, count, wanted);
    for (size_t i = 0; i < wanted && status == VMAFX_OK; i++) {
        const uint32_t first = pieces[i].first_frame;
        status = decode(joiner, (Stretch){first, first + length}, error);
    }
    free(pieces);
    return status;
}

VmafxStatus take_sample(Sample *sample, Tape *tape, Stretch stretch, VmafxError *error)
{
    const Order *order = tape->order;
    Title *title = tape->title;
    *sample = (Sample){.file = VX_NO_FILE};
    if (!stretch.end_frame && (!title->frames || pieces_wanted(title, order, title->frames)))
        VX_TRY(survey_title(title, order, error));
    stretch.end_frame = stretch.end_frame ? stretch.end_frame : title->frames;
    const size_t wanted = pieces_wanted(title, order, stretch.end_frame - stretch.first_frame);
    VX_TRY(open_temporary(order, &sample->file, error));
    Joiner joiner = {.sample = sample, .tape = tape};
    begin_step("decoding");
    VX_TRY(wanted ? decode_pieces(&joiner, stretch, wanted, error)
                  : decode(&joiner, stretch, error));
    sample->pieces = wanted;
    sample->fingerprint = fingerprint_value(&joiner.fingerprint);
    return sample->frames ? VMAFX_OK
                          : vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" decoded no frame of \"%s\"",
                                    order->ffmpeg, order->scoring.reference.path);
}
