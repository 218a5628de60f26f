/* Progress, warnings and signals. */
#include <inttypes.h>
#include <signal.h>

#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"

#define CLEAR_LINE "\r\033[K"

static atomic_bool interrupted;

static struct {
    bool shown;
    double start;
    double drawn;
    uint64_t done;
    uint64_t total;
} progress;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

static void on_bus_error(int number)
{
    static const char message[] = "vmaf: error: an input shrank or became unreadable while it was "
                                  "being scored: wait until it is written\n";
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    (void)number;
    while (atomic_flag_test_and_set(&reported))
        pause();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(234);
}

void watch_signals(void)
{
    /* A second Ctrl-C ends the program at once. */
    const struct sigaction once = {.sa_handler = on_interrupt,
                                   .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void draw(double now)
{
    enum { BAR = 24, TEXT = 56 };
    const double rate = (double)progress.done / (now - progress.start);
    progress.drawn = now;
    if (progress.total < progress.done || !progress.total || !progress.done) {
        fprintf(stderr, CLEAR_LINE "%" PRIu64 " frames  %.2f FPS", progress.done, rate);
        return;
    }
    char bar[BAR + 4] = "";
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ||
        window.ws_col >= BAR + TEXT) {
        snprintf(bar, sizeof bar, "[%*s] ", BAR, "");
        memset(bar + 1, '=', progress.done * BAR / progress.total);
    }
    const long left = (long)((double)(progress.total - progress.done) / rate + 0.5);
    fprintf(stderr, CLEAR_LINE "%s%" PRIu64 "/%" PRIu64 " frames  %.2f FPS  %ld:%02ld left", bar,
            progress.done, progress.total, rate, left / 60, left % 60);
}

void start_progress(bool shown)
{
    progress.shown = shown && isatty(STDERR_FILENO);
    progress.start = progress.drawn = seconds();
    progress.done = 0;
    if (progress.shown)
        fprintf(stderr, "VMAF version %s\n", vmafx_version());
}

void end_progress(void)
{
    if (progress.shown && progress.done)
        draw(seconds());
    if (progress.shown)
        fputs(progress.done ? "\n" : CLEAR_LINE, stderr);
    progress.shown = false;
}

bool on_progress(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    progress.done = done;
    progress.total = total;
    if (progress.shown && seconds() - progress.drawn > 0.1)
        draw(seconds());
    return !interrupted;
}

void print_warning(const char *code, const char *message)
{
    const char *clear = progress.shown ? CLEAR_LINE : "";
    const char *rest = strcmp(code, "length") ? NULL : strstr(message, "\". Only ");
    if (rest) /* scripts look for libvmaf's line */
        fprintf(stderr, "%s\n%.*s\nvmaf: warning [%s]: %s\n", clear, (int)(rest + 2 - message),
                message, code, rest + 3);
    else
        fprintf(stderr, "%svmaf: warning [%s]: %s\n", clear, code, message);
}
