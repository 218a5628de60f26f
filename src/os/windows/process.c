#include "os/process.h"

#include <fcntl.h>
#include <string.h>

#include "os/file.h"
#include "os/windows/native.h"

enum { PIPE_BYTES = 1 << 20, KILLED = 128 + 9 };

/* In quotes, by the rule of the C library's parser: backslashes count only before a quote. */
static char *append_quoted(char *end, const char *word)
{
    *end++ = '"';
    for (size_t backslashes = 0;; word++) {
        if (!*word || *word == '"') {
            memset(end, '\\', backslashes + (*word != 0));
            end += backslashes + (*word != 0);
        }
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *end++ = *word;
    }
    *end++ = '"';
    *end++ = ' ';
    return end;
}

/* For cmd.exe, which replaces %NAME% even in quotes. */
void vx_print_quoted(FILE *file, const char *word)
{
    size_t backslashes = 0;
    fputc('"', file);
    for (;; word++) {
        for (size_t i = 0; i < backslashes && (!*word || strchr("\"%", *word)); i++)
            fputc('\\', file);
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        if (*word == '"' || *word == '%')
            fputs(*word == '"' ? "\"\"" : "\"^%\"", file);
        else
            fputc(*word, file);
    }
    fputc('"', file);
}

static wchar_t *command_line(const char *const *arguments)
{
    size_t bytes = 1;
    for (const char *const *word = arguments; *word; word++)
        bytes += 2 * strlen(*word) + 3;
    char *text = malloc(bytes);
    if (!text)
        return NULL;
    char *end = text;
    for (const char *const *word = arguments; *word; word++)
        end = append_quoted(end, *word);
    end[-(end > text)] = '\0';
    wchar_t *line = vx_wide_text(text);
    free(text);
    return line;
}

/* Only on the PATH, where CreateProcess would try the working folder first; and no batch file,
 * which a shell would read. */
static int find_program(const char *name, WidePath *found)
{
    wchar_t *wide = vx_wide_text(name);
    if (!wide)
        return ENOMEM;
    const wchar_t *folders = vx_path_name(name) == name ? _wgetenv(L"PATH") : L".";
    const DWORD length =
        SearchPathW(folders ? folders : L";", wide, L".exe", VX_PATH_BYTES, found->text, NULL);
    free(wide);
    if (!length || length >= VX_PATH_BYTES)
        return ENOENT;
    return length > 4 && !_wcsicmp(found->text + length - 4, L".exe") ? 0 : ENOEXEC;
}

/* The child inherits these three and nothing else, whatever other threads start meanwhile. */
static int create(const char *const *arguments, HANDLE streams[3], HANDLE *process)
{
    WidePath program;
    int cause = find_program(arguments[0], &program);
    wchar_t *line = cause ? NULL : command_line(arguments);
    if (!line)
        return cause ? cause : ENOMEM;
    max_align_t room[16];
    STARTUPINFOEXW start = {{.cb = sizeof start,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = streams[0],
                             .hStdOutput = streams[1],
                             .hStdError = streams[2]},
                            (void *)room};
    PROCESS_INFORMATION child = {0};
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &(SIZE_T){sizeof room});
    if (!UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                   (void *)streams, 3 * sizeof *streams, NULL, NULL) ||
        !CreateProcessW(program.text, line, NULL, NULL, TRUE, EXTENDED_STARTUPINFO_PRESENT, NULL,
                        NULL, &start.StartupInfo, &child))
        cause = vx_last_cause();
    else
        CloseHandle(child.hThread);
    DeleteProcThreadAttributeList(start.lpAttributeList);
    free(line);
    *process = child.hProcess;
    return cause;
}

/* A stream that is missing becomes NUL. */
static int spawn(const char *const *arguments, const HANDLE streams[3], HANDLE *process)
{
    HANDLE self = GetCurrentProcess();
    HANDLE nothing;
    HANDLE copies[3] = {0};
    int cause = vx_open_handle("NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0, &nothing);
    if (cause)
        return cause;
    for (int i = 0; i < 3 && !cause; i++) {
        if (!DuplicateHandle(self, (intptr_t)streams[i] < 0 ? nothing : streams[i], self,
                             &copies[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            cause = vx_last_cause();
    }
    if (!cause)
        cause = create(arguments, copies, process);
    for (int i = 0; i < 3 && copies[i]; i++)
        CloseHandle(copies[i]);
    CloseHandle(nothing);
    return cause;
}

int vx_child_start(const char *const *arguments, int input, int messages, Child *child)
{
    int ends[2];
    if ((input != VX_NO_FILE && _lseeki64(input, 0, SEEK_SET) != 0) ||
        _pipe(ends, PIPE_BYTES, _O_BINARY | _O_NOINHERIT) != 0)
        return errno;
    HANDLE process = NULL;
    const int cause = spawn(
        arguments, (HANDLE[]){vx_handle_of(input), vx_handle_of(ends[1]), vx_handle_of(messages)},
        &process);
    _close(ends[1]);
    if (cause)
        _close(ends[0]);
    *child = (Child){(intptr_t)process, ends[0]};
    return cause;
}

static DWORD wait_for(HANDLE process)
{
    DWORD status = KILLED;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return status;
}

int vx_child_finish(Child *child, bool at_once)
{
    if (at_once)
        TerminateProcess((HANDLE)child->id, KILLED);
    _close(child->output);
    const DWORD status = wait_for((HANDLE)child->id);
    return status == STATUS_CONTROL_C_EXIT ? 128 + 2 : (int)status;
}

static BOOL WINAPI leave_to_child(DWORD event)
{
    (void)event;
    return TRUE;
}

/* Windows cannot replace a program, so this one waits and passes the status on. */
int vx_hand_over(const char *const *arguments)
{
    HANDLE process = NULL;
    vx_restore_console();
    const int cause =
        spawn(arguments, (HANDLE[]){vx_handle_of(0), vx_handle_of(1), vx_handle_of(2)}, &process);
    if (cause)
        return cause;
    SetConsoleCtrlHandler(leave_to_child, TRUE);
    ExitProcess(wait_for(process));
}

uint64_t vx_child_input_read(int input)
{
    const int64_t position = _telli64(input);
    return position < 0 ? 0 : (uint64_t)position;
}

int vx_temporary_name(int fd, char name[VX_PATH_BYTES])
{
    WidePath wide;
    const DWORD length = GetFinalPathNameByHandleW(vx_handle_of(fd), wide.text, VX_PATH_BYTES, 0);
    if (!length || length >= VX_PATH_BYTES)
        return length ? ENAMETOOLONG : vx_last_cause();
    return vx_narrow_path(wide.text, name);
}
