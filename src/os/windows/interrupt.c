#include "os/interrupt.h"

#include <stdatomic.h>

#include "os/windows/native.h"

enum { GRACE_MS = 5000 };

static atomic_int holds;
static atomic_bool interrupted;
static atomic_bool terminated;

/* Windows interrupts no thread: it starts a new one, and that waits. */
unsigned vx_hold_interrupts(void)
{
    holds++;
    return 1;
}

void vx_release_interrupts(unsigned held)
{
    holds -= (int)held;
}

static void end(void)
{
    while (holds)
        Sleep(1);
    vx_restore_console();
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

/* Ctrl-Break and a closed window are requests to terminate. For the latter Windows ends the process
 * as soon as this returns. */
static BOOL WINAPI on_event(DWORD event)
{
    if (event != CTRL_C_EVENT) {
        terminated = interrupted = true;
        Sleep(GRACE_MS);
    }
    if (atomic_exchange(&interrupted, true))
        end();
    return TRUE;
}

void vx_watch_interrupts(void)
{
    SetConsoleCtrlHandler(on_event, TRUE);
}

bool vx_interrupted(void)
{
    return interrupted;
}

void vx_end_if_terminated(void)
{
    if (terminated)
        end();
}
