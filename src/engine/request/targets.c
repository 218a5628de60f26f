#include "engine/request/targets.h"

#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "picture/reformat/reformat.h"

Target vx_model_target(unsigned display, const Target *usual, const VmafxVideo *leader)
{
    return (Target){.format = vx_target_format(display, display == TARGET_UNSCALED
                                                            ? usual->format
                                                            : vx_shown_format(leader)),
                    .method = SCALE_NONE,
                    .reformatted = VX_TARGET_COLOURS};
}

/* Readers take a range for granted, so that is no tag. */
static bool is_untagged(const VmafxVideo *video)
{
    const Colours own = vx_colours_of(video);
    return !own.matrix && !own.transfer && !own.primaries;
}

/* What every model that has a target assumes of an untagged video; else nothing. */
static Colours assumed_by(const Requests *requests)
{
    const Colours *assumed = NULL;
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        const ModelTarget *target = &request->model->target;
        if (target->display && assumed && memcmp(assumed, &target->assumed, sizeof *assumed) != 0)
            return (Colours){0};
        assumed = target->display ? &target->assumed : assumed;
    }
    return assumed ? *assumed : (Colours){0};
}

Colours vx_stated_by(const PlanSetup *setup, int source)
{
    Colours stated = vx_colours_of(setup->videos[source]);
    if (setup->facts[source].range_assumed && !setup->facts[source].coded)
        stated.range = VMAFX_RANGE_UNKNOWN;
    return stated;
}

VmafxVideo vx_described_for_targets(const Requests *requests, const PlanSetup *setup, int source)
{
    VmafxVideo video = *setup->videos[source];
    const VmafxVideo *reference = setup->videos[0] ? setup->videos[0] : &video;
    Colours colours = vx_stated_by(setup, source);
    if (setup->videos[0] && reference->rgb == video.rgb)
        colours = vx_colours_inherited(colours, vx_stated_by(setup, 0), setup->facts[0].floating);
    if (is_untagged(reference) && is_untagged(&video))
        colours = vx_colours_filled(colours, assumed_by(requests));
    video.range = colours.range ? colours.range : video.range;
    video.matrix = video.rgb ? 0 : colours.matrix;
    video.transfer = colours.transfer;
    video.primaries = colours.primaries;
    return video;
}

/* One side under one model. */
typedef struct Reading {
    const PlanSetup *setup;
    const VmafxModel *model;
    int source;
    SourceName name;
    Colours stated;
    Colours used;
} Reading;

typedef struct Properties {
    int count;
    char names[64];    /* "range, matrix and transfer" */
    char options[256]; /* that state them */
} Properties;

/* Those that `have` has and `lack` lacks. */
static Properties properties_of(const Reading *reading, const Colours *have, const Colours *lack,
                                const char *last_joint)
{
    const bool distorted = reading->source > 0;
    const char *names[1 + PROPERTY_COUNT] = {"range"};
    const char *options[1 + PROPERTY_COUNT] = {distorted ? "color_range_dist" : "color_range_ref"};
    Properties list = {.count = have->range && !lack->range};
    for (ColourProperty property = 0; property < PROPERTY_COUNT; property++) {
        names[list.count] = vx_property_name(property);
        options[list.count] = vx_colour_option(property, distorted);
        list.count += vx_colour_value(have, property) && !vx_colour_value(lack, property);
    }
    for (int i = 0; i < list.count; i++) {
        const size_t a = strlen(list.names);
        const size_t b = strlen(list.options);
        const bool last = i + 1 == list.count;
        vx_format(list.names + a, sizeof list.names - a, "%s%s",
                  !i     ? ""
                  : last ? last_joint
                         : ", ",
                  names[i]);
        vx_format(list.options + b, sizeof list.options - b, "%s%s",
                  !i     ? ""
                  : last ? " and "
                         : ", ",
                  vx_spell_as(reading->setup->spelling, options[i], NULL).text);
    }
    return list;
}

