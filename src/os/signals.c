#include "os/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int write_until_done(int fd, const char *data, size_t bytes)
{
    while (bytes) {
        const ssize_t count = write(fd, data, bytes);
        if (count > 0) {
            data += count;
            bytes -= (size_t)count;
        } else if (count < 0 && errno == EAGAIN) { /* whoever shares it made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (!count || errno != EINTR) {
            return count ? errno : EIO;
        }
    }
    return 0;
}

int vx_write_all(int fd, const void *data, size_t bytes)
{
    sigset_t signals;
    sigset_t previous;
    sigset_t pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &previous);
    sigpending(&pending);
    const int cause = write_until_done(fd, data, bytes);

    /* A signal that was pending before is the program's own, and stays. */
    const int raised = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    if ((cause == EPIPE || cause == EFBIG) && !sigismember(&pending, raised)) {
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return cause;
}
