#include "os/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/common.h"

enum { GRACE_SECONDS = 5 };

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM};

static pthread_t watcher;
static atomic_bool interrupted;
static atomic_int terminated_by;

static sigset_t set_of(unsigned bits)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < VX_COUNT(signals); i++) {
        if (bits >> i & 1)
            sigaddset(&set, signals[i]);
    }
    return set;
}

unsigned vx_hold_interrupts(void)
{
    const sigset_t all = set_of(~0U);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    unsigned held = 0;
    for (size_t i = 0; i < VX_COUNT(signals); i++)
        held |= (unsigned)!sigismember(&before, signals[i]) << i;
    return held;
}

void vx_release_interrupts(unsigned held)
{
    const sigset_t set = set_of(held);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void end_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    if (!pthread_equal(pthread_self(), watcher)) {
        pthread_kill(watcher, number); /* a driver's thread must not get round a hold */
    } else if (number == SIGALRM) {
        end_by(terminated_by ? terminated_by : SIGALRM);
    } else if (number == SIGINT) {
        if (atomic_exchange(&interrupted, true))
            end_by(SIGINT);
    } else if (!terminated_by) { /* shells and `timeout` send these twice */
        terminated_by = number;
        interrupted = true;
        alarm(GRACE_SECONDS);
    }
}

void vx_watch_interrupts(void)
{
    const struct sigaction action = {
        .sa_handler = on_signal, .sa_mask = set_of(~0U), .sa_flags = SA_RESTART};
    watcher = pthread_self();
    for (size_t i = 0; i < VX_COUNT(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        const bool shielded = (signals[i] == SIGHUP || signals[i] == SIGTERM) &&
                              before.sa_handler == SIG_IGN; /* as by nohup */
        if (!shielded)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

bool vx_interrupted(void)
{
    return interrupted;
}

void vx_end_if_terminated(void)
{
    if (terminated_by)
        end_by(terminated_by);
}
