/*
 * Lets the Python package map its inputs, which is faster than copying them. A mapped file that
 * shrinks raises SIGBUS, and that must become an exception instead of ending the interpreter.
 *
 * A run names its thread, and the library's workers inherit the name. A fault on such a thread gets
 * a page of zeros and marks the run, whose scores are then thrown away.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PREFIX "vmafx-run-"

enum { RUNS = 64, NAME_SIZE = 16, NUMBER_AT = sizeof PREFIX - 1 };

int vx_guard_enter(void);
bool vx_guard_faulted(int run);
void vx_guard_leave(int run);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t active; /* a bit for each run */
static atomic_bool faulted[RUNS];
static struct sigaction previous;
static uintptr_t page_size;

static void on_bus_error(int number, siginfo_t *fault, void *state)
{
    (void)state;
    char name[NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    const int run = name[NUMBER_AT] - '0';
    if (fault->si_code == BUS_ADRERR && !memcmp(name, PREFIX, NUMBER_AT) && run >= 0 &&
        run < RUNS) {
        faulted[run] = true;
        char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page_size;
        if (mmap(page, page_size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            page)
            return;
    }
    sigaction(number, &previous, NULL);
    (void)raise(number);
}

static bool installed(void)
{
    struct sigaction current;
    return sigaction(SIGBUS, NULL, &current) == 0 && current.sa_sigaction == on_bus_error;
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    if (!active && installed())
        sigaction(SIGBUS, &previous, NULL);
    pthread_mutex_unlock(&lock);
}

static void forget_runs(void)
{
    active = 0;
    drop_lock();
}

/* A forked child has none of the threads that ran, or that held the lock. */
__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(take_lock, drop_lock, forget_runs);
}

/* Guards this thread and those that it starts. Gives the run's number, or -1 if it cannot. */
int vx_guard_enter(void)
{
    take_lock();
    if (!active && !installed()) {
        page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
        const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
        sigaction(SIGBUS, &action, &previous);
    }
    int run = ~active && installed() ? __builtin_ctzll(~active) : -1;
    char name[NAME_SIZE] = PREFIX;
    name[NUMBER_AT] = (char)('0' + run);
    if (run >= 0 && prctl(PR_SET_NAME, name) == 0) {
        active |= UINT64_C(1) << run;
        faulted[run] = false;
    } else {
        run = -1;
    }
    drop_lock();
    return run;
}

bool vx_guard_faulted(int run)
{
    return faulted[run];
}

void vx_guard_leave(int run)
{
    take_lock();
    active &= ~(UINT64_C(1) << run);
    drop_lock();
}
