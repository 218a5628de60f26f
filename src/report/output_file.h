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
    Arena arena;
} OutputFile;

/* Checks that the file can be written, and changes nothing. Close it whatever the result. */
VmafxStatus vx_output_prepare(OutputFile *file, const char *path, VmafxError *error);

/* Opens `stream`. With `in_place`, readers see the file grow. */
VmafxStatus vx_output_begin(OutputFile *file, bool in_place, VmafxError *error);

/* Each reports any write since vx_output_begin that failed. */
VmafxStatus vx_output_flush(OutputFile *file, VmafxError *error);
VmafxStatus vx_output_commit(OutputFile *file, VmafxError *error);

/* Discards what was not committed. */
void vx_output_close(OutputFile *file);
