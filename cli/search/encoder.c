/* The encoders whose quality option we know, and how a user names another's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search.h"

#define TENTHS(low, high, slope)                                                                   \
    {                                                                                              \
        10 * (low), 10 * (high), 10, slope, true                                                   \
    }
#define WHOLE(low, high, slope)                                                                    \
    {                                                                                              \
        low, high, 1, slope, true                                                                  \
    }

/* x264 is lossless below 1, in a profile that few players have. libaom's header comes too late for
 * FFmpeg 5 to write Matroska into a pipe. */
static const Encoder known[] = {
    {"libx264", "crf", TENTHS(1, 51, 0.13), 250, "-preset", NULL, "x264", "--crf ", "matroska"},
    {"libx265", "crf", TENTHS(0, 51, 0.13), 250, "-preset", NULL, "x265", "--crf ", "matroska"},
    {"libsvtav1", "crf", WHOLE(1, 63, 0.05), 35, "-preset", NULL, "svt-av1", "--crf ", "matroska"},
    {"libaom-av1", "crf", WHOLE(1, 63, 0.05), 35, "-cpu-used", "0", "aom", "--cq-level=", "nut"},
    {"libvpx-vp9", "crf", WHOLE(0, 63, 0.05), 35, "-cpu-used", "0", "vpx",
     "--cq-level=", "matroska"},
    {"libvpx", "crf", WHOLE(4, 63, 0.03), 25, "-cpu-used", "1G", NULL, NULL, "matroska"},
};

/* Takes the last number off the text. */
static bool take_bound(char *text, double *bound, bool *fractional)
{
    char *colon = strrchr(text, ':');
    if (!colon)
        return false;
    char *end;
    *colon = '\0';
    *bound = strtod(colon + 1, &end);
    *fractional |= strchr(colon + 1, '.') != NULL;
    return end > colon + 1 && !*end && fabs(*bound) <= 1e8;
}

static bool take_quality_option(Encoder *encoder, char *text)
{
    double low = 0;
    double high = 0;
    bool fractional = false;
    if (!take_bound(text, &high, &fractional) || !take_bound(text, &low, &fractional))
        return false;
    const char *option = text + (*text == '-');
    const int steps = fractional ? 10 : 1;
    const bool usual = encoder->option && !strcmp(encoder->option, option);
    Dial *dial = &encoder->dial;
    *dial = (Dial){(int)lround(fmin(low, high) * steps), (int)lround(fmax(low, high) * steps),
                   steps, dial->usual_slope, usual};
    encoder->option = option;
    encoder->usual_setting = dial->low + (dial->high - dial->low) / 2;
    if (!usual)
        encoder->zone_name = encoder->bit_rate = NULL;
    return *option && dial->low < dial->high;
}

VmafxStatus find_encoder(Encoder *encoder, const char *name, char *quality_option,
                         VmafxError *error)
{
    *encoder = (Encoder){.name = name, .preset_option = "-preset", .container = "matroska"};
    for (size_t i = 0; i < VX_COUNT(known); i++) {
        if (!strcmp(name, known[i].name))
            *encoder = known[i];
    }
    if (quality_option && !take_quality_option(encoder, quality_option))
        return usage_error(error, "--quality_option takes NAME:LOW:HIGH with two different "
                                  "numbers, such as qp:10:45 or q:v:2:31");
    if (!encoder->option)
        return usage_error(error,
                           "the quality option of \"%s\" is not known: give it with "
                           "--quality_option NAME:LOW:HIGH, or take libx264, libx265, libsvtav1, "
                           "libaom-av1, libvpx-vp9 or libvpx",
                           name);
    return VMAFX_OK;
}

double value_of(const Encoder *encoder, int setting)
{
    return (double)setting / encoder->dial.steps_per_unit;
}
