/* What a search prints and writes. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"
#include "os/printable.h"
#include "search.h"

typedef struct Line {
    char text[300];
} Line;

/* Such as "1280x720  crf 23.4  vmaf 93.12  2412 kb/s". */
static Line describe(const Order *order, const char *series, const json_t *probe)
{
    char place[64] = "";
    if (json_object_get(probe, "width"))
        snprintf(place, sizeof place, "%.0fx%.0f  ", number_in(probe, "width"),
                 number_in(probe, "height"));
    if (json_object_get(probe, "end_frame"))
        snprintf(place, sizeof place, "frames %.0f:%.0f  ", number_in(probe, "first_frame"),
                 number_in(probe, "end_frame"));
    const char *pool = order->scoring.log.pool;
    const bool mean = !strcmp(pool, "mean");
    Line line;
    snprintf(line.text, sizeof line.text, "%s%s %.10g  %s%s%s %.5g  %.0f kb/s", place,
             order->encoder.option, number_in(probe, "crf"), series, mean ? "" : " ",
             mean ? "" : pool, number_in(probe, "score"), number_in(probe, "bit_rate") / 1000);
    return line;
}

void print_probe(const Order *order, const char *series, const json_t *probe)
{
    clear_progress();
    print_line(stderr, "vmaf: probe: %s%s", describe(order, series, probe).text,
               json_is_true(json_object_get(probe, "cached")) ? "  (cached)" : "");
}

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("+,-./:=@_", *at))
            return false;
    }
    return *word;
}

/* A shell gives the word back as it is, and a terminal shows no byte of it as an order. */
static void print_word(const char *word)
{
    char *shown = new_text("%s", word);
    if (!shown)
        return;
    vx_make_printable(shown);
    if (is_plain(word)) {
        fputs(word, stdout);
    } else if (!strcmp(shown, word)) {
        vx_print_quoted(stdout, word);
    } else {
        fputs("$'", stdout);
        for (const unsigned char *at = (const unsigned char *)word; *at; at++)
            printf(isalnum(*at) || *at == '.' || *at == '/' ? "%c" : "\\%03o", *at);
        putchar('\'');
    }
    free(shown);
}

static void print_command(const json_t *command)
{
    size_t i;
    const json_t *word;
    json_array_foreach (command, i, word) {
        print_word(json_string_value(word));
        putchar(i + 1 < json_array_size(command) ? ' ' : '\n');
    }
}

/* The answer itself where it has no list. */
static const json_t *choice_at(const json_t *answer, size_t position)
{
    const json_t *shots = json_object_get(answer, "shots");
    const json_t *list = shots ? shots : json_object_get(answer, "rungs");
    return list ? json_array_get(list, position) : position ? NULL : answer;
}

void print_answer(const Order *order, const json_t *answer)
{
    if (order->json) {
        json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
        return;
    }
    const char *series = text_in(answer, "metric");
    const json_t *choice;
    for (size_t i = 0; (choice = choice_at(answer, i)); i++) {
        print_line(stdout, "%s", describe(order, series, choice).text);
        print_command(json_object_get(choice, "command"));
    }
    if (order->per_shot) {
        print_line(stdout, "all shots  %s %.5g  %.0f kb/s", series, number_in(answer, "score"),
                   number_in(answer, "bit_rate") / 1000);
        print_command(json_object_get(answer, "command"));
    }
}

bool report_misses(const Order *order, const json_t *answer)
{
    bool missed = false;
    const json_t *choice;
    fflush(stdout);
    for (size_t i = 0; (choice = choice_at(answer, i)); i++) {
        if (json_is_true(json_object_get(choice, "reached")))
            continue;
        print_line(stderr, "vmaf: the target %g cannot be reached; the nearest is: %s",
                   number_in(choice, "target"),
                   describe(order, text_in(answer, "metric"), choice).text);
        missed = true;
    }
    return missed;
}

VmafxStatus check_zones(const Order *order, VmafxError *error)
{
    FileFacts zones;
    FileFacts master;
    if (!order->zones)
        return VMAFX_OK;
    if (vx_path_facts(order->zones, &zones)) { /* it is not there yet, so trying loses nothing */
        VX_TRY(write_whole(order->zones, "", error));
        vx_path_remove(order->zones);
        return VMAFX_OK;
    }
    const bool is_master =
        !vx_path_facts(order->scoring.reference.path, &master) && vx_same_file(&zones, &master);
    if (is_master || zones.kind != KIND_REGULAR || vx_path_check_writable(order->zones))
        return vx_fail(error, VMAFX_ERROR_OUTPUT, "--zones cannot replace \"%s\", which is %s",
                       order->zones, is_master ? "the master" : "no file that you may write");
    return VMAFX_OK;
}

VmafxStatus write_zones(const Order *order, const json_t *shots, VmafxError *error)
{
    enum { LINE = 80 };
    char *text = calloc(json_array_size(shots) + 1, LINE);
    if (!text)
        return vx_out_of_memory(error);
    char *end = text;
    size_t i;
    const json_t *shot;
    json_array_foreach (shots, i, shot)
        end += snprintf(end, LINE, "%.0f %.0f %s %s%.10g\n", number_in(shot, "first_frame"),
                        number_in(shot, "end_frame"), order->encoder.zone_name,
                        order->encoder.zone_option, number_in(shot, "crf"));
    const VmafxStatus status = write_whole(order->zones, text, error);
    free(text);
    return status;
}
