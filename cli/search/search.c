/* The three questions: one CRF, a ladder, and a CRF for each shot. Each answer is JSON. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "search.h"

typedef struct Search {
    const Order *order;
    Title title;
    Tape tape;
    Prober prober;
    Sample sample;
    json_t *probes;  /* all that were made or recalled */
    bool has_effect; /* the searched option; as far as the probes show */
} Search;

/* The probes of one sample at one size. */
typedef struct Curve {
    Rung rung;
    Probes probes;
    json_t *place; /* what tells it from the others; or NULL */
} Curve;

static json_t *describe_probe(const Search *search, const Curve *curve, const Probe *probe)
{
    const Encoder *encoder = &search->order->encoder;
    json_t *value = encoder->dial.steps_per_unit > 1 ? json_real(value_of(encoder, probe->setting))
                                                     : json_integer(probe->setting);
    json_t *described = json_pack("{so sf sI}", "crf", value, "score", probe->score, "bit_rate",
                                  (json_int_t)probe->bit_rate);
    json_object_update(described, curve->place);
    return described;
}

static VmafxStatus add_probe(Search *search, Curve *curve, int setting, VmafxError *error)
{
    Probes *probes = &curve->probes;
    Probe *list = realloc(probes->list, (probes->count + 1) * sizeof *list);
    if (!list)
        return vx_out_of_memory(error);
    probes->list = list;
    curve->rung.setting = setting;
    bool cached;
    VX_TRY(make_probe(&search->prober, &search->sample, curve->rung, &list[probes->count], &cached,
                      error));
    json_t *described = describe_probe(search, curve, &list[probes->count++]);
    if (json_array_append_new(search->probes, described) ||
        json_object_set_new(described, "cached", json_boolean(cached)))
        return vx_out_of_memory(error);
    if (!search->order->scoring.quiet)
        print_probe(search->order, search->prober.series, described);
    return VMAFX_OK;
}

/* FFmpeg passes over an option that the encoder lacks, and another option may override it. */
static VmafxStatus check_effect(const Search *search, VmafxError *error)
{
    const Encoder *encoder = &search->order->encoder;
    if (search->has_effect)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_OPTION, "-%s changes nothing in %s: %s", encoder->option,
                   encoder->name,
                   encoder->dial.known ? "leave out the option after -- that overrides it"
                                       : "give --quality_option another");
}

static VmafxStatus seek_goal(Search *search, Curve *curve, Goal *goal, Probe *best,
                             VmafxError *error)
{
    const Encoder *encoder = &search->order->encoder;
    int setting;
    for (int tries = 0; next_setting(&encoder->dial, goal, curve->probes, tries, &setting);
         tries++) {
        VX_TRY(add_probe(search, curve, setting, error));
        goal->lower_is_better = search->prober.lower_is_better;
    }
    *best = *best_probe(&encoder->dial, goal, curve->probes);
    const bool trusted =
        encoder->dial.known && (!search->order->extra_count || curve->probes.count < 3);
    search->has_effect |= trusted || !are_alike(curve->probes);
    return VMAFX_OK;
}

static json_t *words_of(const Command *command)
{
    json_t *words = json_array();
    for (size_t i = 0; i < command->count; i++)
        json_array_append_new(words, json_string_nocheck(command->words[i]));
    return words;
}

static json_t *describe_choice(const Search *search, const Curve *curve, const Goal *goal,
                               const Probe *probe)
{
    json_t *choice = describe_probe(search, curve, probe);
    json_object_set_new(choice, "target", json_real(goal->target));
    json_object_set_new(choice, "reached", json_boolean(reaches(goal, probe)));
    return choice;
}

/* ---- One CRF, which is a ladder of one rung ---- */

/* A size is the shorter side. Nothing is enlarged. */
static Rung rung_of(const Sample *sample, double size)
{
    const double factor = size / fmin(sample->width, sample->height);
    if (factor >= 1)
        return (Rung){0};
    return (Rung){2 * (unsigned)lround(sample->width * factor / 2),
                  2 * (unsigned)lround(sample->height * factor / 2), 0};
}

