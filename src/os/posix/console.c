#include "os/console.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *lost_mapping_message;
static int lost_mapping_status;

bool vx_is_terminal(int fd)
{
    return isatty(fd);
}

int vx_terminal_columns(int fd)
{
    struct winsize window = {0};
    return ioctl(fd, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

/* A file that we open would take a closed stream's number: the reference would be read as standard
 * input, or a log would get the warnings. The stand-ins fail when used. */
bool vx_start_program(int *count, char ***words) // NOLINT(readability-non-const-parameter)
{
    (void)count, (void)words;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    return true;
}

char **vx_expand_wildcards(const char *word)
{
    (void)word;
    return NULL;
}

static void on_bus_error(int number)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    (void)number;
    while (atomic_flag_test_and_set(&reported))
        pause();
    (void)!write(STDERR_FILENO, lost_mapping_message, strlen(lost_mapping_message));
    _exit(lost_mapping_status);
}

void vx_exit_on_lost_mapping(const char *message, int status)
{
    lost_mapping_message = message;
    lost_mapping_status = status;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
}
