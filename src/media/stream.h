/* The bytes of an input: a file, or a pipe that never keeps another pipe's writer waiting. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"
#include "base/error.h"
#include "os/file.h"
#include "os/thread.h"

#define VX_MAX_STREAMS (VMAFX_MAX_INPUTS + 1)
#define VX_TS_PACKET 188 /* bytes, in a transport stream */

/* Supplies the bytes of a stream that has no descriptor: a URL, or a playlist's segments. */
typedef struct Fetcher {
    /* No bytes mean the end. It is called as a file or a pipe is read, whichever the stream is. */
    VmafxStatus (*read)(struct Fetcher *fetcher, uint64_t position, void *buffer, size_t bytes,
                        size_t *got, VmafxError *error);
    void (*close)(struct Fetcher *fetcher);
    char *location; /* where a URL led; it may hold secrets */
} Fetcher;

typedef struct Stream {
    struct Streams *group;
    const char *name;
    int fd;
    FileFacts facts; /* when it was opened */
    bool reopens;    /* its path gives the same bytes again */
    atomic_bool seekable;
    _Atomic uint64_t size; /* of a seekable stream; it may grow */
    Fetcher *fetcher;
    char *own_name;       /* `name`, if it is not the caller's */
    bool is_sequence;     /* its name is a pattern, and it has no bytes */
    double least_seconds; /* a video that ends before has lost a segment */

    uint8_t head[512]; /* its first bytes, by which it is recognised */
    size_t head_size;
    uint8_t *peeked; /* bytes that are read again */
    uint64_t peeked_start;
    uint64_t peeked_end;

    /* What was taken from a pipe ahead of its reader, in a temporary file. */
    Mutex lock;
    int backlog;
    uint64_t backlog_start;
    uint64_t backlog_end;
    uint64_t received; /* from a pipe, so far */
    bool ended;
    atomic_bool abandoned; /* nobody waits for this pipe any more */
} Stream;

typedef struct Streams {
    Stream list[VX_MAX_STREAMS];
    size_t count;
    const char *backlog_folder;
    atomic_uint_fast64_t backlog_limit;
    bool spooled;             /* every input must be seekable */
    const char *certificates; /* a file of the authorities to trust; NULL: the system's */

    atomic_bool stopped;
    Thread caller;
    bool (*go_on)(void *user); /* asked on the caller's thread only */
    void *user;
} Streams;

/* Notes the calling thread, in a group that began as zeros. */
void vx_streams_init(Streams *group);

/* Waits for nothing, so add all streams before reading any: one writer may serve several. */
VmafxStatus vx_streams_add(Streams *group, const char *path, VmafxError *error);
void vx_streams_close_from(Streams *group, size_t first); /* that one and all later ones */

/* For a stream that is not in its group's list. Close it even if opening fails. */
void vx_stream_init(Stream *stream, Streams *group, const char *name);
VmafxStatus vx_stream_open(Stream *stream, Streams *group, const char *path, VmafxError *error);
void vx_stream_close(Stream *stream);

/* VMAFX_ERROR_CANCELLED once the caller wants to stop. Whoever waits calls it now and then. */
VmafxStatus vx_streams_check(Streams *group, VmafxError *error);

/* Reads every pipe to its end into a temporary file, which makes it seekable. Before any read. */
VmafxStatus vx_streams_spool(Streams *group, VmafxError *error);

/* The same for one pipe of which only the head was read. */
VmafxStatus vx_stream_spool(Stream *stream, VmafxError *error);

VmafxStatus vx_stream_read_head(Stream *stream, VmafxError *error);

/* Reads at `position` and moves it on. Fewer bytes than asked for mean the end. Any number of
 * threads may read a file anywhere, but a pipe gives only its head and what was peeked twice. */
VmafxStatus vx_stream_read(Stream *stream, uint64_t *position, void *buffer, size_t bytes,
                           size_t *got, VmafxError *error);

/* Looks ahead. Once for each stream, before it has readers. */
VmafxStatus vx_stream_peek(Stream *stream, uint64_t position, size_t bytes, const uint8_t **data,
                           size_t *got, VmafxError *error);

/* Its size, looked up again if a file seemed to end before `wanted`. UINT64_MAX for a pipe that has
 * not ended. */
uint64_t vx_stream_length(Stream *stream, uint64_t wanted);

/* For a read that failed with `number`, or found the file shorter than it was (0). */
VmafxStatus vx_stream_failure(const Stream *stream, int number, VmafxError *error);
