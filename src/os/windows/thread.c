#include "os/thread.h"

#include <process.h>
#include <stdatomic.h>

#include "os/windows/native.h"

enum { STACK_BYTES = 8 << 20 }; /* as on Linux; Windows' own is 1 MiB */

typedef struct Start {
    void *(*work)(void *);
    void *argument;
} Start;

static unsigned __stdcall run(void *user)
{
    const Start start = *(Start *)user;
    free(user);
    start.work(start.argument);
    return 0;
}

/* Before Windows 11 a process stays in one group of at most 64 processors, unless it moves its
 * threads. Each new one goes to the group of the next processor in turn. */
static void spread(HANDLE thread)
{
    static atomic_uint started;
    DWORD_PTR allowed;
    DWORD_PTR present;
    if (GetActiveProcessorGroupCount() < 2 ||
        !GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || allowed != present)
        return;
    DWORD turn = started++ % GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    GROUP_AFFINITY place = {0};
    for (; turn >= GetActiveProcessorCount(place.Group); place.Group++)
        turn -= GetActiveProcessorCount(place.Group);
    place.Mask = ~(KAFFINITY)0 >> (64 - GetActiveProcessorCount(place.Group));
    SetThreadGroupAffinity(thread, &place, NULL);
}

int vx_thread_start(Thread *thread, void *(*work)(void *), void *argument)
{
    Start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (Start){work, argument};
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run, start,
                                            CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION,
                                            &thread->number);
    if (!thread->handle) {
        free(start);
        return EAGAIN;
    }
    spread(thread->handle);
    ResumeThread(thread->handle);
    return 0;
}

void vx_thread_join(Thread thread)
{
    WaitForSingleObject(thread.handle, INFINITE);
    CloseHandle(thread.handle);
}

Thread vx_this_thread(void)
{
    return (Thread){.number = GetCurrentThreadId()};
}

bool vx_is_this_thread(Thread thread)
{
    return thread.number == GetCurrentThreadId();
}

unsigned vx_thread_number(void)
{
    return GetCurrentThreadId();
}

void vx_once(Once *once, void (*set_up)(void))
{
    BOOL pending;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &pending, NULL) && pending) {
        set_up();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

void vx_lock(Mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool vx_try_lock(Mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void vx_unlock(Mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void vx_mutex_free(Mutex *mutex)
{
    (void)mutex;
}

void vx_wait(Condition *condition, Mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void vx_wait_briefly(Condition *condition, Mutex *mutex, int milliseconds)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                              (DWORD)milliseconds, 0);
}

void vx_wake_one(Condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void vx_wake_all(Condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void vx_condition_free(Condition *condition)
{
    (void)condition;
}

double vx_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}
