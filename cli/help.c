/* --help. packaging/ makes the manual page and the completion from its layout. */
#include <string.h>

#include "flags.h"

enum { HELP_COLUMN = 29 };

static const char opening[] =
    "Usage: vmaf -r REFERENCE -d DISTORTED... [flags]\n"
    "\n"
    "Measures video quality with VMAF and its companion metrics.\n"
    "\n"
    "Examples:\n"
    "  vmaf -r ref.y4m -d dis.y4m\n"
    "  vmaf -r ref.y4m -d dis.y4m -m vmaf_v0.6.1neg --feature psnr -o scores.json\n"
    "  vmaf -r ref.yuv -d dis.yuv -w 1920 -h 1080 -p 420 -b 10\n"
    "  vmaf -r master.mov -d ladder/*.mp4 --report ladder.html\n"
    "  vmaf -r master.mov -d 540p.mp4 --match --display 1080p\n"
    "  ffmpeg -i dis.mp4 -f yuv4mpegpipe - | vmaf -r ref.y4m -d -\n";

static const char *const headings[SECTION_HIDDEN] = {
    [SECTION_INPUTS] = "Inputs (Y4M, raw video, containers or still images; - is standard input)",
    [SECTION_PAIRING] = "Making a pair comparable (a time is 90.5, 1:30.5 or 0:01:30.5)",
    [SECTION_COLOUR] = "Describing untagged or mistagged colours (with FFmpeg's names)",
    [SECTION_METRICS] = "Metrics",
    [SECTION_RESULTS] = "Results (without -o, the means go to standard output)",
    [SECTION_HARDWARE] = "Hardware (no choice here changes a score)",
    [SECTION_OTHER] = "Other flags",
};

static const char closing[] =
    "Commands (each has its own --help):\n"
    "  vmaf search finds the CRF, or the ladder, that reaches a score.\n"
    "  vmaf batch, vmaf train and vmaf mcp are those of the Python package.\n"
    "\n"
    "Exit status: 0 success, 1 usage, 3 --strict, 4 --require or --min_score, 100 the back end or\n"
    "decoder cannot run, 130 interrupted, 234 a frame cannot be scored, 255 any other failure.\n";

void print_flag(const Flag *flag)
{
    int column = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name)
                              : printf("  --%s", flag->name);
    if (flag->value)
        column += printf(" %s", flag->value);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = flag->help; *line; column = 0) {
        const int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void print_help(void)
{
    fputs(opening, stdout);
    for (Section section = 0; section < SECTION_HIDDEN; section++) {
        printf("\n%s:\n", headings[section]);
        for (const Flag *flag = flags; flag->name; flag++) {
            if (flag->section == section)
                print_flag(flag);
        }
    }
    printf("\n%s", closing);
}
