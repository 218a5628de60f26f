/* Open files and pipes. An `int` result is 0 or an errno. No file passes to a child process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { VX_NO_FILE = -1, VX_STANDARD_INPUT, VX_STANDARD_OUTPUT, VX_STANDARD_ERROR };

typedef enum FileKind { KIND_REGULAR, KIND_FOLDER, KIND_PIPE, KIND_DEVICE, KIND_OTHER } FileKind;

typedef struct FileFacts {
    FileKind kind;
    uint64_t size;
    uint64_t volume, number; /* together they tell it from every other file */
    unsigned permissions;
} FileFacts;

int vx_file_facts(int fd, FileFacts *facts);
int vx_path_facts(const char *path, FileFacts *facts); /* follows links */

static inline bool vx_same_file(const FileFacts *a, const FileFacts *b)
{
    return a->volume == b->volume && a->number == b->number;
}

typedef enum OpenMode {
    OPEN_TO_READ,    /* does not wait for a pipe's writer */
    OPEN_TO_REPLACE, /* creates the file, or empties it */
    OPEN_TO_APPEND,  /* it must be there */
    OPEN_TO_CREATE,  /* EEXIST if it is there */
    OPEN_TO_CONTROL, /* a device, both ways */
} OpenMode;

/* These leave VX_NO_FILE in *fd when they fail. A temporary file has no name, and ends with it. */
int vx_file_open(const char *path, OpenMode mode, int *fd);
int vx_file_temporary(const char *folder, int *fd);
int vx_file_duplicate(int original, int *fd);
int vx_file_close(int fd); /* takes VX_NO_FILE too */

/* Whether nobody has read from it yet, and it can seek. */
bool vx_file_is_at_start(int fd);
void vx_file_set_permissions(int fd, unsigned permissions);

/* Any thread may call these, and they may move the position. Fewer bytes than asked for mean the
 * end of the file. */
int vx_file_read_at(int fd, void *buffer, size_t bytes, uint64_t offset, size_t *got);

/* Reads `rows` rows that are `stored_bytes` apart in the file, and keeps the first `row_bytes` of
 * each. *whole is false if the file ends before the last. */
int vx_file_read_rows(int fd, uint64_t offset, size_t stored_bytes, uint8_t *data, ptrdiff_t stride,
                      size_t row_bytes, int rows, bool *whole);

/* A closed pipe or a limit on file size is an error here, not a signal that ends the process. */
int vx_write_all(int fd, const void *data, size_t bytes);
int vx_file_write_at(int fd, const void *data, size_t bytes, uint64_t offset);

/* Gives the range's room back to the disk, where the file system can. */
void vx_file_discard(int fd, uint64_t offset, uint64_t bytes);

/* Fewer wake-ups, where it is allowed. */
void vx_pipe_enlarge(int fd, size_t bytes);

/* Takes what the pipe holds, after waiting at most `wait_ms` for something. */
int vx_pipe_read(int fd, void *buffer, size_t bytes, int wait_ms, size_t *got, bool *ended);

/* A stream that writes as vx_write_all does. `sink` must outlive it; fclose closes the file. */
typedef struct FileSink {
    int fd;
    int cause; /* of the first write that failed */
} FileSink;

int vx_sink_open(FileSink *sink, FILE **stream);
int vx_sink_cause(const FileSink *sink); /* right after its stream has failed */

/* fopen(path, "rb"), which waits for a pipe's writer. `facts` may be NULL. */
int vx_stdio_open(const char *path, FILE **stream, FileFacts *facts);
