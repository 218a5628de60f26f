/* FFmpeg's arguments. A probe and the real encode differ only in what they read and write. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "search.h"

/* What Y4M can hold. FFmpeg picks the nearest to the master's. */
#define DEEP(format) format "9|" format "10|" format "12|" format "14|" format "16|"
#define Y4M_FORMATS                                                                                \
    DEEP("yuv420p")                                                                                \
    DEEP("yuv422p")                                                                                \
    DEEP("yuv444p") "yuv420p|yuv422p|yuv444p|yuvj420p|yuvj422p|yuvj444p|gray|gray10|gray12|gray16"

static void add(Command *command, const char *word)
{
    command->words[command->count++] = word;
    command->words[command->count] = NULL;
}

static void add_pair(Command *command, const char *option, const char *value)
{
    if (value) {
        add(command, option);
        add(command, value);
    }
}

/* Words are of a bounded length, so the room suffices. */
static const char *formatted(Command *command, const char *format, ...) VX_PRINTF(2, 3);
static const char *formatted(Command *command, const char *format, ...)
{
    char *word = command->text + command->used;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof command->text - command->used, format, arguments);
    va_end(arguments);
    command->used += strlen(word) + 1;
    return word;
}

static void begin(Command *command, const char *program)
{
    command->count = command->used = 0;
    add(command, program);
}

static void begin_quietly(Command *command, const Order *order)
{
    begin(command, order->ffmpeg);
    add(command, "-nostdin");
    add_pair(command, "-v", "error");
}

/* Else FFmpeg would take some names for an option or a protocol. */
static const char *file_name(Command *command, const char *path)
{
    const size_t scheme = strcspn(path, ":/\\");
    const bool misleads = *path == '-' || (path[scheme] == ':' && scheme > 1 && !is_url(path));
    return formatted(command, "%s%s", misleads ? "./" : "", path);
}

static const char *rate_of(Command *command, const Title *title)
{
    return formatted(command, "%u/%u", title->rate.numerator, title->rate.denominator);
}

static void add_raw_format(Command *command, const VmafxFormat *raw, const char *chroma)
{
    const bool grey = raw->chroma == VMAFX_CHROMA_400;
    add_pair(command, "-f", "rawvideo");
    add_pair(command, "-video_size", formatted(command, "%ux%u", raw->width, raw->height));
    const char *planes = grey ? "gray" : formatted(command, "yuv%sp", chroma);
    add_pair(command, "-pixel_format",
             raw->depth > 8 ? formatted(command, "%s%ule", planes, raw->depth) : planes);
}

static void add_master(Command *command, const Order *order, const Title *title)
{
    const Arguments *scoring = &order->scoring;
    if (!strcmp(text_in(title->facts, "format"), "raw"))
        add_raw_format(command, &scoring->files.raw_format, scoring->pixel_format);
    if (!strcmp(text_in(title->facts, "format"), "sequence")) /* else it must start below 5 */
        add_pair(command, "-start_number_range", "100000000");
    if (option_of(scoring, "rate"))
        add_pair(command, "-r", rate_of(command, title));
    add_pair(command, "-i", file_name(command, scoring->reference.path));
}

static void add_stream(Command *command, const Title *title)
{
    add_pair(command, "-map", formatted(command, "0:v:%.0f", number_in(title->facts, "stream")));
}

static void add_encoder(Command *command, const Order *order, Rung rung)
{
    const Encoder *encoder = &order->encoder;
    if (rung.width)
        add_pair(command, "-s", formatted(command, "%ux%u", rung.width, rung.height));
    add_pair(command, "-c:v", encoder->name);
    add_pair(command, encoder->preset_option, order->preset);
    add(command, formatted(command, "-%s", encoder->option));
    add(command, formatted(command, "%.10g", value_of(encoder, rung.setting)));
    add_pair(command, "-b:v", encoder->bit_rate);
    for (size_t i = 0; i < order->extra_count; i++)
        add(command, order->extra[i]);
}

void decoding_command(Command *command, const Order *order, const Title *title,
                      uint32_t first_frame)
{
    const VmafxRatio rate = title->rate;
    begin_quietly(command, order);
    if (first_frame) /* a little early, since time stamps are rounded */
        add_pair(
            command, "-ss",
            formatted(command, "%.6f", (first_frame - 0.25) * rate.denominator / rate.numerator));
    if (is_url(order->scoring.reference.path)) /* a server may hang up while a shot is probed */
        add_pair(command, "-reconnect", "1");
    add_master(command, order, title);
    add_stream(command, title);
    /* With even time stamps no frame is dropped or repeated. */
    add_pair(command, "-vf",
             formatted(command, "settb=%u/%u,setpts=N,format=" Y4M_FORMATS, rate.denominator,
                       rate.numerator));
    add_pair(command, "-r", rate_of(command, title));
    add_pair(command, "-strict", "-1");
    add_pair(command, "-f", "yuv4mpegpipe");
    add(command, "pipe:1");
}

void probing_command(Command *command, const Order *order, const Title *title, Rung rung)
{
    begin_quietly(command, order);
    add_pair(command, "-colorspace", title->matrix); /* Y4M does not hold these */
    add_pair(command, "-color_trc", text_in(title->facts, "color_trc"));
    add_pair(command, "-color_primaries", text_in(title->facts, "color_primaries"));
    add_pair(command, "-f", "yuv4mpegpipe");
    add_pair(command, "-i", "pipe:0");
    add_encoder(command, order, rung);
    add_pair(command, "-f", order->encoder.container);
    add(command, "pipe:1");
}

/* In the current folder, after the master and `ending`. */
static const char *output_name(Command *command, const Order *order, const char *ending)
{
    char *stem = stem_of_path(order->scoring.reference.path);
    for (char *at = stem; at && (at = strpbrk(at, "%:"));)
        *at = '_';
    const char *name = formatted(command, "%.200s_%s.mkv", stem ? stem : "encode", ending);
    free(stem);
    return file_name(command, name);
}

void encoding_command(Command *command, const Order *order, const Title *title, Rung rung)
{
    begin(command, order->ffmpeg);
    add_master(command, order, title);
    hide_secrets(command->text + (command->words[command->count - 1] - command->text));
    if (json_object_get(title->facts, "stream")) {
        add_stream(command, title);
        add_pair(command, "-map", "0:a?");
    }
    add_encoder(command, order, rung);
    const Encoder *encoder = &order->encoder;
    const unsigned side = rung.width < rung.height ? rung.width : rung.height;
    const char *ending = formatted(
        command, "%s%.*s%.10g", side ? formatted(command, "%up_", side) : "",
        (int)strcspn(encoder->option, ":/"), encoder->option, value_of(encoder, rung.setting));
    add(command, output_name(command, order, ending));
}

void zoned_command(Command *command, const Order *order)
{
    begin(command, "av1an");
    add_pair(command, "-i", file_name(command, order->scoring.reference.path));
    hide_secrets(command->text);
    add_pair(command, "--encoder", order->encoder.zone_name);
    add_pair(command, "--zones", file_name(command, order->zones));
    add_pair(command, "-o", output_name(command, order, "zoned"));
}
