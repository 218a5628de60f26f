/*
 * Each lane has a thread that takes the next span whenever it is free. The caller's thread opens
 * the spans in order, each once the one before is complete and their shared frame agrees. If it
 * does not, the index has misled: one lane then decodes on from the last span that was sound. The
 * same happens, in software, if a GPU's decoder fails its trial.
 */
#include "comparison/schedule.h"

#include "comparison/cuts.h"
#include "comparison/decoders.h"
#include "comparison/feeder.h"

enum {
    LONGEST_SPAN = 480, /* frames, unless entries are rarer: results should come in order soon */
    SPANS_AHEAD = 8,    /* for each lane, beyond the open one */
    PATIENCE_MS = 20,
    MOST_DISTRUST = 3,
};

typedef struct Turn {
    struct Turn *next;
    Assignment assignment;
    bool done;
} Turn;

typedef struct Runner {
    struct Schedule *schedule;
    Feeder feeder;
    Post post;
    Thread thread;
    double rate;   /* in frames a second; 0 once it takes no more spans */
    bool measured; /* the rate is more than a guess */
} Runner;

typedef struct Schedule {
    Comparison *comparison;
    Purpose purpose;
    uint64_t first;
    uint64_t end;
    const atomic_bool *enough;
    atomic_bool stop;
    uint64_t sound_frames; /* what the comparison's count would be without the spans ahead */
    Runner *runners;
    int runner_count;
    atomic_int
        distrust; /* rises with each span whose entry proved false, and falls with the others */

    Mutex cutting; /* for these two and the rates; held while files are indexed */
    uint64_t next_cut;
    uint64_t last_length;

    Mutex lock;
    Condition changed;
    Turn *oldest;
    Turn *newest;
    int turns;
    int runners_left;
} Schedule;

static void begin_assignment(const Schedule *schedule, Assignment *assignment, uint64_t first,
                             bool primed)
{
    const Run *run = &schedule->comparison->run;
    assignment->purpose = schedule->purpose;
    assignment->first = first;
    assignment->prime_from = assignment->decode_from = first - (primed ? vx_overlap(run->plan) : 0);
    assignment->end = schedule->end;
    assignment->span.ledger = run->ledger;
}

/* Spans shrink towards the end, so that all lanes finish together. Returns false if the runner
 * should take no more: as when it is so slow that the others would be done sooner without it. */
static bool choose_cut(const Runner *runner, uint64_t from, uint64_t *cut)
{
    const Schedule *schedule = runner->schedule;
    Comparison *comparison = schedule->comparison;
    if (schedule->distrust >= MOST_DISTRUST)
        return false; /* each seek would start further back */
    double total = 0;
    double fastest = 0;
    for (int i = 0; i < schedule->runner_count; i++) {
        total += schedule->runners[i].rate;
        fastest = VX_MAX(fastest, schedule->runners[i].rate);
    }
    const uint64_t expected = schedule->first + comparison->total;
    const double left =
        expected > from ? (double)(expected - from) : LONGEST_SPAN * total / fastest;
    const double share = left * runner->rate / total;
    const double wanted = VX_MIN(share / (runner->measured ? 2 : 6), LONGEST_SPAN);
    *cut = vx_next_cut(comparison, from, (uint64_t)wanted, schedule->end);
    const double length = *cut == VX_NO_CUT ? left : (double)(*cut - from);
    /* Where the entries give out, a lane with all the threads does the rest. */
    if (*cut == VX_NO_CUT && schedule->runner_count > 1 && from > schedule->first &&
        expected > from + LONGEST_SPAN + 4 * schedule->last_length)
        return false;
    const uint64_t undone = comparison->total - VX_MIN(comparison->done, comparison->total);
    return !runner->post.is_spare || length / runner->rate < VX_MAX((double)undone, left) / total;
}

static void enqueue(Schedule *schedule, Turn *turn)
{
    vx_lock(&schedule->lock);
    *(schedule->oldest ? &schedule->newest->next : &schedule->oldest) = turn;
    schedule->newest = turn;
    schedule->turns++;
    vx_wake_all(&schedule->changed);
    while (schedule->turns > SPANS_AHEAD * schedule->runner_count && !schedule->stop)
        vx_wait(&schedule->changed, &schedule->lock);
    vx_unlock(&schedule->lock);
}

/* NULL if there is no more for this runner. */
static Turn *take_turn(Runner *runner, double rate)
{
    Schedule *schedule = runner->schedule;
    const uint64_t overlap = vx_overlap(schedule->comparison->run.plan);
    Turn *turn = NULL;
    uint64_t cut;
    vx_lock(&schedule->cutting);
    runner->rate = rate;
    const uint64_t from = schedule->next_cut;
    if (from != VX_NO_CUT && !schedule->stop && rate && choose_cut(runner, from, &cut))
        turn = vx_alloc(sizeof *turn);
    if (turn) {
        const bool primed = from > schedule->first;
        begin_assignment(schedule, &turn->assignment, from + (primed ? overlap : 0), primed);
        turn->assignment.followed = cut != VX_NO_CUT;
        turn->assignment.end = cut == VX_NO_CUT ? schedule->end : cut + overlap;
        schedule->next_cut = cut;
        schedule->last_length = cut - from;
        enqueue(schedule, turn);
    } else {
        runner->rate = 0;
    }
    vx_unlock(&schedule->cutting);
    return turn;
}

