#include "os/thread.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>
#ifndef __APPLE__
#include <sys/syscall.h>
#endif

#include "base/common.h"

enum { MILLISECOND_NS = 1000000, SECOND_NS = 1000000000 };

int vx_thread_start(Thread *thread, void *(*work)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < VX_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifdef __APPLE__
    pthread_attr_setstacksize(&attributes, 8 << 20); /* as on Linux; its own is 512 KiB */
#endif
    const int result = pthread_create(thread, &attributes, work, argument);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return result;
}

void vx_thread_join(Thread thread)
{
    pthread_join(thread, NULL);
}

Thread vx_this_thread(void)
{
    return pthread_self();
}

bool vx_is_this_thread(Thread thread)
{
    return pthread_equal(pthread_self(), thread);
}

unsigned vx_thread_number(void)
{
#ifdef __APPLE__
    uint64_t number = 0;
    pthread_threadid_np(NULL, &number);
    return (unsigned)number;
#else
    return (unsigned)syscall(SYS_gettid); /* gettid came with glibc 2.30 */
#endif
}

void vx_once(Once *once, void (*set_up)(void))
{
    pthread_once(once, set_up);
}

void vx_lock(Mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

bool vx_try_lock(Mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void vx_unlock(Mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void vx_mutex_free(Mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void vx_wait(Condition *condition, Mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void vx_wait_briefly(Condition *condition, Mutex *mutex, int milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const int64_t nanoseconds = until.tv_nsec + (int64_t)milliseconds * MILLISECOND_NS;
    until.tv_sec += nanoseconds / SECOND_NS;
    until.tv_nsec = nanoseconds % SECOND_NS;
    pthread_cond_timedwait(condition, mutex, &until);
}

void vx_wake_one(Condition *condition)
{
    pthread_cond_signal(condition);
}

void vx_wake_all(Condition *condition)
{
    pthread_cond_broadcast(condition);
}

void vx_condition_free(Condition *condition)
{
    pthread_cond_destroy(condition);
}

double vx_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / SECOND_NS;
}
