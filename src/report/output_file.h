/* A file that appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "os/file.h"

typedef struct OutputFile {
    const char *path;   /* as the user gave it; "-" is standard output */
    const char *target; /* the regular file to replace; NULL for a pipe, a device or in place */
    char *draft;
    FILE *stream;
    FileSink sink; /* under the stream */
    unsigned held; /* interruptions, while the file is neither old nor new */
    bool rests;    /* between two lines */
    Arena arena;
} OutputFile;

/* Checks that the file can be written, and changes nothing. Close it whatever the result. */
VmafxStatus vx_output_prepare(OutputFile *file, const char *path, VmafxError *error);

/* Opens `stream`. With `growing`, readers see each line. Without, the same thread must close it
 * soon: no interruption reaches that thread meanwhile, unless it writes to a pipe or a device. */
VmafxStatus vx_output_begin(OutputFile *file, bool growing, VmafxError *error);

/* Each reports any write since vx_output_begin that failed. */
VmafxStatus vx_output_flush(OutputFile *file, VmafxError *error);
VmafxStatus vx_output_commit(OutputFile *file, VmafxError *error);

/* Flushes a growing file. A regular one is also closed, until vx_output_begin goes on with it. */
VmafxStatus vx_output_rest(OutputFile *file, VmafxError *error);

/* Discards what was not committed. */
void vx_output_close(OutputFile *file);
