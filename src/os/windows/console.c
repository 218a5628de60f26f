#include "os/console.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "os/file.h"
#include "os/windows/native.h"

/* The C library's own parser of the command line. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expand, int *mode);

static UINT former_code_page;
static HANDLE changed_console;
static DWORD former_mode;
static const char *lost_mapping_message;
static int lost_mapping_status;

/* NUL passes for a terminal with _isatty. */
bool vx_is_terminal(int fd)
{
    DWORD mode;
    return GetConsoleMode(vx_handle_of(fd), &mode);
}

int vx_terminal_columns(int fd)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(vx_handle_of(fd), &screen)
               ? screen.srWindow.Right - screen.srWindow.Left + 1
               : 0;
}

void vx_restore_console(void)
{
    if (former_code_page)
        SetConsoleOutputCP(former_code_page);
    if (changed_console)
        SetConsoleMode(changed_console, former_mode);
}

static void leave_console(void)
{
    (void)fflush(stdout);
    vx_restore_console();
}

/* UTF-8, and the escape sequence that clears the progress bar. */
static void prepare_console(void)
{
    HANDLE messages = vx_handle_of(VX_STANDARD_ERROR);
    if (GetConsoleMode(messages, &former_mode) &&
        SetConsoleMode(messages, former_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        changed_console = messages;
    if (vx_is_terminal(VX_STANDARD_OUTPUT) || vx_is_terminal(VX_STANDARD_ERROR)) {
        former_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
    }
    (void)atexit(leave_console);
}

bool vx_start_program(int *count, char ***words)
{
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
    for (int fd = VX_STANDARD_INPUT; fd <= VX_STANDARD_ERROR; fd++)
        _setmode(fd, _O_BINARY);
    prepare_console();

    wchar_t **wide;
    wchar_t **environment;
    if (__wgetmainargs(count, &wide, &environment, 0, &(int){0}) != 0 ||
        !(*words = (char **)calloc((size_t)*count + 1, sizeof **words)))
        return false;
    for (int i = 0; i < *count; i++) {
        if (!((*words)[i] = vx_narrow_text(wide[i])))
            return false;
    }
    return true;
}

/* Windows lets nobody shrink a mapped file, but its drive may go away. */
static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_IN_PAGE_ERROR)
        return EXCEPTION_CONTINUE_SEARCH;
    if (atomic_flag_test_and_set(&reported))
        Sleep(INFINITE);
    vx_write_all(VX_STANDARD_ERROR, lost_mapping_message, strlen(lost_mapping_message));
    vx_restore_console();
    return TerminateProcess(GetCurrentProcess(), (UINT)lost_mapping_status);
}

void vx_exit_on_lost_mapping(const char *message, int status)
{
    lost_mapping_message = message;
    lost_mapping_status = status;
    AddVectoredExceptionHandler(0, on_exception);
}
