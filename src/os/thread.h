/* Threads, locks and the clock that they wait by. */
#pragma once

#include <stdbool.h>

#ifdef _WIN32
typedef struct Thread {
    void *handle;
    unsigned number;
} Thread;

/* Each of Windows' own is one pointer, which starts as NULL. */
typedef struct Mutex {
    void *state;
} Mutex;
typedef struct Condition {
    void *state;
} Condition;
typedef void *Once;

#define VX_MUTEX ((Mutex){0})
#define VX_CONDITION ((Condition){0})
#define VX_ONCE 0
#else
#include <pthread.h>

typedef pthread_t Thread;
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;
typedef pthread_once_t Once;

#define VX_MUTEX ((Mutex)PTHREAD_MUTEX_INITIALIZER)
#define VX_CONDITION ((Condition)PTHREAD_COND_INITIALIZER)
#define VX_ONCE PTHREAD_ONCE_INIT
#endif

/* Returns 0 or an errno. The thread blocks the signals that can wait, so that those reach the
 * program's own threads. */
int vx_thread_start(Thread *thread, void *(*work)(void *), void *argument);
void vx_thread_join(Thread thread);
Thread vx_this_thread(void);
bool vx_is_this_thread(Thread thread);

/* No other thread of any process has it meanwhile. */
unsigned vx_thread_number(void);

void vx_once(Once *once, void (*set_up)(void));

void vx_lock(Mutex *mutex);
bool vx_try_lock(Mutex *mutex);
void vx_unlock(Mutex *mutex);
void vx_mutex_free(Mutex *mutex);

/* These two may also return for no reason. */
void vx_wait(Condition *condition, Mutex *mutex);
void vx_wait_briefly(Condition *condition, Mutex *mutex, int milliseconds);
void vx_wake_one(Condition *condition);
void vx_wake_all(Condition *condition);
void vx_condition_free(Condition *condition);

/* From some fixed moment; it never runs back. */
double vx_seconds(void);
