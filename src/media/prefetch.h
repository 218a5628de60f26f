/* A thread that decodes or receives an input's frames a little ahead of their use. */
#pragma once

#include "media/source.h"

typedef struct Prefetch Prefetch;

VmafxStatus vx_prefetch_start(Prefetch **prefetch, Source *source, VmafxError *error);

/* As vx_source_next. */
VmafxStatus vx_prefetch_next(Prefetch *prefetch, Frame **frame, VmafxError *error);

/* Stop the streams first, or it may wait for a pipe. */
void vx_prefetch_stop(Prefetch *prefetch);
