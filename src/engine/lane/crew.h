/*
 * A context's threads, which work on the rings of all its lanes.
 *
 * There are as many seats as threads. Whoever decodes reserves seats, and the workers share the
 * rest, so that decoding and scoring together keep no more cores busy than the user allows.
 */
#pragma once

#include "engine/lane/ring.h"

typedef struct Crew Crew;

/* Close it even if this fails, after its rings have left. */
VmafxStatus vx_crew_open(Crew **result, const Plan *plan, int threads, VmafxError *error);
void vx_crew_close(Crew *crew);

/* A negative count gives seats back. */
void vx_crew_reserve(Crew *crew, int seats);

/* From now on the workers take the ring's tasks too. */
void vx_crew_join(Crew *crew, Ring *ring);

/* Drops the ring's unfinished work, and waits until no thread is in it. */
void vx_crew_leave(Crew *crew, Ring *ring, Scratch *own);

/* The rest is for the one thread that feeds the ring. With scratch of its `own`, it works too: when
 * it would have to wait, and when no worker is free. */

/* The slot after the last submitted one has been filled. */
void vx_crew_submit(Crew *crew, Ring *ring);

/* Until at most `frames` are unretired. Returns the ring's first failure. */
VmafxStatus vx_crew_wait(Crew *crew, Ring *ring, int frames, Scratch *own, VmafxError *error);
