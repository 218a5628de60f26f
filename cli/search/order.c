/* The flags of `vmaf search`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../values.h"
#include "../words.h"
#include "search.h"

#define IN(field) SECTION_OTHER, SINCE_1_1, .offset = offsetof(Order, field)

enum { MAX_FLAGS = 96, LONGEST_WORD = MAX_VALUE - 64 };

static VmafxStatus take_numbers(const Given *given, void *field, VmafxError *error)
{
    Numbers *numbers = field;
    *numbers = (Numbers){0};
    for (const char *at = given->value; numbers->count < MAX_LISTED;) {
        char *end;
        const double number = numbers->list[numbers->count++] = strtod(at, &end);
        const bool sizes = !strcmp(given->flag->name, "sizes");
        if (end == at || !(fabs(number) < 1e9) || (sizes && (number < 2 || fmod(number, 2) != 0)))
            break;
        end += sizes && *end == 'p';
        if (!*end)
            return VMAFX_OK;
        if (*end != ',')
            break;
        at = end + 1;
    }
    return usage_error(error, "--%s takes up to %d %s, not \"%s\"", given->flag->name, MAX_LISTED,
                       strcmp(given->flag->name, "sizes") ? "numbers, such as 93 or 95,90,80"
                                                          : "even heights, such as 1080,720,540",
                       given->value);
}

static const Flag own_flags[] = {
    {"target", "X[,X...]", "the score to reach; several make a ladder", IN(targets),
     .take = take_numbers},
    {"encoder", "NAME", "libx264, libx265, libsvtav1, libaom-av1, libvpx-vp9 or libvpx",
     IN(encoder_name), .take = take_text},
    {"preset", "NAME", "the encoder's preset; cpu-used for libaom and libvpx", IN(preset),
     .take = take_text},
    {"quality_option", "NAME:LOW:HIGH", "the option to search, for any other encoder",
     IN(quality_option), .take = take_text},
    {"sizes", "N[,N...]", "heights; finds the cheapest for each target", IN(sizes),
     .take = take_numbers},
    {"per_shot", NULL, "a CRF for each shot", IN(per_shot), .take = take_switch},
    {"zones", "FILE", "writes those for Av1an", IN(zones), .take = take_text},
    {"pool", "METHOD", "mean (default), harmonic_mean, min, median, percN...", IN(scoring.log.pool),
     .take = take_text},
    {"ffmpeg", "PATH", "the program that decodes and encodes", IN(ffmpeg), .take = take_text},
    {"cache", "FOLDER|none", "keeps the scores of finished probes", IN(cache), .take = take_text},
    {"json", NULL, "the answer as JSON", IN(json), .take = take_switch},
    {0},
};

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* The flags of `vmaf` that describe the master, or say how a probe is scored. */
static bool is_borrowed(const Flag *flag)
{
    static const char *const also[] = {"reference", "ref_stream",   "rate",     "width",
                                       "height",    "pixel_format", "bitdepth", "scale",
                                       "quiet",     "help",         NULL};
    static const char *const except[] = {
        "start",       "end",           "ref_start",     "dist_start",   "no-reference",
        "list-models", "list-features", "list-backends", "check-device", NULL};
    const Section section = flag->section;
    return section == SECTION_PAIRING || section == SECTION_COLOUR || section == SECTION_METRICS ||
                   section == SECTION_HARDWARE
               ? !is_listed(flag->name, except)
               : is_listed(flag->name, also);
}

static VmafxStatus take_flags(Order *order, char **next, char **end, VmafxError *error)
{
    static Flag table[MAX_FLAGS];
    size_t count = VX_COUNT(own_flags) - 1;
    memcpy(table, own_flags, sizeof own_flags);
    for (const Flag *flag = flags; flag->name && count < MAX_FLAGS - 1; flag++) {
        if (is_borrowed(flag))
            table[count++] = *flag;
    }
    Arguments *scoring = &order->scoring;
    for (Words words = {table, next, end, NULL, false}; scoring->action == ACTION_SCORE;) {
        Given given;
        VX_TRY(next_flag(&words, &given, error));
        if (!given.value)
            break;
        if (strlen(given.value) > LONGEST_WORD)
            return usage_error(error, "a word of the command is too long");
        if (given.flag)
            VX_TRY(given.flag->take(&given, (char *)order + given.flag->offset, error));
        else if (scoring->reference.path)
            return usage_error(error,
                               "\"%s\" follows no flag: a search takes one master, and FFmpeg's "
                               "options after --",
                               given.value);
        else
            scoring->reference.path = given.value;
    }
    return VMAFX_OK;
}

