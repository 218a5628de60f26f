/* Runs the user's FFmpeg. Its files are nameless, so none can be left behind. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "search.h"

enum { WAIT_MS = 100, PIPE_BYTES = 1 << 20, MESSAGE_BYTES = 4000 };

VmafxStatus open_temporary(const Order *order, int *file, VmafxError *error)
{
    const char *folder = vx_temporary_folder(&order->environment);
    const int cause = vx_file_temporary(folder, file);
    return cause ? fail(error, VMAFX_ERROR_OUTPUT, "cannot make a file in \"%s\": %s; set TMPDIR",
                        folder, strerror(cause))
                 : VMAFX_OK;
}

VmafxStatus append_to(int file, uint64_t *size, const void *data, size_t bytes, VmafxError *error)
{
    const int cause = vx_file_write_at(file, data, bytes, *size);
    *size += bytes;
    return cause ? fail(error, VMAFX_ERROR_OUTPUT, "cannot write a temporary file: %s; set TMPDIR",
                        strerror(cause))
                 : VMAFX_OK;
}

static VmafxStatus take_output(const Errand *errand, const Child *child, VmafxError *error)
{
    static uint8_t data[PIPE_BYTES];
    const Sample *input = errand->input;
    vx_pipe_enlarge(child->output, PIPE_BYTES);
    for (bool ended = false; !ended && !vx_interrupted();) {
        size_t got = 0;
        const int cause = vx_pipe_read(child->output, data, sizeof data, WAIT_MS, &got, &ended);
        if (cause)
            return fail(error, VMAFX_ERROR_INPUT, "cannot read from FFmpeg: %s", strerror(cause));
        TRY(errand->take(errand->user, data, got, error));
        if (input)
            on_progress(NULL, vx_child_input_read(input->file) * input->frames / input->bytes,
                        input->frames);
    }
    return vx_interrupted() ? fail(error, VMAFX_ERROR_CANCELLED, "interrupted") : VMAFX_OK;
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

static VmafxStatus run_with(const Errand *errand, int messages, VmafxError *error)
{
    const char *program = errand->words[0];
    Child child;
    const int cause = vx_child_start(
        errand->words, errand->input ? errand->input->file : VX_NO_FILE, messages, &child);
    if (cause)
        return fail(error, VMAFX_ERROR_INPUT,
                    "cannot run \"%s\": %s; install FFmpeg, or name it with --ffmpeg", program,
                    strerror(cause));
    const VmafxStatus status = take_output(errand, &child, error);
    const int exit_status = vx_child_finish(&child, status != VMAFX_OK);
    if (status != VMAFX_OK || !exit_status)
        return status;
    print_messages(messages);
    return fail(error, VMAFX_ERROR_INPUT, "\"%s\" failed with status %d", program, exit_status);
}

VmafxStatus run_ffmpeg(const Order *order, const Errand *errand, VmafxError *error)
{
    int messages;
    TRY(open_temporary(order, &messages, error));
    const VmafxStatus status = run_with(errand, messages, error);
    vx_file_close(messages);
    return status;
}
