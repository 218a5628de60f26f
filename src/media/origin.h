/* What an input's name stands for. The name of an existing file always stands for that file. */
#pragma once

#include "media/stream.h"

typedef enum Origin { ORIGIN_FILE, ORIGIN_SEQUENCE, ORIGIN_URL } Origin;

Origin vx_origin_of(const char *name);

/* vx_streams_add, for a name of any origin. With `plain_files` it refuses all but files. */
VmafxStatus vx_streams_add_any(Streams *group, const char *name, bool plain_files,
                               VmafxError *error);
