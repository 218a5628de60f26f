#include "base/system.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif
#ifdef __linux__
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

static locale_t made_locale;

static void make_c_locale(void)
{
    made_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return made_locale;
}

Locale *vx_enter_c_locale(void)
{
    return (Locale *)uselocale(c_locale());
}

void vx_leave_c_locale(Locale *previous)
{
    uselocale((locale_t)previous);
}

const char *vx_system_error_text(int number)
{
#ifdef __APPLE__
    return strerror(number);
#else
    return strerror_l(number, c_locale());
#endif
}

char *vx_system_variable(const char *name)
{
    const char *value = getenv(name);
    return strdup(value ? value : "");
}

/* Linux's numbers, which the headers of older systems lack. */
enum { GET_STATE_PERMISSION = 0x1022, REQUEST_STATE_PERMISSION = 0x1023, STATE_OF_TILES = 18 };
enum { CAPABILITY_DOTPROD = 1 << 20, CAPABILITY2_I8MM = 1 << 13 };

bool vx_system_allows(Extension extension)
{
#if defined(__linux__) && defined(__x86_64__)
    unsigned long states = 0;
    return extension == EXTENSION_AMX &&
           syscall(SYS_arch_prctl, GET_STATE_PERMISSION, &states) == 0 &&
           states >> STATE_OF_TILES & 1;
#elif defined(__linux__) && defined(__aarch64__)
    return extension == EXTENSION_I8MM
               ? getauxval(AT_HWCAP2) & CAPABILITY2_I8MM
               : extension == EXTENSION_DOTPROD && getauxval(AT_HWCAP) & CAPABILITY_DOTPROD;
#else
    (void)extension;
    return false;
#endif
}

void vx_ask_for_amx(void)
{
#if defined(__linux__) && defined(__x86_64__)
    syscall(SYS_arch_prctl, REQUEST_STATE_PERMISSION, STATE_OF_TILES);
#endif
}

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(OpaqueLock), "the mutex must fit");

void vx_opaque_lock_init(OpaqueLock *lock)
{
    pthread_mutex_init((pthread_mutex_t *)lock, NULL);
}

void vx_opaque_lock_free(OpaqueLock *lock)
{
    pthread_mutex_destroy((pthread_mutex_t *)lock);
}

void vx_opaque_lock(OpaqueLock *lock)
{
    pthread_mutex_lock((pthread_mutex_t *)lock);
}

void vx_opaque_unlock(OpaqueLock *lock)
{
    pthread_mutex_unlock((pthread_mutex_t *)lock);
}
