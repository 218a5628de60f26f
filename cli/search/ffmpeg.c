/* Runs the user's FFmpeg. Its files are nameless, so none can be left behind. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/interrupt.h"
#include "search.h"

enum { WAIT_MS = 100, PIPE_BYTES = 1 << 20, MESSAGE_BYTES = 4000 };

VmafxStatus open_temporary(const Order *order, int *file, VmafxError *error)
{
    const char *folder = vx_temporary_folder(&order->environment);
    const int cause = vx_file_temporary(folder, file);
    return cause ? vx_fail(error, VMAFX_ERROR_OUTPUT,
                           "cannot make a file in \"%s\": %s; set TMPDIR", folder, strerror(cause))
                 : VMAFX_OK;
}

VmafxStatus append_to(int file, uint64_t *size, const void *data, size_t bytes, VmafxError *error)
{
    const int cause = vx_file_write_at(file, data, bytes, *size);
    *size += bytes;
    return cause ? vx_fail(error, VMAFX_ERROR_OUTPUT,
                           "cannot write a temporary file: %s; set TMPDIR", strerror(cause))
                 : VMAFX_OK;
}

/* The last lines, where the cause stands. */
static void print_messages(int messages)
{
    FileFacts facts = {0};
    vx_file_facts(messages, &facts);
    const uint64_t skipped = facts.size > MESSAGE_BYTES ? facts.size - MESSAGE_BYTES : 0;
    char text[MESSAGE_BYTES + 1] = "";
    size_t got = 0;
    vx_file_read_at(messages, text, MESSAGE_BYTES, skipped, &got);
    clear_progress();
    for (const char *line = text + (skipped ? strcspn(text, "\n") : 0); line < text + got;) {
        const int length = (int)strcspn(line, "\r\n");
        if (length)
            print_line(stderr, "ffmpeg: %.*s", length, line);
        line += length + 1;
    }
}

VmafxStatus start_ffmpeg(Ffmpeg *ffmpeg, const Order *order, const Errand *errand,
                         VmafxError *error)
{
    const char *program = errand->words[0];
    VX_TRY(open_temporary(order, &ffmpeg->messages, error));
    const int cause =
        vx_child_start(errand->words, errand->input ? errand->input->file : VX_NO_FILE,
                       ffmpeg->messages, &ffmpeg->child);
    if (cause) {
        vx_file_close(ffmpeg->messages);
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot run \"%s\": %s; install FFmpeg, or name it with --ffmpeg", program,
                       strerror(cause));
    }
    ffmpeg->program = program;
    vx_pipe_enlarge(ffmpeg->child.output, PIPE_BYTES);
    return VMAFX_OK;
}

static VmafxStatus await_end(Ffmpeg *ffmpeg, VmafxError *error)
{
    const char *program = ffmpeg->program;
    const int exit_status = vx_child_finish(&ffmpeg->child, false);
    if (exit_status)
        print_messages(ffmpeg->messages);
    vx_file_close(ffmpeg->messages);
    *ffmpeg = (Ffmpeg){0};
    return exit_status ? vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" failed with status %d", program,
                                 exit_status)
                       : VMAFX_OK;
}

VmafxStatus read_ffmpeg(Ffmpeg *ffmpeg, const Errand *errand, uint64_t bytes, VmafxError *error)
{
    static uint8_t data[PIPE_BYTES];
    const Sample *input = errand->input;
    for (size_t got = 0; bytes && ffmpeg->program; bytes -= got) {
        bool ended = false;
        const size_t most = bytes < sizeof data ? (size_t)bytes : sizeof data;
        const int cause = vx_pipe_read(ffmpeg->child.output, data, most, WAIT_MS, &got, &ended);
        if (vx_interrupted())
            return vx_fail(error, VMAFX_ERROR_CANCELLED, "interrupted");
        if (cause)
            return vx_fail(error, VMAFX_ERROR_INPUT, "cannot read from FFmpeg: %s",
                           strerror(cause));
        VX_TRY(ended ? await_end(ffmpeg, error) : errand->take(errand->user, data, got, error));
        if (input)
            on_progress(NULL, vx_child_input_read(input->file) * input->frames / input->bytes,
                        input->frames);
    }
    return VMAFX_OK;
}

void stop_ffmpeg(Ffmpeg *ffmpeg)
{
    if (!ffmpeg->program)
        return;
    vx_child_finish(&ffmpeg->child, true);
    vx_file_close(ffmpeg->messages);
    *ffmpeg = (Ffmpeg){0};
}

VmafxStatus run_ffmpeg(const Order *order, const Errand *errand, VmafxError *error)
{
    Ffmpeg ffmpeg = {0};
    VX_TRY(start_ffmpeg(&ffmpeg, order, errand, error));
    const VmafxStatus status = read_ffmpeg(&ffmpeg, errand, UINT64_MAX, error);
    stop_ffmpeg(&ffmpeg);
    return status;
}