static VmafxStatus refuse_colours(const Reading *reading, VmafxError *error)
{
    const Colours all = VX_TARGET_COLOURS;
    const Properties missing = properties_of(reading, &all, &reading->used, " or ");
    const bool is_file = reading->setup->facts[reading->source].file != NULL;
    if (missing.count)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "%s%s states no %s, which the model %.200s needs: give %s with %s%s",
                       is_file && !reading->source ? "the reference " : "", reading->name.text,
                       missing.names, reading->model->source, missing.count > 1 ? "them" : "it",
                       missing.options, is_file ? "" : " (in C, with vmafx_start_videos)");
    const ColourProperty property = vx_unreformattable(&reading->used);
    if (property == PROPERTY_COUNT)
        return VMAFX_OK;
    return vx_fail(
        error, VMAFX_ERROR_INPUT,
        "%s%s has the %s %s%s, which cannot be converted for the model %.200s. If that is wrong, "
        "give the right value with %s; otherwise convert the input",
        is_file && !reading->source ? "the reference " : "", reading->name.text,
        vx_property_name(property),
        vx_colour_name(property, vx_colour_value(&reading->used, property)),
        reading->used.matrix == MATRIX_ICTCP ? " with the matrix ictcp" : "",
        reading->model->source,
        vx_spell_as(reading->setup->spelling, vx_colour_option(property, reading->source > 0), NULL)
            .text);
}

static void tell_of_assumptions(const Reading *reading, Warnings *warnings)
{
    const PlanSetup *setup = reading->setup;
    const int source = reading->source;
    const int audience = !source ? VX_WHOLE_RUN : setup->numbers ? setup->numbers[source - 1] : 0;
    const Properties taken = properties_of(reading, &reading->used, &reading->stated, " or ");
    if (taken.count && is_untagged(setup->videos[setup->videos[0] ? 0 : source]))
        vx_warn(warnings, VX_WHOLE_RUN, "color",
                "the inputs state no colours, so they are taken to have those that the model %s "
                "assumes: the matrix %s, the transfer %s and the primaries %s",
                reading->model->source, vx_colour_name(PROPERTY_MATRIX, reading->used.matrix),
                vx_colour_name(PROPERTY_TRANSFER, reading->used.transfer),
                vx_colour_name(PROPERTY_PRIMARIES, reading->used.primaries));
    else if (taken.count)
        vx_note(warnings, audience, "color",
                "%s states no %s, so it is taken to have the reference's. If it differs, use %s",
                reading->name.text, taken.names, taken.options);
    if (setup->facts[source].range_assumed)
        vx_note(warnings, audience, "color",
                "%s states no range, and is taken to have %s range. If it differs, use %s",
                reading->name.text, vx_range_name(reading->used.range),
                vx_spell_as(setup->spelling, source ? "color_range_dist" : "color_range_ref", NULL)
                    .text);
    if (reading->used.transfer == TRANSFER_HLG)
        vx_note(warnings, audience, "color",
                "%s is HLG, and is converted to PQ as a display of 1000 cd/m2 shows it",
                reading->name.text);
}

static VmafxStatus refuse_shape(const Reading *reading, VmafxError *error)
{
    const unsigned display = reading->model->target.display;
    const VmafxFormat own = vx_shown_format(reading->setup->videos[reading->source]);
    const VmafxFormat shown = vx_target_format(display, own);
    if (display == TARGET_UNSCALED ||
        VX_MAX(shown.width, shown.height) <= TARGET_WIDEST_SHAPE * display)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "%s is %ux%u, but the model %.200s takes no picture whose longer side is more "
                   "than %d times its shorter one",
                   reading->name.text, own.width, own.height, reading->model->source,
                   TARGET_WIDEST_SHAPE);
}

static VmafxStatus check_source(const Requests *requests, const PlanSetup *setup,
                                const VmafxModel *model, int source, VmafxError *error)
{
    const VmafxVideo described = vx_described_for_targets(requests, setup, source);
    const Reading reading = {setup,
                             model,
                             source,
                             vx_source_name(setup, source),
                             vx_colours_of(setup->videos[source]),
                             vx_colours_of(&described)};
    VX_TRY(refuse_colours(&reading, error));
    if (!source || !setup->videos[0])
        VX_TRY(refuse_shape(&reading, error));
    tell_of_assumptions(&reading, requests->warnings);
    return VMAFX_OK;
}

static void tell_of_features(const Requests *requests)
{
    for (const Instance *instance = requests->instances; instance; instance = instance->next) {
        if (instance->asked && instance->target)
            vx_note(requests->warnings, VX_WHOLE_RUN, "color",
                    "%s reads the pair as it is converted for the model, to 16-bit ICtCp. For its "
                    "score on the inputs' own samples, run it without that model",
                    instance->metric->name);
    }
}

VmafxStatus vx_check_targets(const Requests *requests, const PlanSetup *setup, VmafxError *error)
{
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        for (int source = !setup->videos[0];
             request->model->target.display && source <= setup->inputs; source++) {
            if (!source || !vx_is_absent(request->absent_bits, source - 1))
                VX_TRY(check_source(requests, setup, request->model, source, error));
        }
    }
    tell_of_features(requests);
    return VMAFX_OK;
}
