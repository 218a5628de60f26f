/* Progress, warnings, notes and signals. */
#include <inttypes.h>
#include <string.h>

#include "cli.h"
#include "os/console.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/thread.h"

#define CLEAR_LINE "\r\033[K"

static struct {
    bool shown;
    const char *label;
    double start;
    double drawn;
    uint64_t done;
    uint64_t total;
} progress;

void watch_signals(void)
{
    vx_watch_interrupts();
    vx_exit_on_lost_mapping("vmaf: error: an input shrank or became unreadable while it was being "
                            "scored: wait until it is written\n",
                            234);
}

static void draw(double now)
{
    enum { BAR = 24, TEXT = 56 };
    const double rate = (double)progress.done / (now - progress.start);
    progress.drawn = now;
    fprintf(stderr, CLEAR_LINE "%s%s", progress.label ? progress.label : "",
            progress.label ? ": " : "");
    if (progress.total < progress.done || !progress.total || !progress.done) {
        fprintf(stderr, "%" PRIu64 " frames  %.2f FPS", progress.done, rate);
        return;
    }
    char bar[BAR + 4] = "";
    const int columns = vx_terminal_columns(VX_STANDARD_ERROR);
    if (!columns || columns >= BAR + TEXT) {
        snprintf(bar, sizeof bar, "[%*s] ", BAR, "");
        memset(bar + 1, '=', progress.done * BAR / progress.total);
    }
    const long left = (long)((double)(progress.total - progress.done) / rate + 0.5);
    char line[2 * (BAR + TEXT)]; /* in one write, or Windows' console flickers */
    snprintf(line, sizeof line, "%s%" PRIu64 "/%" PRIu64 " frames  %.2f FPS  %ld:%02ld left", bar,
             progress.done, progress.total, rate, left / 60, left % 60);
    fputs(line, stderr);
}

void begin_step(const char *label)
{
    progress.label = label;
    progress.start = progress.drawn = vx_seconds();
    progress.done = 0;
}

void start_progress(bool shown)
{
    progress.shown = shown && vx_is_terminal(VX_STANDARD_ERROR);
    begin_step(NULL);
    if (progress.shown)
        fprintf(stderr, "VMAF version %s\n", vmafx_version());
}

void end_progress(void)
{
    if (progress.shown && progress.done)
        draw(vx_seconds());
    if (progress.shown)
        fputs(progress.done ? "\n" : CLEAR_LINE, stderr);
    progress.shown = false;
}

bool on_progress(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    progress.done = done;
    progress.total = total;
    if (progress.shown && vx_seconds() - progress.drawn > 0.1)
        draw(vx_seconds());
    return !vx_interrupted();
}

void clear_progress(void)
{
    if (progress.shown)
        fputs(CLEAR_LINE, stderr);
}

void print_warning(const char *code, const char *message)
{
    clear_progress();
    const char *rest = strcmp(code, "length") ? NULL : strstr(message, "\". Only ");
    if (rest) { /* scripts look for libvmaf's line */
        fputc('\n', stderr);
        print_line(stderr, "%.*s", (int)(rest + 2 - message), message);
    }
    print_line(stderr, "vmaf: warning [%s]: %s", code, rest ? rest + 3 : message);
}

void print_note(const char *code, const char *message)
{
    clear_progress();
    print_line(stderr, "vmaf: note [%s]: %s", code, message);
}
