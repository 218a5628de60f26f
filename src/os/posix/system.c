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

bool vx_system_has(Extension extension)
{
#if defined(__linux__) && defined(__aarch64__)
    enum { DOTPROD = 1 << 20, I8MM = 1 << 13 }; /* which the headers of older systems lack */
    return extension == EXTENSION_I8MM ? getauxval(AT_HWCAP2) & I8MM
                                       : getauxval(AT_HWCAP) & DOTPROD;
#else
    (void)extension;
    return false;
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