/* A further lane that cannot be had is done without. */
static bool is_ready(Runner *runner)
{
    Schedule *schedule = runner->schedule;
    return runner == schedule->runners ||
           (vx_feeder_open(&runner->feeder, schedule->comparison, &runner->post, &schedule->stop,
                           NULL) == VMAFX_OK &&
            vx_feeder_open_tracks(&runner->feeder, NULL) == VMAFX_OK);
}

static void *run_spans(void *argument)
{
    Runner *runner = argument;
    Schedule *schedule = runner->schedule;
    double rate = is_ready(runner) ? runner->post.rate : 0;
    for (Turn *turn; (turn = take_turn(runner, rate));) {
        Assignment *assignment = &turn->assignment;
        const double waste = vx_waste_at(schedule->comparison, assignment->prime_from);
        vx_feed(&runner->feeder, assignment);
        if (vx_waste_at(schedule->comparison, assignment->prime_from) > waste)
            schedule->distrust++;
        else if (schedule->distrust > 0)
            schedule->distrust--;
        const bool goes_on =
            assignment->followed && !assignment->ran_out && assignment->outcome.status == VMAFX_OK;
        rate = goes_on ? assignment->rate : 0;
        runner->measured = true;
        vx_lock(&schedule->lock);
        turn->done = true;
        vx_wake_all(&schedule->changed);
        vx_unlock(&schedule->lock);
    }
    vx_lock(&schedule->lock);
    schedule->runners_left--;
    vx_wake_all(&schedule->changed);
    vx_unlock(&schedule->lock);
    vx_feeder_close(&runner->feeder);
    return NULL;
}

/* Until the oldest span is done or, unless `whole`, under way. NULL if it will not come. */
static Turn *await_oldest(Schedule *schedule, bool whole)
{
    Streams *streams = &schedule->comparison->streams;
    for (;;) {
        (void)vx_streams_check(streams, NULL); /* the runners see a cancellation */
        vx_lock(&schedule->lock);
        Turn *turn = schedule->oldest;
        const bool over =
            turn ? turn->done || (!whole && turn->assignment.under_way) : !schedule->runners_left;
        schedule->stop = schedule->stop || *schedule->enough;
        if (!over)
            vx_wait_briefly(&schedule->changed, &schedule->lock, PATIENCE_MS);
        vx_unlock(&schedule->lock);
        if (over)
            return turn;
    }
}

static Turn *dequeue(Schedule *schedule)
{
    vx_lock(&schedule->lock);
    Turn *turn = schedule->oldest;
    if (turn) {
        schedule->oldest = turn->next;
        schedule->turns--;
    }
    vx_wake_all(&schedule->changed);
    vx_unlock(&schedule->lock);
    return turn;
}

static VmafxStatus conclude(Comparison *comparison, const Assignment *assignment, VmafxError *error)
{
    for (Input *input = comparison->inputs; input < comparison->end; input++)
        vx_findings_add(&input->findings, &assignment->findings[input - comparison->inputs]);
    if (assignment->lane_failed)
        vx_run_fail(comparison->context, &assignment->outcome);
    if (assignment->outcome.status != VMAFX_OK && error)
        *error = assignment->outcome;
    return assignment->outcome.status;
}

/* Opens span after span. `sound` is the last that was, and `retreats` says that one lane has to go
 * on from it. */
static VmafxStatus open_in_order(Schedule *schedule, Turn **sound, bool *retreats,
                                 VmafxError *error)
{
    Comparison *comparison = schedule->comparison;
    for (Turn *turn; (turn = await_oldest(schedule, false));) {
        Assignment *assignment = &turn->assignment;
        const bool joins = !*sound || vx_spans_join(&(*sound)->assignment, assignment);
        if (!joins || vx_has_hardware_fault(comparison))
            break;
        VmafxError cause;
        if (vx_span_open(&assignment->span, &cause) != VMAFX_OK) {
            vx_run_fail(comparison->context, &cause);
            return vx_fail(error, cause.status, "%s", cause.message);
        }
        await_oldest(schedule, true);
        vx_free(*sound);
        *sound = dequeue(schedule);
        schedule->sound_frames += assignment->done;
        if (*schedule->enough)
            return VMAFX_OK;
        VX_TRY(conclude(comparison, assignment, error));
        if (assignment->ran_out || !assignment->followed)
            return VMAFX_OK;
    }
    *retreats = !schedule->stop;
    return vx_streams_check(&comparison->streams, error);
}

