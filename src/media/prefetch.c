#include "media/prefetch.h"

#include <time.h>

#include "os/thread.h"

enum { DEPTH = 2, PATIENCE_NS = 50000000, SECOND_NS = 1000000000 };

struct Prefetch {
    Source *source;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Frame *queue[DEPTH];
    uint64_t added;
    uint64_t taken;
    bool done; /* set by either side */
    VmafxStatus status;
    VmafxError error;
};

static void *read_ahead(void *argument)
{
    Prefetch *prefetch = argument;
    pthread_mutex_lock(&prefetch->lock);
    while (!prefetch->done) {
        if (prefetch->added - prefetch->taken == DEPTH) {
            pthread_cond_wait(&prefetch->changed, &prefetch->lock);
            continue;
        }
        pthread_mutex_unlock(&prefetch->lock);
        Frame *frame;
        const VmafxStatus status = vx_source_next(prefetch->source, &frame, &prefetch->error);
        pthread_mutex_lock(&prefetch->lock);
        prefetch->status = status;
        if (frame)
            prefetch->queue[prefetch->added++ % DEPTH] = frame;
        else
            prefetch->done = true;
        pthread_cond_signal(&prefetch->changed);
    }
    pthread_mutex_unlock(&prefetch->lock);
    return NULL;
}

static void destroy(Prefetch *prefetch)
{
    while (prefetch->taken < prefetch->added)
        vx_frame_drop(prefetch->queue[prefetch->taken++ % DEPTH]);
    pthread_cond_destroy(&prefetch->changed);
    pthread_mutex_destroy(&prefetch->lock);
    vx_free(prefetch);
}

VmafxStatus vx_prefetch_start(Prefetch **prefetch, Source *source, VmafxError *error)
{
    Prefetch *made = vx_alloc(sizeof *made);
    if (!made)
        return vx_out_of_memory(error);
    made->source = source;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    if (vx_thread_start(&made->thread, read_ahead, made)) {
        destroy(made);
        return vx_fail(error, VMAFX_ERROR_MEMORY, "cannot start a thread to read \"%s\"",
                       source->name);
    }
    *prefetch = made;
    return VMAFX_OK;
}

/* False if nothing came for a while. */
static bool take(Prefetch *prefetch, Frame **frame)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + PATIENCE_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % SECOND_NS;
    pthread_mutex_lock(&prefetch->lock);
    if (prefetch->taken == prefetch->added && !prefetch->done)
        pthread_cond_timedwait(&prefetch->changed, &prefetch->lock, &until);
    if (prefetch->taken < prefetch->added) {
        *frame = prefetch->queue[prefetch->taken++ % DEPTH];
        pthread_cond_signal(&prefetch->changed);
    }
    const bool answered = *frame || prefetch->done;
    pthread_mutex_unlock(&prefetch->lock);
    return answered;
}

VmafxStatus vx_prefetch_next(Prefetch *prefetch, Frame **frame, VmafxError *error)
{
    *frame = NULL;
    while (!take(prefetch, frame))
        VX_TRY(vx_streams_check(prefetch->source->stream->group, error));
    if (*frame || prefetch->status == VMAFX_OK)
        return VMAFX_OK;
    return vx_fail(error, prefetch->status, "%s", prefetch->error.message);
}

void vx_prefetch_stop(Prefetch *prefetch)
{
    if (!prefetch)
        return;
    pthread_mutex_lock(&prefetch->lock);
    prefetch->done = true;
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    pthread_join(prefetch->thread, NULL);
    destroy(prefetch);
}
