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

/* Joins Y4M streams by dropping the header of all but the first. */
typedef struct Joiner {
    Sample *sample;
    Fingerprint fingerprint;
    char header[256];
    size_t header_bytes;
    bool in_header;
    uint64_t frame_bytes; /* with its mark; 0 until the header is in */
} Joiner;

static uint64_t frame_bytes_in(const char *header, Sample *sample)
{
    const char *width = strstr(header, " W");
    const char *height = strstr(header, " H");
    const char *colour = strstr(header, " C");
    if (!width || !height || !colour || strlen(colour) < 6)
        return 0;
    const uint64_t w = sample->width = (unsigned)strtoul(width + 2, NULL, 10);
    const uint64_t h = sample->height = (unsigned)strtoul(height + 2, NULL, 10);
    const uint64_t chroma = !strncmp(colour, " C420", 5)   ? (w + 1) / 2 * ((h + 1) / 2)
                            : !strncmp(colour, " C422", 5) ? (w + 1) / 2 * h
                            : !strncmp(colour, " C444", 5) ? w * h
                                                           : 0;
    const bool deep = strtoul(colour + 6, NULL, 10) > 8; /* as in C420p10 and Cmono12 */
    return sizeof "FRAME" + ((w * h + 2 * chroma) << deep);
}

static VmafxStatus append(Joiner *joiner, const void *data, size_t bytes, VmafxError *error)
{
    Sample *sample = joiner->sample;
    fingerprint_add(&joiner->fingerprint, data, bytes);
    TRY(append_to(sample->file, &sample->bytes, data, bytes, error));
    if (joiner->frame_bytes)
        sample->frames = (uint32_t)((double)sample->bytes / (double)joiner->frame_bytes);
    return VMAFX_OK;
}

static VmafxStatus take_frames(void *user, const uint8_t *data, size_t bytes, VmafxError *error)
{
    Joiner *joiner = user;
    for (; joiner->in_header && bytes; data++, bytes--) {
        if (joiner->header_bytes == sizeof joiner->header - 1)
            return fail(error, VMAFX_ERROR_INPUT, "FFmpeg did not write Y4M");
        joiner->header[joiner->header_bytes++] = (char)*data;
        joiner->header[joiner->header_bytes] = '\0';
        joiner->in_header = *data != '\n';
        if (!joiner->in_header && !joiner->sample->bytes) {
            TRY(append(joiner, joiner->header, joiner->header_bytes, error));
            joiner->frame_bytes = frame_bytes_in(joiner->header, joiner->sample);
        }
    }
    TRY(append(joiner, data, bytes, error));
    on_progress(NULL, joiner->sample->frames, 0);
    return VMAFX_OK;
}

static VmafxStatus decode(Joiner *joiner, const Title *title, const Order *order, Stretch stretch,
                          VmafxError *error)
{
    static Command command;
    decoding_command(&command, order, title, stretch);
    joiner->in_header = true;
    joiner->header_bytes = 0;
    return run_ffmpeg(order, &(Errand){command.words, NULL, take_frames, joiner}, error);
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

static VmafxStatus decode_pieces(Joiner *joiner, const Title *title, const Order *order,
                                 Stretch stretch, size_t wanted, VmafxError *error)
{
    const uint32_t length = piece_frames(title);
    const size_t count = (stretch.end_frame - stretch.first_frame) / length;
    Piece *pieces = calloc(count, sizeof *pieces);
    VmafxStatus status = pieces ? VMAFX_OK : out_of_memory(error);
    for (size_t i = 0; i < count && status == VMAFX_OK; i++) {
        pieces[i].first_frame = stretch.first_frame + (uint32_t)i * length;
        status = describe_piece(title, &pieces[i], length, error);
    }
    if (status == VMAFX_OK)
        choose_pieces(pieces, count, wanted);
    for (size_t i = 0; i < wanted && status == VMAFX_OK; i++) {
        const uint32_t first = pieces[i].first_frame;
        const double start = stretch.start + (double)(first - stretch.first_frame) *
                                                 title->rate.denominator / title->rate.numerator;
        status = decode(joiner, title, order, (Stretch){first, first + length, start}, error);
    }
    free(pieces);
    return status;
}

VmafxStatus take_sample(Sample *sample, Title *title, const Order *order, Stretch stretch,
                        VmafxError *error)
{
    *sample = (Sample){.file = VX_NO_FILE};
    if (!stretch.end_frame && (!title->frames || pieces_wanted(title, order, title->frames)))
        TRY(survey_title(title, order, error));
    stretch.end_frame = stretch.end_frame ? stretch.end_frame : title->frames;
    const size_t wanted = pieces_wanted(title, order, stretch.end_frame - stretch.first_frame);
    TRY(open_temporary(order, &sample->file, error));
    Joiner joiner = {.sample = sample};
    begin_step("decoding");
    TRY(wanted ? decode_pieces(&joiner, title, order, stretch, wanted, error)
               : decode(&joiner, title, order, stretch, error));
    sample->pieces = wanted;
    sample->fingerprint = fingerprint_value(&joiner.fingerprint);
    return sample->frames ? VMAFX_OK
                          : fail(error, VMAFX_ERROR_INPUT, "\"%s\" decoded no frame of \"%s\"",
                                 order->ffmpeg, order->scoring.reference.path);
}