static size_t plan_curves(const Search *search, Curve *curves)
{
    const Numbers *sizes = &search->order->sizes;
    const Sample *sample = &search->sample;
    size_t count = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        const Rung rung = rung_of(sample, sizes->list[i]);
        size_t at = 0;
        while (at < count && curves[at].rung.height != rung.height)
            at++;
        if (at == count)
            curves[count++] =
                (Curve){rung, .place = json_pack("{si si}", "width",
                                                 rung.width ? rung.width : sample->width, "height",
                                                 rung.height ? rung.height : sample->height)};
    }
    return count ? count : 1;
}

static bool is_better(const Goal *goal, const Probe *probe, const Probe *best)
{
    if (reaches(goal, best))
        return reaches(goal, probe) && probe->bit_rate < best->bit_rate;
    return goal->lower_is_better ? probe->score < best->score : probe->score > best->score;
}

static VmafxStatus choose_rung(Search *search, Curve *curves, size_t count, double target,
                               json_t *rungs, VmafxError *error)
{
    Goal goal = {target, search->prober.lower_is_better, search->order->encoder.usual_setting, 0};
    const Curve *chosen = curves;
    Probe best = {0};
    for (Curve *curve = curves; curve < curves + count; curve++) {
        Probe probe;
        VX_TRY(seek_goal(search, curve, &goal, &probe, error));
        VX_TRY(check_effect(search, error));
        if (curve == curves || is_better(&goal, &probe, &best)) {
            chosen = curve;
            best = probe;
        }
        goal.first_setting = best.setting;
        goal.bit_rate_to_beat = reaches(&goal, &best) ? best.bit_rate : 0;
    }
    static Command command;
    encoding_command(&command, search->order, &search->title,
                     (Rung){chosen->rung.width, chosen->rung.height, best.setting});
    json_t *rung = describe_choice(search, chosen, &goal, &best);
    json_object_set_new(rung, "command", words_of(&command));
    return json_array_append_new(rungs, rung) ? vx_out_of_memory(error) : VMAFX_OK;
}

static void note_sampling(const Search *search)
{
    char message[200];
    snprintf(message, sizeof message,
             "probes encode %zu pieces, %u of the %u frames, so scores and bit rates are estimates",
             search->sample.pieces, search->sample.frames, search->title.frames);
    if (search->sample.pieces && !search->order->scoring.quiet)
        print_note("sampled", message);
}

static VmafxStatus search_ladder(Search *search, json_t *answer, VmafxError *error)
{
    const Order *order = search->order;
    VX_TRY(take_sample(&search->sample, &search->tape, (Stretch){0}, error));
    stop_ffmpeg(&search->tape.ffmpeg);
    note_sampling(search);
    Curve curves[MAX_LISTED] = {0};
    const size_t count = plan_curves(search, curves);
    json_t *rungs = json_array();
    VmafxStatus status = VMAFX_OK;
    for (size_t i = 0; i < order->targets.count && status == VMAFX_OK; i++)
        status = choose_rung(search, curves, count, order->targets.list[i], rungs, error);
    if (order->targets.count == 1)
        json_object_update(answer, json_array_get(rungs, 0));
    if (order->targets.count > 1 || order->sizes.count)
        json_object_set(answer, "rungs", rungs);
    json_object_set_new(answer, "sampled", json_boolean(search->sample.pieces));
    json_decref(rungs);
    for (size_t i = 0; i < count; i++) {
        free(curves[i].probes.list);
        json_decref(curves[i].place);
    }
    return status;
}

/* ---- A CRF for each shot ---- */

