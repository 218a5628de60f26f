#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

static int spawn(const char *const *arguments, const int streams[3], pid_t *id)
{
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    for (int i = 0; i < 3 && !cause; i++)
        cause = streams[i] == VX_NO_FILE
                    ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDONLY, 0)
                    : posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!cause)
        cause = posix_spawnp(id, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

int vx_child_start(const char *const *arguments, int input, int messages, Child *child)
{
    int ends[2];
    if ((input != VX_NO_FILE && lseek(input, 0, SEEK_SET) != 0) || pipe(ends) != 0)
        return errno;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t id = 0;
    const int cause = spawn(arguments, (int[]){input, ends[1], messages}, &id);
    close(ends[1]);
    if (cause)
        close(ends[0]);
    *child = (Child){id, ends[0]};
    return cause;
}

int vx_child_finish(Child *child, bool at_once)
{
    if (at_once)
        kill((pid_t)child->id, SIGKILL);
    close(child->output);
    int status = 0;
    while (waitpid((pid_t)child->id, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int vx_hand_over(const char *const *arguments)
{
    execvp(arguments[0], (char *const *)arguments);
    return errno;
}

void vx_print_quoted(FILE *file, const char *word)
{
    fputc('\'', file);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", file);
        fputc(*word, file);
    }
    fputc('\'', file);
}

uint64_t vx_child_input_read(int input)
{
    const off_t position = lseek(input, 0, SEEK_CUR);
    return position < 0 ? 0 : (uint64_t)position;
}

int vx_temporary_name(int fd, char name[VX_PATH_BYTES])
{
    snprintf(name, VX_PATH_BYTES, "/dev/fd/%d", fd);
    return lseek(fd, 0, SEEK_SET) == 0 ? 0 : errno; /* on macOS the position is shared */
}
