/* Frames of the master by their numbers. FFmpeg seeks by time: it lands a few frames off where the
 * sound starts first or the rate varies, and far off in a file without an index. So frames are
 * counted, unless being near will do. */
#include <stdlib.h>
#include <string.h>

#include "search.h"

static VmafxStatus take_header(void *user, const uint8_t *data, size_t bytes, VmafxError *error)
{
    (void)error;
    strncat(((Tape *)user)->header, (const char *)data, bytes);
    return VMAFX_OK;
}

static uint64_t frame_bytes_in(Tape *tape)
{
    const char *width = strstr(tape->header, " W");
    const char *height = strstr(tape->header, " H");
    const char *colour = strstr(tape->header, " C");
    if (!width || !height || !colour || strlen(colour) < 6 || !strchr(colour, '\n'))
        return 0;
    const uint64_t w = tape->width = (unsigned)strtoul(width + 2, NULL, 10);
    const uint64_t h = tape->height = (unsigned)strtoul(height + 2, NULL, 10);
    const uint64_t chroma = !strncmp(colour, " C420", 5)   ? (w + 1) / 2 * ((h + 1) / 2)
                            : !strncmp(colour, " C422", 5) ? (w + 1) / 2 * h
                            : !strncmp(colour, " C444", 5) ? w * h
                                                           : 0;
    const bool deep = strtoul(colour + 6, NULL, 10) > 8; /* as in C420p10 and Cmono12 */
    return sizeof "FRAME" + ((w * h + 2 * chroma) << deep);
}

static VmafxStatus start_at(Tape *tape, uint32_t frame, VmafxError *error)
{
    static Command command;
    decoding_command(&command, tape->order, tape->title, frame);
    stop_ffmpeg(&tape->ffmpeg);
    *tape = (Tape){tape->order, tape->title, .position = frame};
    const Errand errand = {command.words, NULL, take_header, tape};
    VX_TRY(start_ffmpeg(&tape->ffmpeg, tape->order, &errand, error));
    for (size_t i = 1; i < sizeof tape->header && !strchr(tape->header, '\n'); i++)
        VX_TRY(read_ffmpeg(&tape->ffmpeg, &errand, 1, error));
    tape->frame_bytes = frame_bytes_in(tape);
    return tape->frame_bytes || !tape->ffmpeg.program
               ? VMAFX_OK
               : vx_fail(error, VMAFX_ERROR_INPUT, "FFmpeg did not write Y4M");
}

static bool has_index(const Title *title)
{
    static const char *const formats[] = {"mov", "matroska", "mxf", "y4m", "raw", "sequence"};
    for (size_t i = 0; i < VX_COUNT(formats); i++) {
        if (!strcmp(text_in(title->facts, "format"), formats[i]))
            return true;
    }
    return false;
}

static VmafxStatus pass_over(void *user, const uint8_t *data, size_t bytes, VmafxError *error)
{
    (void)user, (void)data, (void)bytes, (void)error;
    return VMAFX_OK;
}

VmafxStatus wind_tape(Tape *tape, uint32_t frame, VmafxError *error)
{
    const bool seeks = frame > tape->position && !tape->order->per_shot && has_index(tape->title);
    if (seeks || !tape->frame_bytes)
        VX_TRY(start_at(tape, seeks ? frame : 0, error));
    return play_tape(tape, frame, &(Errand){.take = pass_over}, error);
}

VmafxStatus play_tape(Tape *tape, uint32_t end_frame, const Errand *errand, VmafxError *error)
{
    for (; tape->position < end_frame && tape->ffmpeg.program; tape->position++) {
        on_progress(NULL, tape->position, tape->title->frames);
        VX_TRY(read_ffmpeg(&tape->ffmpeg, errand, tape->frame_bytes, error));
    }
    return VMAFX_OK;
}