static VmafxStatus search_shot(Search *search, const VmafxSegment *shot, Goal *goal, json_t *shots,
                               VmafxError *error)
{
    const Stretch stretch = {shot->first_frame, (uint32_t)shot->end_frame};
    vx_file_close(search->sample.file);
    VX_TRY(take_sample(&search->sample, &search->tape, stretch, error));
    Curve curve = {.place = json_pack("{sI sI}", "first_frame", (json_int_t)stretch.first_frame,
                                      "end_frame", (json_int_t)stretch.end_frame)};
    Probe best = {0};
    VmafxStatus status = seek_goal(search, &curve, goal, &best, error);
    if (status == VMAFX_OK &&
        json_array_append_new(shots, describe_choice(search, &curve, goal, &best)))
        status = vx_out_of_memory(error);
    if (reaches(goal, &best))
        goal->first_setting = best.setting;
    free(curve.probes.list);
    json_decref(curve.place);
    return status;
}

static double mean_over_shots(const json_t *shots, const char *name, uint32_t frames)
{
    double sum = 0;
    size_t i;
    const json_t *shot;
    json_array_foreach (shots, i, shot)
        sum +=
            number_in(shot, name) * (number_in(shot, "end_frame") - number_in(shot, "first_frame"));
    return sum / frames;
}

static VmafxStatus search_shots(Search *search, json_t *answer, VmafxError *error)
{
    const Order *order = search->order;
    Title *title = &search->title;
    VX_TRY(survey_title(title, order, error));
    json_t *shots = json_array();
    if (json_object_set_new(answer, "shots", shots))
        return vx_out_of_memory(error);
    Goal goal = {order->targets.list[0], .first_setting = order->encoder.usual_setting};
    VmafxSegment shot = {.size = sizeof shot};
    const unsigned most_blank = 5; /* such shots cost the same at any setting */
    for (unsigned i = 0;
         (search->has_effect || i < most_blank) && vmafx_segment(title->survey, 0, i, &shot); i++)
        VX_TRY(search_shot(search, &shot, &goal, shots, error));
    VX_TRY(check_effect(search, error));
    json_object_set_new(answer, "score", json_real(mean_over_shots(shots, "score", title->frames)));
    json_object_set_new(answer, "bit_rate",
                        json_integer(llround(mean_over_shots(shots, "bit_rate", title->frames))));
    if (!order->zones)
        return VMAFX_OK;
    static Command command;
    zoned_command(&command, order);
    json_object_set_new(answer, "command", words_of(&command));
    return write_zones(order, shots, error);
}

static VmafxStatus find_answer(Search *search, json_t *answer, VmafxError *error)
{
    const Order *order = search->order;
    VX_TRY(check_zones(order, error));
    VX_TRY(open_title(&search->title, order, error));
    VX_TRY(open_prober(&search->prober, order, &search->title, error));
    VX_TRY(order->per_shot ? search_shots(search, answer, error)
                           : search_ladder(search, answer, error));
    return json_object_set_new(answer, "metric", json_string(search->prober.series)) ||
                   json_object_set(answer, "probes", search->probes)
               ? vx_out_of_memory(error)
               : VMAFX_OK;
}

static VmafxStatus fulfil(const Order *order, bool *missed, VmafxError *error)
{
    static Search search;
    search = (Search){order, .tape = {order, &search.title}, .sample = {.file = VX_NO_FILE},
                      .probes = json_array()};
    json_t *answer = json_object();
    watch_signals();
    start_progress(!order->scoring.quiet);
    const VmafxStatus status = find_answer(&search, answer, error);
    clear_progress();
    if (status == VMAFX_OK) {
        print_answer(order, answer);
        *missed = report_misses(order, answer);
    }
    json_decref(answer);
    json_decref(search.probes);
    vx_file_close(search.sample.file);
    stop_ffmpeg(&search.tape.ffmpeg);
    close_prober(&search.prober);
    close_title(&search.title);
    return status;
}

VmafxStatus search_for_setting(int count, char **words, bool *missed, VmafxError *error)
{
    static Order order;
    VmafxStatus status = parse_order(&order, count, words, error);
    if (status == VMAFX_OK && order.scoring.action == ACTION_HELP)
        print_search_help();
    else if (status == VMAFX_OK)
        status = fulfil(&order, missed, error);
    free_order(&order);
    return status;
}