static VmafxStatus settle_encoder(Order *order, VmafxError *error)
{
    if (!order->encoder_name)
        return usage_error(error, "the encoder is missing: give it as in --encoder libx264");
    char *given =
        order->quality_option ? vx_arena_string(&order->arena, order->quality_option) : NULL;
    if (order->quality_option && !given)
        return vx_out_of_memory(error);
    Encoder *encoder = &order->encoder;
    VX_TRY(find_encoder(encoder, order->encoder_name, given, error));
    if (order->extra_count > MAX_EXTRA_WORDS)
        return usage_error(error, "at most %d words may follow --", MAX_EXTRA_WORDS);
    const size_t length = strlen(encoder->option);
    for (size_t i = 0; i < order->extra_count; i++) {
        const char *word = order->extra[i];
        if (*word == '-' && !strncmp(word + 1, encoder->option, length) &&
            (!word[1 + length] || !strcmp(word + 1 + length, ":v")))
            return usage_error(error, "%s is what the search sets: leave it out after --", word);
    }
    if (order->zones && !encoder->zone_name)
        return usage_error(error, "--zones is for the CRF of libx264, libx265, libsvtav1, "
                                  "libaom-av1 or libvpx-vp9");
    return VMAFX_OK;
}

static VmafxStatus settle_order(Order *order, VmafxError *error)
{
    Arguments *scoring = &order->scoring;
    if (!scoring->reference.path)
        return usage_error(error, "the master is missing: vmaf search MASTER --target 93 ...");
    if (!order->targets.count)
        return usage_error(error, "the target is missing: give it as in --target 93");
    order->per_shot |= order->zones != NULL;
    if (order->per_shot && (order->sizes.count || order->targets.count > 1))
        return usage_error(error, "--per_shot takes one target, and no --sizes");
    if (strchr(scoring->log.pool, ','))
        return usage_error(error, "a search targets one method of --pool, not a list");
    Selection *requests = &scoring->requests;
    const size_t others = requests->feature_count + requests->learned_count;
    if (scoring->no_prediction && !others)
        return usage_error(error, "without a model there is nothing to target: add a --feature");
    if (!requests->model_count && !others)
        VX_TRY(request_default_model(requests, error));
    VmafxFormat *raw = &scoring->files.raw_format; /* only the master can be raw */
    if (option_of(scoring, "width_ref"))
        raw->width = (unsigned)strtoul(option_of(scoring, "width_ref"), NULL, 10);
    if (option_of(scoring, "height_ref"))
        raw->height = (unsigned)strtoul(option_of(scoring, "height_ref"), NULL, 10);
    VX_TRY(settle_raw_format(scoring, error));
    VX_TRY(settle_backend(scoring, error));
    return settle_encoder(order, error);
}

VmafxStatus parse_order(Order *order, int count, char **words, VmafxError *error)
{
    *order = (Order){.ffmpeg = "ffmpeg"};
    default_arguments(&order->scoring);
    order->scoring.log.pool = "mean";
    int own = 0;
    while (own < count && strcmp(words[own], "--") != 0)
        own++;
    if (own < count) {
        order->extra = words + own + 1;
        order->extra_count = (size_t)(count - own - 1);
    }
    VX_TRY(take_flags(order, words, words + own, error));
    if (order->scoring.action != ACTION_SCORE)
        return VMAFX_OK;
    for (int i = 0; order->json && i < count; i++) {
        json_t *word = json_string(words[i]);
        if (!word)
            return usage_error(error, "\"%s\" is not UTF-8, so JSON cannot hold the command",
                               words[i]);
        json_decref(word);
    }
    return vx_environment_read(&order->environment, &order->arena) ? settle_order(order, error)
                                                                   : vx_out_of_memory(error);
}

void free_order(Order *order)
{
    free_arguments(&order->scoring);
    vx_arena_free(&order->arena);
}

void print_search_help(void)
{
    puts("Usage: vmaf search MASTER --target X --encoder NAME [flags] [-- FFMPEG OUTPUT OPTIONS]\n"
         "\n"
         "Finds the cheapest CRF that reaches a score, and prints the command for the encode.\n"
         "\n"
         "Examples:\n"
         "  vmaf search master.mov --target 93 --encoder libx264 -- -pix_fmt yuv420p\n"
         "  vmaf search master.mov --target 80 --feature ssimulacra2 --encoder libsvtav1\n"
         "  vmaf search master.mov --target 95,90,80 --sizes 1080,720,540 --encoder libx265\n"
         "\n"
         "Flags:");
    for (const Flag *flag = own_flags; flag->name; flag++)
        print_flag(flag);
    puts("\nThe first of -m, else of --feature, is targeted. Those flags and the ones of `vmaf "
         "--help`\nfor raw video, pairs, colours and hardware say how each probe is scored.\n"
         "The exit status is 4 if a target cannot be reached.");
}
