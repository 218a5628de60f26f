#include "base/system.h"

#include <locale.h>
#include <string.h>

#include "os/windows/native.h"

struct Locale {
    int sharing;
    wchar_t name[];
};

/* Only the decimal point matters, and few hosts change it. */
Locale *vx_enter_c_locale(void)
{
    if (!strcmp(localeconv()->decimal_point, "."))
        return NULL;
    const int sharing = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    const wchar_t *name = _wsetlocale(LC_NUMERIC, NULL);
    Locale *previous = malloc(sizeof *previous + (wcslen(name) + 1) * sizeof *name);
    if (!previous) {
        _configthreadlocale(sharing);
        return NULL;
    }
    previous->sharing = sharing;
    wcscpy(previous->name, name);
    _wsetlocale(LC_NUMERIC, L"C");
    return previous;
}

void vx_leave_c_locale(Locale *previous)
{
    if (!previous)
        return;
    _wsetlocale(LC_NUMERIC, previous->name);
    _configthreadlocale(previous->sharing);
    free(previous);
}

const char *vx_system_error_text(int number)
{
    return number == EBUSY ? "Another program has it open" : strerror(number);
}

char *vx_system_variable(const char *name)
{
    wchar_t value[VX_PATH_BYTES] = L"";
    wchar_t *wide_name = vx_wide_text(name);
    if (!wide_name)
        return NULL;
    GetEnvironmentVariableW(wide_name, value, VX_PATH_BYTES);
    free(wide_name);
    if (!*value && !strcmp(name, "TMPDIR"))
        GetTempPathW(VX_PATH_BYTES, value);
    return vx_narrow_text(value);
}

bool vx_system_has(Extension extension)
{
    (void)extension;
    return false;
}

_Static_assert(sizeof(SRWLOCK) <= sizeof(OpaqueLock), "the lock must fit");

void vx_opaque_lock_init(OpaqueLock *lock)
{
    InitializeSRWLock((SRWLOCK *)lock);
}

void vx_opaque_lock_free(OpaqueLock *lock)
{
    (void)lock;
}

void vx_opaque_lock(OpaqueLock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void vx_opaque_unlock(OpaqueLock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}
