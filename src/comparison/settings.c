#include "comparison/settings.h"

#include <string.h>

#include "base/text.h"
#include "media/media.h"

const char *const vx_scale_names[] = {"bicubic", "bilinear", "lanczos", "none", NULL};
const char *const vx_align_names[] = {"check", "auto", "off", NULL};
static const char *const decoder_names[] = {"auto", "software", "hardware", NULL};

/* ---- Values ---- */

/* Moves on past the digits. */
static bool take_number(const char **text, unsigned most, unsigned *number)
{
    const char *start = *text;
    uint64_t value = 0;
    for (; **text >= '0' && **text <= '9' && value <= most; ++*text)
        value = 10 * value + (uint64_t)(**text - '0');
    *number = (unsigned)value;
    return *text > start && value <= most;
}

static bool take_mark(const char **text, char mark)
{
    const bool there = **text == mark;
    *text += there;
    return there;
}

/* The digits after a point, in billionths. */
static int64_t take_fraction(const char **text)
{
    int64_t fraction = 0;
    for (int64_t unit = VX_NANOSECONDS / 10; **text >= '0' && **text <= '9'; ++*text, unit /= 10)
        fraction += unit * (**text - '0');
    return fraction;
}

static bool parse_switch(const char *text, void *field)
{
    *(bool *)field = !*text || strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *(bool *)field || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

static bool parse_graph(const char *text, void *field)
{
    *(const char **)field = text;
    return *text;
}

static bool parse_stream(const char *text, void *field)
{
    const bool valid = take_number(&text, 9999, field) && !*text;
    ++*(unsigned *)field;
    return valid;
}

static bool parse_length(const char *text, void *field)
{
    return take_number(&text, 999999, field) && !*text && *(unsigned *)field;
}

static bool parse_time(const char *text, void *field)
{
    int64_t seconds = 0;
    int parts = 0;
    do {
        unsigned part = 0;
        if (!take_number(&text, parts ? 59 : 999999, &part) && (parts || part || *text != '.'))
            return false;
        seconds = 60 * seconds + part;
    } while (++parts < 3 && take_mark(&text, ':'));
    const bool point = take_mark(&text, '.');
    const char *digits = text;
    const int64_t fraction = point ? take_fraction(&text) : 0;
    *(Time *)field = (Time){true, seconds * VX_NANOSECONDS + fraction};
    return !*text && (!point || text > digits);
}

/* 29.97 and its kin stand for the rates that they round. */
static bool parse_rate(const char *text, void *field)
{
    VmafxRatio *rate = field;
    *rate = (VmafxRatio){.denominator = 1};
    if (!take_number(&text, 1000000, &rate->numerator))
        return false;
    if (take_mark(&text, '/')) {
        if (!take_number(&text, 1000000, &rate->denominator))
            return false;
    } else if (take_mark(&text, '.')) {
        if (!*text)
            return false;
        const unsigned whole = rate->numerator + 1;
        const unsigned thousandths =
            1000 * rate->numerator + (unsigned)(take_fraction(&text) / 1000000);
        const bool ntsc = whole % 6 == 0 && whole <= 120 && thousandths + 5 >= 999 * whole &&
                          thousandths <= 999 * whole + 5;
        *rate = ntsc ? (VmafxRatio){1000 * whole, 1001} : (VmafxRatio){thousandths, 1000};
    }
    return !*text && rate->numerator && rate->denominator;
}

static bool parse_area(const char *text, void *field)
{
    *(CropChoice *)field = (CropChoice){0};
    VmafxArea *area = &((CropChoice *)field)->area;
    return take_number(&text, VMAFX_MAX_SIDE, &area->width) && take_mark(&text, ':') &&
           take_number(&text, VMAFX_MAX_SIDE, &area->height) && take_mark(&text, ':') &&
           take_number(&text, VMAFX_MAX_SIDE, &area->left) && take_mark(&text, ':') &&
           take_number(&text, VMAFX_MAX_SIDE, &area->top) && !*text && area->width && area->height;
}

static bool parse_crop(const char *text, void *field)
{
    const bool automatic = strcmp(text, "auto") == 0;
    *(CropChoice *)field = (CropChoice){.automatic = automatic};
    return automatic || strcmp(text, "off") == 0 || parse_area(text, field);
}

static bool parse_display(const char *text, void *field)
{
    static const Display known[] = {{{.width = 1920, 1080}, "1080p"},
                                    {{.width = 3840, 2160}, "2160p"},
                                    {{.width = 1920, 1080, true}, "phone"}};
    Display *display = field;
    for (size_t i = 0; i < VX_COUNT(known); i++) {
        *display = known[i];
        if (strcmp(text, display->name) == 0)
            return true;
    }
    *display = (Display){.name = text};
    Screen *screen = &display->screen;
    return take_number(&text, VMAFX_MAX_SIDE, &screen->width) && take_mark(&text, 'x') &&
           take_number(&text, VMAFX_MAX_SIDE, &screen->height) && !*text && screen->width > 1 &&
           screen->height > 1;
}

static bool parse_segments(const char *text, void *field)
{
    Segmenting *segments = field;
    *segments = (Segmenting){.kind = strcmp(text, "shots") == 0       ? SEGMENTS_SHOTS
                                     : strcmp(text, "keyframes") == 0 ? SEGMENTS_KEYFRAMES
                                                                      : SEGMENTS_TIMED};
    if (segments->kind != SEGMENTS_TIMED)
        return true;
    char time[32];
    const size_t length = vx_format(time, sizeof time, "%s", text);
    if (!length || text[length] || time[length - 1] != 's')
        return false;
    time[length - 1] = '\0';
    return parse_time(time, &segments->length) && segments->length.nanoseconds > 0;
}

/* ---- The table ---- */

typedef struct Word {
    const char *text;
    unsigned value;
} Word;

/* A value is one of some words, or has a form. */
typedef struct Kind {
    const Word *words;
    bool (*parse)(const char *text, void *field);
    const char *form;
} Kind;

#define WORDS(...)                                                                                 \
    {                                                                                              \
        .words = (const Word[])                                                                    \
        {                                                                                          \
            __VA_ARGS__,                                                                           \
            {                                                                                      \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static const Kind switches = {.parse = parse_switch, .form = "true or false"};
static const Kind graphs = {.parse = parse_graph, .form = "a libavfilter graph, such as yadif"};
static const Kind streams = {.parse = parse_stream, .form = "a number from 0"};
static const Kind lengths = {.parse = parse_length, .form = "a number above 0"};
static const Kind times = {.parse = parse_time, .form = "a time such as 90.5, 1:30.5 or 0:01:30.5"};
static const Kind rates = {.parse = parse_rate, .form = "a rate such as 25 or 30000/1001"};
static const Kind areas = {.parse = parse_area, .form = "W:H:X:Y, such as 1920:800:0:140"};
static const Kind crops = {.parse = parse_crop,
                           .form = "auto, off or W:H:X:Y, such as 1920:800:0:140"};
static const Kind displays = {.parse = parse_display, .form = "1080p, 2160p, phone or WxH"};
static const Kind stretches = {.parse = parse_segments,
                               .form = "shots, keyframes or a length such as 2s"};
static const Kind fps_modes = WORDS({"order", FPS_ORDER}, {"match", FPS_MATCH}, {"hold", FPS_HOLD});
static const Kind deinterlacing = WORDS({"off", DEINTERLACE_OFF}, {"auto", DEINTERLACE_AUTO});
static const Kind colour_modes = WORDS({"off", COLOUR_OFF}, {"match", COLOUR_MATCH});
static const Kind chromas =
    WORDS({"reference", SCORE_CHROMA_REFERENCE}, {"coarser", SCORE_CHROMA_COARSER},
          {"420", SCORE_CHROMA_420}, {"422", SCORE_CHROMA_422}, {"444", SCORE_CHROMA_444});
static const Kind ranges =
    WORDS({"limited", VMAFX_RANGE_LIMITED}, {"tv", VMAFX_RANGE_LIMITED},
          {"mpeg", VMAFX_RANGE_LIMITED}, {"full", VMAFX_RANGE_FULL}, {"pc", VMAFX_RANGE_FULL},
          {"jpeg", VMAFX_RANGE_FULL}, {"unknown", 0});
static const Kind matrices = WORDS(
    {"bt709", 1}, {"bt470bg", 5}, {"smpte170m", 6}, {"bt2020nc", 9}, {"bt2020_ncl", 9},
    {"rgb", MATRIX_IDENTITY}, {"gbr", MATRIX_IDENTITY}, {"ictcp", MATRIX_ICTCP}, {"unknown", 0});
static const Kind transfers =
    WORDS({"bt709", 1}, {"smpte170m", 6}, {"smpte240m", 7}, {"bt2020-10", 14}, {"bt2020-12", 15},
          {"iec61966-2-1", 13}, {"gamma22", 4}, {"bt470m", 4}, {"gamma28", 5}, {"bt470bg", 5},
          {"linear", 8}, {"smpte2084", 16}, {"pq", 16}, {"arib-std-b67", 18}, {"hlg", 18},
          {"unknown", 0});
static const Kind primaries = WORDS({"bt709", 1}, {"bt2020", 9}, {"bt470bg", 5}, {"smpte170m", 6},
                                    {"smpte240m", 7}, {"smpte432", 12}, {"unknown", 0});

typedef struct Setting {
    const char *name;
    const Kind *kind;
    size_t offset;
    const char *help;
} Setting;

#define AT(field) offsetof(Settings, field)

static const Setting table[] = {
    {"match", &switches, AT(match), "find and correct whatever differs within each pair"},
    {"display", &displays, AT(display), "score as seen on this screen"},
    {"crop", &crops, AT(reference.crop), "the area of the reference that is scored"},
    {"crop_dist", &areas, AT(distorted.crop), "the area of the encodes that is scored"},
    {"start", &times, AT(start), "score from this time of the reference"},
    {"end", &times, AT(end), "score until before this time of the reference"},
    {"ref_start", &times, AT(reference.start), "skip the reference until this time"},
    {"dist_start", &times, AT(distorted.start), "skip the encodes until this time"},
    {"fps", &fps_modes, AT(fps), "how frames pair when the rates differ"},
    {"deinterlace", &deinterlacing, AT(deinterlace), "where only the reference is interlaced"},
    {"ref_filter", &graphs, AT(reference.filter), "filters for the reference"},
    {"dist_filter", &graphs, AT(distorted.filter), "filters for the encodes"},
    {"color", &colour_modes, AT(colour_mode), "bring both sides to the same colours"},
    {"color_range", &ranges, AT(colour.range), "the range of all inputs"},
    {"color_range_ref", &ranges, AT(reference.colour.range), "the reference's range"},
    {"color_range_dist", &ranges, AT(distorted.colour.range), "the encodes' range"},
    {"color_matrix", &matrices, AT(colour.matrix), "the matrix of all inputs"},
    {"color_matrix_ref", &matrices, AT(reference.colour.matrix), "the reference's matrix"},
    {"color_matrix_dist", &matrices, AT(distorted.colour.matrix), "the encodes' matrix"},
    {"color_trc", &transfers, AT(colour.transfer), "the transfer of all inputs"},
    {"color_trc_ref", &transfers, AT(reference.colour.transfer), "the reference's transfer"},
    {"color_trc_dist", &transfers, AT(distorted.colour.transfer), "the encodes' transfer"},
    {"color_primaries", &primaries, AT(colour.primaries), "the primaries of all inputs"},
    {"color_primaries_ref", &primaries, AT(reference.colour.primaries),
     "the reference's primaries"},
    {"color_primaries_dist", &primaries, AT(distorted.colour.primaries), "the encodes' primaries"},
    {"score_chroma", &chromas, AT(score_chroma), "the chroma format that is scored"},
    {"ref_stream", &streams, AT(reference.stream), "which of the reference's video streams"},
    {"dist_stream", &streams, AT(distorted.stream), "which of the encodes' video streams"},
    {"width_ref", &lengths, AT(reference.width), "a raw reference's width"},
    {"height_ref", &lengths, AT(reference.height), "a raw reference's height"},
    {"width_dist", &lengths, AT(distorted.width), "raw encodes' width"},
    {"height_dist", &lengths, AT(distorted.height), "raw encodes' height"},
    {"rate", &rates, AT(rate), "the frame rate of inputs that state none"},
    {"segments", &stretches, AT(segments), "also pool each stretch of the video"},
};

static const VmafxOption what_match_means[] = {{"crop", "auto"},
                                               {"fps", "match"},
                                               {"deinterlace", "auto"},
                                               {"color", "match"},
                                               {"score_chroma", "coarser"}};

json_t *vx_settings_describe(void)
{
    json_t *list = json_array();
    for (const Setting *row = table; row < table + VX_COUNT(table); row++) {
        const Kind *kind = row->kind;
        json_t *choices = kind->words ? json_array() : NULL;
        json_t *codes = strncmp(row->name, "color_", 6) == 0 ? json_array() : NULL;
        for (const Word *word = kind->words; word && word->text; word++) {
            choices = vx_json_append(choices, json_string(word->text));
            codes = codes ? vx_json_append(codes, json_integer(word->value)) : NULL;
        }
        const char *type = kind == &switches                      ? "bool"
                           : kind == &streams || kind == &lengths ? "int"
                                                                  : "string";
        list = vx_json_append(list,
                              json_pack("{ss ss so* so* ss* ss sb}", "name", row->name, "type",
                                        type, "choices", choices, "codes", codes, "form",
                                        kind->form, "help", row->help, "plain", kind != &graphs));
    }
    return json_pack("{so}", "options", list);
}

/* ---- Parsing ---- */

static VmafxStatus refuse_value(const Settings *settings, const Setting *row, const char *value,
                                VmafxError *error)
{
    char words[256] = "";
    size_t length = 0;
    for (const Word *word = row->kind->words; word && word->text; word++)
        length += vx_format(words + length, sizeof words - length, "%s%s",
                            !length        ? ""
                            : word[1].text ? ", "
                                           : " or ",
                            word->text);
    return vx_fail(error, VMAFX_ERROR_USAGE, "%s must be %s, not \"%s\"",
                   vx_spell(settings, row->name, NULL).text, length ? words : row->kind->form,
                   value);
}

static VmafxStatus set(Settings *settings, VmafxOption option, VmafxError *error)
{
    if (!option.name)
        return vx_fail(error, VMAFX_ERROR_USAGE, "an option has no name");
    const Setting *row = table;
    Nearest nearest = {.typed = option.name};
    for (; row < table + VX_COUNT(table) && strcmp(row->name, option.name) != 0; row++)
        vx_nearest_offer(&nearest, row->name);
    if (row == table + VX_COUNT(table))
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown option \"%s\"; the nearest is \"%s\"",
                       option.name, nearest.name);
    const char *value = option.value ? option.value : "";
    void *field = (char *)settings + row->offset;
    for (const Word *word = row->kind->words; word && word->text; word++) {
        if (strcmp(word->text, value) == 0) {
            memcpy(field, &word->value, sizeof word->value);
            return VMAFX_OK;
        }
    }
    return row->kind->parse && row->kind->parse(value, field)
               ? VMAFX_OK
               : refuse_value(settings, row, value, error);
}

static VmafxStatus set_all(Settings *settings, const VmafxOption *options, size_t count,
                           VmafxError *error)
{
    for (size_t i = 0; i < count; i++)
        VX_TRY(set(settings, options[i], error));
    return VMAFX_OK;
}

static VmafxStatus choose(const char *what, const char *const *names, const char *given,
                          int *choice, VmafxError *error)
{
    Nearest nearest = {.typed = given};
    for (*choice = 0; given && names[*choice] && strcmp(given, names[*choice]) != 0; ++*choice)
        vx_nearest_offer(&nearest, names[*choice]);
    if (!names[*choice])
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown %s \"%s\"; the nearest is \"%s\"", what,
                       given, nearest.name);
    return VMAFX_OK;
}

static VmafxStatus take_fields(Settings *settings, const VmafxFiles *files, VmafxError *error)
{
    int scale;
    int align;
    int decoder;
    VX_TRY(choose("scaling method", vx_scale_names, files->scale, &scale, error));
    VX_TRY(choose("alignment", vx_align_names, files->align, &align, error));
    VX_TRY(choose("decoder", decoder_names, files->decoder, &decoder, error));
    settings->scale = (ScaleMethod)scale;
    settings->align = settings->match && !files->align ? ALIGN_AUTO : (AlignMode)align;
    settings->decoder = (DecoderChoice)decoder;
    return VMAFX_OK;
}

static bool is_pq_in_full(const Colours *colours)
{
    return vx_is_complete(colours) && colours->transfer == TRANSFER_PQ;
}

static VmafxStatus check_together(const Settings *settings, const VmafxFiles *files,
                                  VmafxError *error)
{
    if (files->plain_files && (settings->reference.filter || settings->distorted.filter))
        return vx_fail(error, VMAFX_ERROR_USAGE, "filters are not allowed here");
    if (settings->end.given && settings->end.nanoseconds <= settings->start.nanoseconds)
        return vx_fail(error, VMAFX_ERROR_USAGE, "%s must lie after %s",
                       vx_spell(settings, "end", NULL).text,
                       settings->start.given ? vx_spell(settings, "start", NULL).text : "0");
    if ((settings->start.given && files->first_frame) || (settings->end.given && files->end_frame))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the range is given both in frames and by %s: leave one out",
                       vx_spell(settings, settings->start.given ? "start" : "end", NULL).text);
    if (settings->display.screen.width && settings->scale == SCALE_NONE)
        return vx_fail(error, VMAFX_ERROR_USAGE, "%s scales the inputs: leave out %s",
                       vx_spell(settings, "display", NULL).text,
                       vx_spell(settings, "scale", "none").text);
    return VMAFX_OK;
}

VmafxStatus vx_settings_parse(Settings *settings, const VmafxFiles *files, VmafxError *error)
{
    if ((unsigned)files->spelling > VMAFX_SPELL_COLUMN || (files->option_count && !files->options))
        return vx_fail(error, VMAFX_ERROR_USAGE, "the options are NULL, or their spelling unknown");
    *settings = (Settings){.spelling = files->spelling};
    VX_TRY(set_all(settings, files->options, files->option_count, error));
    settings->fps_named = settings->fps != FPS_ORDER;
    if (settings->match) {
        VX_TRY(set_all(settings, what_match_means, VX_COUNT(what_match_means), error));
        VX_TRY(set_all(settings, files->options, files->option_count, error));
    }
    settings->reference.colour = vx_colours_filled(settings->reference.colour, settings->colour);
    settings->distorted.colour = vx_colours_filled(settings->distorted.colour, settings->colour);
    settings->display.screen.called_pq =
        is_pq_in_full(&settings->reference.colour) && is_pq_in_full(&settings->distorted.colour);
    VX_TRY(take_fields(settings, files, error));
    return check_together(settings, files, error);
}
