/* Lines with the values of --rate, --start, --end, --ref_start and --segments, for raw video. Just
 * the well-formed ones are taken, and the frames and segments are those that they describe. */
#include "fuzz.h"

#include <math.h>

#include "comparison/settings.h"

enum { RATE, START, END, REF_START, SEGMENTS, LINES };
enum { SIDE = 8, FRAME_BYTES = SIDE * SIDE * 3 / 2, FRAMES = 40 };

static const char *const names[LINES] = {"rate", "start", "end", "ref_start", "segments"};

/* These give NaN for a text that is ill-formed. */
static double decimal(const char *text, size_t length)
{
    const size_t whole = strspn(text, DIGITS);
    const size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
    return length && length == whole + (fraction ? 1 + fraction : 0) ? strtod(text, NULL) : NAN;
}

static double seconds_in(const char *text, size_t length)
{
    double seconds = 0;
    for (int part = 0; part < 3; part++) {
        const size_t digits = strspn(text, DIGITS);
        const double whole = digits ? (double)strtoull(text, NULL, 10) : 0;
        if (whole > (part ? 59 : 999999) || (!digits && (part || *text != '.')))
            return NAN;
        if (text[digits] != ':')
            return 60 * seconds + decimal(text, length);
        seconds = 60 * seconds + whole;
        text += digits + 1;
        length -= digits + 1;
    }
    return NAN;
}

static double rate_in(const char *text)
{
    const size_t digits = strspn(text, DIGITS);
    if (!digits || strtoull(text, NULL, 10) > 1000000)
        return NAN;
    if (text[digits] != '/') {
        const double rate = decimal(text, strlen(text));
        return rate >= 0.001 ? rate : NAN;
    }
    const char *below = text + digits + 1;
    const double a = decimal(text, digits);
    const double b = strchr(below, '.') ? NAN : decimal(below, strlen(below));
    return a > 0 && b > 0 && b <= 1000000 ? a / b : NAN;
}

static double value_of(int line, const char *text)
{
    const size_t length = strlen(text);
    if (line != SEGMENTS)
        return line == RATE ? rate_in(text) : seconds_in(text, length);
    const double seconds = text[length - 1] == 's' ? seconds_in(text, length - 1) : NAN;
    return seconds >= 1e-9 && length < 32 ? seconds : NAN;
}

/* What the library makes of the line alone; NaN if it refuses it. */
static double parsed(int line, const char *text)
{
    const VmafxOption option = {names[line == END ? START : line], text};
    Settings settings;
    VmafxError error = {0};
    if (!succeeded(vx_settings_parse(&settings,
                                     &VMAFX_INIT(VmafxFiles, .options = &option, .option_count = 1),
                                     &error),
                   &error))
        return NAN;
    const Time time = line == SEGMENTS    ? settings.segments.length
                      : line == REF_START ? settings.reference.start
                                          : settings.start;
    if (line == RATE)
        return (double)settings.rate.numerator / settings.rate.denominator;
    return time.given ? (double)time.nanoseconds / 1e9 : NAN; /* "shots" is no time */
}

/* The first frame that begins at that time or later; negative if rounding could decide. */
static double frame_from(double seconds, double rate)
{
    const double frame = fmin(ceil(seconds * rate - 1e-12), FRAMES);
    return frame == fmin(fmax(ceil((seconds - 1e-8) * rate), 0), FRAMES) ? frame : -1;
}

static void check_segments(VmafxContext *context, unsigned first, unsigned end, double frames)
{
    VmafxSegment segment = {.size = sizeof segment};
    for (unsigned i = 0; vmafx_segment(context, 0, i, &segment); i++) {
        REQUIRE(segment.first_frame == first && segment.end_frame > first);
        REQUIRE((double)(segment.end_frame - first) < frames + 1);
        REQUIRE(!i || segment.end_frame == end ||
                (double)(segment.end_frame - first) > frames - 1.1);
        first = (unsigned)segment.end_frame;
    }
    REQUIRE(first == end);
}

/* The reference's frame n has the luma n and the other input is black, so errors name frames. */
static VmafxStatus score(VmafxContext *context, char *const *lines, VmafxError *error)
{
    static MemoryFile counting, black;
    if (!*counting.path) {
        static uint8_t samples[FRAMES][FRAME_BYTES];
        black = memory_file(*samples, sizeof samples);
        for (int n = 0; n < FRAMES; n++)
            memset(samples[n], n, FRAME_BYTES);
        counting = memory_file(*samples, sizeof samples);
    }
    VmafxOption options[LINES];
    const VmafxFiles files = VMAFX_INIT(
        VmafxFiles, .reference = {counting.path, 0}, .distorted = &(VmafxSource){black.path, 0},
        .raw_format = {SIDE, SIDE, 8, VMAFX_CHROMA_420}, .align = "off", .options = options,
        .option_count = given_options(names, lines, LINES, options));
    REQUIRE(!vmafx_add_feature(context, "psnr", &(VmafxOption){"enable_mse", "true"}, 1, NULL));
    return vmafx_score_files(context, &files, error);
}

static void check_run(char *const *lines, const double *values)
{
    const double rate = values[RATE];
    const double skip = frame_from(values[REF_START], rate);
    const double start = frame_from(values[START], rate);
    const double stop = *lines[END] ? frame_from(values[END], rate) : FRAMES;
    VmafxContext *context;
    VmafxError error = {0};
    REQUIRE(vmafx_create(&context, NULL, NULL) == VMAFX_OK);
    const bool scored = succeeded(score(context, lines, &error), &error);
    if (skip >= 0 && start >= 0 && stop >= 0) {
        const double first = fmax(start - skip, 0), end = stop - skip;
        REQUIRE(scored == (first < end));
        double errors[FRAMES];
        bool present[FRAMES];
        REQUIRE(!scored ||
                !vmafx_read_scores(context, 0, "mse_y", 0, FRAMES, errors, present, NULL));
        for (int n = 0; scored && n < FRAMES; n++) {
            REQUIRE(present[n] == (n >= first && n < end));
            REQUIRE(!present[n] || errors[n] == (n + skip) * (n + skip));
        }
        if (scored && *lines[SEGMENTS] && rate < 1e4)
            check_segments(context, (unsigned)first, (unsigned)end, values[SEGMENTS] * rate + 1e-3);
    }
    vmafx_destroy(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *lines[LINES];
    double values[LINES] = {0};
    split_lines(data, size, lines, LINES);
    bool valid = *lines[RATE];
    for (int i = 0; i < LINES; i++) {
        if (!*lines[i])
            continue;
        const double meant = value_of(i, lines[i]);
        values[i] = parsed(i, lines[i]);
        /* A rate keeps three decimals, and 29.97 and its near neighbours stand for 30000/1001. */
        const double tolerance = i != RATE ? 2e-9 : strchr(lines[i], '.') ? 0.007 : 0;
        REQUIRE(isnan(meant) ? isnan(values[i])
                             : fabs(values[i] - meant) <= tolerance + 1e-15 * meant);
        valid &= !isnan(meant);
    }
    if (valid)
        check_run(lines, values);
    free(lines[0]);
    return 0;
}
