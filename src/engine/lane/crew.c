#include "engine/lane/crew.h"

#include <assert.h>

typedef struct Worker {
    Crew *crew;
    Thread thread;
    Scratch scratch;
} Worker;

struct Crew {
    int threads;
    int threads_running;
    Worker *workers;
    Arena arena;

    Mutex lock; /* for all below, and for the rings */
    Condition task_ready;
    Ring *rings;
    int seats_taken;
    bool stopping;
};

static bool has_free_seat(const Crew *crew)
{
    return crew->seats_taken < crew->threads;
}

static Ring *ring_with_task(const Crew *crew, Task *task)
{
    for (Ring *ring = has_free_seat(crew) ? crew->rings : NULL; ring; ring = ring->next) {
        *task = vx_ring_next_task(ring, true);
        if (task->kind != TASK_NONE)
            return ring;
    }
    return NULL;
}

/* Each thread that finds work wakes one more while there is some for it. */
static void pass_on(Crew *crew)
{
    if (ring_with_task(crew, &(Task){0}))
        vx_wake_one(&crew->task_ready);
}

static void take(Crew *crew, Ring *ring, Task task, Scratch *scratch)
{
    vx_ring_claim(ring, task);
    pass_on(crew);
    vx_ring_work(ring, task, scratch, &crew->lock);
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Crew *crew = worker->crew;
    vx_lock(&crew->lock);
    while (!crew->stopping) {
        Task task;
        Ring *ring = ring_with_task(crew, &task);
        if (!ring) {
            vx_wait(&crew->task_ready, &crew->lock);
            continue;
        }
        crew->seats_taken++;
        take(crew, ring, task, &worker->scratch);
        crew->seats_taken--;
    }
    vx_unlock(&crew->lock);
    return NULL;
}

VmafxStatus vx_crew_open(Crew **result, const Plan *plan, int threads, VmafxError *error)
{
    Crew *crew = *result = vx_alloc(sizeof *crew);
    if (!crew)
        return vx_out_of_memory(error);
    *crew = (Crew){.threads = threads, .lock = VX_MUTEX, .task_ready = VX_CONDITION};
    crew->workers = vx_arena_alloc(&crew->arena, (size_t)threads * sizeof(Worker));
    if (!crew->workers)
        return vx_out_of_memory(error);
    for (; crew->threads_running < threads; crew->threads_running++) {
        Worker *worker = &crew->workers[crew->threads_running];
        worker->crew = crew;
        if (!vx_scratch_make(&worker->scratch, plan, &crew->arena))
            return vx_out_of_memory(error);
        const int cause = vx_thread_start(&worker->thread, work, worker);
        if (cause)
            return vx_fail(error, VMAFX_ERROR_MEMORY,
                           "cannot start thread %d of %d: %s; ask for fewer",
                           crew->threads_running + 1, threads, vx_errno_text(cause).text);
    }
    return VMAFX_OK;
}

void vx_crew_close(Crew *crew)
{
    if (!crew)
        return;
    vx_lock(&crew->lock);
    assert(!crew->rings);
    crew->stopping = true;
    vx_wake_all(&crew->task_ready);
    vx_unlock(&crew->lock);
    for (int i = 0; i < crew->threads_running; i++)
        vx_thread_join(crew->workers[i].thread);
    vx_condition_free(&crew->task_ready);
    vx_mutex_free(&crew->lock);
    vx_arena_free(&crew->arena);
    vx_free(crew);
}

void vx_crew_reserve(Crew *crew, int seats)
{
    vx_lock(&crew->lock);
    crew->seats_taken += seats;
    assert(crew->seats_taken >= 0);
    pass_on(crew);
    vx_unlock(&crew->lock);
}

/* The link that leads to the ring, or the last one if it has not joined. */
static Ring **link_to(Crew *crew, const Ring *ring)
{
    Ring **link = &crew->rings;
    while (*link && *link != ring)
        link = &(*link)->next;
    return link;
}

void vx_crew_join(Crew *crew, Ring *ring)
{
    vx_lock(&crew->lock);
    *link_to(crew, ring) = ring;
    vx_unlock(&crew->lock);
}

void vx_crew_leave(Crew *crew, Ring *ring, Scratch *own)
{
    vx_lock(&crew->lock);
    ring->failed_at = 0;
    vx_unlock(&crew->lock);
    (void)vx_crew_wait(crew, ring, 0, own, NULL);
    vx_lock(&crew->lock);
    Ring **link = link_to(crew, ring);
    if (*link)
        *link = ring->next;
    vx_unlock(&crew->lock);
}

void vx_crew_submit(Crew *crew, Ring *ring)
{
    vx_lock(&crew->lock);
    vx_ring_submit(ring);
    pass_on(crew);
    vx_unlock(&crew->lock);
}

VmafxStatus vx_crew_wait(Crew *crew, Ring *ring, int frames, Scratch *own, VmafxError *error)
{
    vx_lock(&crew->lock);
    const bool joined = *link_to(crew, ring) != NULL;
    for (;;) {
        /* After a failure, older frames still finish, so that the earliest one is reported. */
        const int most = ring->failure.status ? 0 : frames;
        const bool full = ring->submitted - ring->retired > (uint64_t)most;
        if (vx_ring_close_batch(ring, most))
            pass_on(crew);
        const bool helps = own && (full || !joined || !has_free_seat(crew));
        const Task task = helps ? vx_ring_next_task(ring, full) : (Task){0};
        if (task.kind != TASK_NONE)
            take(crew, ring, task, own);
        else if (full)
            vx_wait(&ring->changed, &crew->lock);
        else
            break;
    }
    pass_on(crew);
    const VmafxStatus status = ring->failure.status;
    if (status != VMAFX_OK && error)
        *error = ring->failure;
    vx_unlock(&crew->lock);
    return status;
}
