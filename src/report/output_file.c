#include "report/output_file.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "os/interrupt.h"
#include "os/path.h"
#include "os/thread.h"

static VmafxStatus refuse(const OutputFile *file, int cause, VmafxError *error)
{
    const char *remedy = cause == ENOENT ? "; create its folder first" : "";
    return vx_fail(error, VMAFX_ERROR_OUTPUT, "cannot write %s: %s%s",
                   strcmp(file->path, "-") == 0 ? "standard output" : file->path,
                   vx_errno_text(cause ? cause : EIO).text, remedy);
}

/* Standard output or error if the path leads there: reopening would lose its position. */
static int standard_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return VX_STANDARD_OUTPUT;
    if (strcmp(path, "/dev/stderr") == 0) /* also where there is no such file */
        return VX_STANDARD_ERROR;
    FileFacts named;
    FileFacts open_file;
    for (int fd = VX_STANDARD_OUTPUT; fd <= VX_STANDARD_ERROR && !vx_path_facts(path, &named);
         fd++) {
        if (vx_file_facts(fd, &open_file) == 0 && vx_same_file(&named, &open_file))
            return fd;
    }
    return VX_NO_FILE;
}

/* Beside the target, so that renaming is atomic. Returns 0 or an errno. */
static int create_draft(OutputFile *file, int *fd)
{
    const int folder_length = (int)(vx_path_name(file->target) - file->target);
    int cause = EEXIST;
    for (unsigned attempt = 0; attempt < 1000 && cause == EEXIST; attempt++) {
        vx_format(file->draft, VX_PATH_BYTES, "%.*s.vmafx-%u-%u.tmp", folder_length, file->target,
                  vx_thread_number(), attempt);
        cause = vx_file_open(file->draft, OPEN_TO_CREATE, fd);
    }
    if (cause)
        file->draft[0] = '\0';
    return cause;
}

static void remove_draft(OutputFile *file)
{
    if (file->draft && file->draft[0]) {
        vx_path_remove(file->draft);
        file->draft[0] = '\0';
    }
}

VmafxStatus vx_output_prepare(OutputFile *file, const char *path, VmafxError *error)
{
    *file = (OutputFile){0};
    file->path = vx_arena_string(&file->arena, path);
    file->draft = vx_arena_alloc(&file->arena, VX_PATH_BYTES);
    char *resolved = vx_arena_alloc(&file->arena, VX_PATH_BYTES);
    if (!file->path || !file->draft || !resolved)
        return vx_out_of_memory(error);
    if (!*path)
        return vx_fail(error, VMAFX_ERROR_OUTPUT, "the output's path is empty");
    if (standard_descriptor(path) >= 0)
        return VMAFX_OK;

    FileFacts facts;
    int cause = vx_path_facts(path, &facts);
    const bool exists = !cause;
    if (exists)
        cause = facts.kind == KIND_FOLDER ? EISDIR : vx_path_check_writable(path);
    if (cause && (exists || cause != ENOENT))
        return refuse(file, cause, error);
    if (exists && facts.kind != KIND_REGULAR)
        return VMAFX_OK;
    if (exists && vx_path_resolve(path, resolved) != 0)
        return VMAFX_OK; /* open but nameless, as under /dev/fd */

    if (!exists)
        vx_path_follow_links(path, resolved);
    file->target = resolved;
    int fd;
    const unsigned held = vx_hold_interrupts();
    cause = create_draft(file, &fd);
    vx_file_close(fd);
    remove_draft(file);
    vx_release_interrupts(held);
    if (cause && !exists)
        return refuse(file, cause, error);
    if (cause)
        file->target = NULL; /* the file is writable though its folder is not */
    return VMAFX_OK;
}

static VmafxStatus open_stream(OutputFile *file, bool in_place, VmafxError *error)
{
    const int standard = standard_descriptor(file->path);
    int *fd = &file->sink.fd;
    int cause;
    FileFacts old;
    if (standard >= 0) {
        fflush(standard == VX_STANDARD_OUTPUT ? stdout : stderr);
        cause = vx_file_duplicate(standard, fd);
    } else if (in_place || !file->target) {
        cause = vx_file_open(file->path, file->rests ? OPEN_TO_APPEND : OPEN_TO_REPLACE, fd);
    } else {
        cause = create_draft(file, fd);
        if (!cause && vx_path_facts(file->target, &old) == 0)
            vx_file_set_permissions(*fd, old.permissions);
    }
    if (!cause)
        cause = vx_sink_open(&file->sink, &file->stream);
    if (!cause)
        return VMAFX_OK;
    vx_file_close(*fd);
    return refuse(file, cause, error);
}

/* A pipe or a device may wait for ever, so writing to one must stay interruptible. */
static bool is_regular(const OutputFile *file)
{
    FileFacts facts;
    const int cause = strcmp(file->path, "-") == 0 ? vx_file_facts(VX_STANDARD_OUTPUT, &facts)
                                                   : vx_path_facts(file->path, &facts);
    return file->target || (!cause && facts.kind == KIND_REGULAR);
}

VmafxStatus vx_output_begin(OutputFile *file, bool growing, VmafxError *error)
{
    if (!growing && is_regular(file))
        file->held = vx_hold_interrupts();
    return open_stream(file, growing, error);
}

VmafxStatus vx_output_flush(OutputFile *file, VmafxError *error)
{
    if (fflush(file->stream) == 0 && !ferror(file->stream))
        return VMAFX_OK;
    return refuse(file, vx_sink_cause(&file->sink), error);
}

VmafxStatus vx_output_rest(OutputFile *file, VmafxError *error)
{
    file->rests = file->target;
    return file->rests ? vx_output_commit(file, error) : vx_output_flush(file, error);
}

/* A file that is itself a mount point, as containers often have, cannot be renamed over. */
static VmafxStatus copy_draft_in_place(OutputFile *file, VmafxError *error)
{
    FILE *draft;
    const int cause = vx_stdio_open(file->draft, &draft, NULL);
    if (cause)
        return refuse(file, cause, error);
    remove_draft(file);
    VmafxStatus status = open_stream(file, true, error);
    char block[4096];
    for (size_t bytes; status == VMAFX_OK && (bytes = fread(block, 1, sizeof block, draft));)
        fwrite(block, 1, bytes, file->stream);
    if (status == VMAFX_OK)
        status = ferror(draft) ? refuse(file, errno, error) : vx_output_flush(file, error);
    fclose(draft);
    return status;
}

VmafxStatus vx_output_commit(OutputFile *file, VmafxError *error)
{
    VX_TRY(vx_output_flush(file, error));
    const int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0)
        return refuse(file, errno, error);
    const int cause = file->draft[0] ? vx_path_replace(file->draft, file->target) : 0;
    if (cause)
        return cause == EBUSY ? copy_draft_in_place(file, error) : refuse(file, cause, error);
    file->draft[0] = '\0';
    return VMAFX_OK;
}

void vx_output_close(OutputFile *file)
{
    if (file->stream)
        fclose(file->stream);
    remove_draft(file);
    vx_release_interrupts(file->held);
    vx_arena_free(&file->arena);
    *file = (OutputFile){0};
}