static VmafxStatus run_side_by_side(Schedule *schedule, Turn **sound, bool *retreats,
                                    VmafxError *error)
{
    int started = 0;
    int cause = 0;
    vx_lock(&schedule->cutting);
    while (started < schedule->runner_count && !cause) {
        Runner *runner = &schedule->runners[started];
        cause = vx_thread_start(&runner->thread, run_spans, runner);
        runner->rate = cause ? 0 : runner->post.rate;
        started += !cause;
    }
    schedule->runners_left = started; /* none ends before `cutting` is free */
    vx_unlock(&schedule->cutting);
    const VmafxStatus status =
        started ? open_in_order(schedule, sound, retreats, error)
                : vx_fail(error, VMAFX_ERROR_MEMORY, "cannot start a thread: %s; ask for fewer",
                          vx_errno_text(cause).text);
    vx_lock(&schedule->lock);
    schedule->stop = true;
    vx_wake_all(&schedule->changed);
    vx_unlock(&schedule->lock);
    for (int i = 0; i < started; i++)
        vx_thread_join(schedule->runners[i].thread);
    for (Turn *turn; (turn = dequeue(schedule)); vx_free(turn))
        vx_span_free(&turn->assignment.span);
    return status;
}

/* The whole run on the caller's thread, or the rest of it after the span `sound`. */
static VmafxStatus run_alone(Schedule *schedule, Feeder *feeder, const Turn *sound,
                             VmafxError *error)
{
    Assignment *assignment = vx_alloc(sizeof *assignment);
    if (!assignment)
        return vx_out_of_memory(error);
    begin_assignment(schedule, assignment, sound ? sound->assignment.end : schedule->first, sound);
    if (sound)
        assignment->decode_from = sound->assignment.decode_from;
    assignment->span.open = true;
    feeder->stop = schedule->enough;
    vx_feed(feeder, assignment);
    const VmafxStatus status =
        *schedule->enough ? VMAFX_OK : conclude(schedule->comparison, assignment, error);
    vx_free(assignment);
    return status;
}

/* The run needs this lane, so here a GPU that fails is given up. */
static VmafxStatus open_first_lane(Schedule *schedule, bool alone, Staff *staff, Feeder *feeder,
                                   VmafxError *error)
{
    Comparison *comparison = schedule->comparison;
    for (;;) {
        VX_TRY(vx_staff(comparison, schedule->first, schedule->end, alone, staff, error));
        if (staff->on_hardware || staff->lanes > 1)
            vx_devices_avoid_graphs(comparison->run.devices, comparison->run.plan);
        const Post post = vx_post_of(comparison, staff, 0);
        VmafxError cause;
        if (vx_feeder_open(feeder, comparison, &post, &schedule->stop, &cause) == VMAFX_OK)
            return vx_feeder_open_tracks(feeder, error);
        vx_feeder_close(feeder);
        VX_TRY(vx_run_give_up_gpu(comparison->context, &cause, error));
        VX_TRY(vx_choose_decoders(comparison, error));
    }
}

static VmafxStatus hire_runners(Schedule *schedule, const Staff *staff, Feeder *first,
                                VmafxError *error)
{
    const int count = staff->lanes;
    schedule->runners = vx_alloc((size_t)count * sizeof(Runner));
    if (!schedule->runners)
        return vx_out_of_memory(error);
    schedule->runner_count = count;
    for (int i = 0; i < count; i++)
        schedule->runners[i] =
            (Runner){schedule, .post = vx_post_of(schedule->comparison, staff, i)};
    schedule->runners[0].feeder = *first;
    *first = (Feeder){0};
    return VMAFX_OK;
}

static VmafxStatus run(Schedule *schedule, Feeder *feeder, Turn **sound, VmafxError *error)
{
    Staff staff;
    VX_TRY(open_first_lane(schedule, false, &staff, feeder, error));
    if (staff.on_hardware || staff.lanes > 1) {
        bool retreats = false;
        VX_TRY(hire_runners(schedule, &staff, feeder, error));
        VX_TRY(run_side_by_side(schedule, sound, &retreats, error));
        if (!retreats)
            return VMAFX_OK;
        schedule->comparison->done = schedule->sound_frames;
        VX_TRY(vx_choose_decoders(schedule->comparison, error));
        VX_TRY(open_first_lane(schedule, true, &staff, feeder, error));
    }
    return run_alone(schedule, feeder, *sound, error);
}

VmafxStatus vx_schedule(Comparison *comparison, Purpose purpose, uint64_t first, uint64_t end,
                        const atomic_bool *enough, VmafxError *error)
{
    Schedule schedule = {.comparison = comparison,
                         .purpose = purpose,
                         .first = first,
                         .end = end,
                         .enough = enough,
                         .cutting = VX_MUTEX,
                         .next_cut = first,
                         .lock = VX_MUTEX,
                         .changed = VX_CONDITION};
    Feeder feeder = {0};
    Turn *sound = NULL;
    comparison->run.ledger->next_index = first;
    const VmafxStatus status = run(&schedule, &feeder, &sound, error);
    vx_feeder_close(&feeder);
    if (schedule.runners)
        vx_feeder_close(&schedule.runners[0].feeder);
    vx_free(schedule.runners);
    vx_free(sound);
    vx_condition_free(&schedule.changed);
    vx_mutex_free(&schedule.lock);
    vx_mutex_free(&schedule.cutting);
    VX_TRY(status);
    return vx_streams_check(&comparison->streams, error); /* reports the last frames */
}
