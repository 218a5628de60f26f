#include "analysis/ladder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/regex.h"
#include "base/text.h"

typedef struct Rung {
    VmafxPoint point; /* the score is negated where lower is better */
    unsigned input;
    const char *group;
    bool on_hull;
} Rung;

typedef struct Hull {
    VmafxPoint *points;
    size_t count;
} Hull;

typedef struct Ladder {
    const Study *study;
    double sign;
    Rung *rungs;   /* by input */
    Rung **sorted; /* by rising rate, those that have a place */
    size_t placed;
    Rung **stack;
    Arena arena;
} Ladder;

static bool is_regex(const char *grouping)
{
    return grouping && strcmp(grouping, "codec") != 0 && strcmp(grouping, "size") != 0;
}

static VmafxStatus find_group(const Study *study, unsigned input, InputName *group,
                              VmafxError *error)
{
    const char *grouping = study->questions.group;
    const json_t *codec = vx_study_fact(study, input, "codec");
    const char *format = json_string_value(codec ? codec : vx_study_fact(study, input, "format"));
    vx_format(group->text, sizeof group->text, grouping ? "other" : "all");
    if (is_regex(grouping)) {
        const InputName name = vx_study_name(study, input);
        Capture found;
        VX_TRY(vx_regex_search(grouping, name.text, &found, error));
        if (found.start != found.end)
            vx_format(group->text, sizeof group->text, "%.*s", (int)(found.end - found.start),
                      found.start);
        vx_repair_utf8(group->text);
    } else if (grouping && format && strcmp(grouping, "codec") == 0) {
        vx_format(group->text, sizeof group->text, "%s", format);
    } else if (grouping && format) {
        vx_format(group->text, sizeof group->text, "%.0fx%.0f",
                  json_number_value(vx_study_fact(study, input, "width")),
                  json_number_value(vx_study_fact(study, input, "height")));
    }
    return VMAFX_OK;
}

VmafxStatus vx_ladder_check(const Study *study, VmafxError *error)
{
    if (study->questions.anchor && !study->questions.group)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the anchor \"%s\" names a group: also say how to group the inputs",
                       study->questions.anchor);
    InputName group;
    for (unsigned i = 0; i < study->inputs; i++)
        VX_TRY(find_group(study, i, &group, error));
    return VMAFX_OK;
}

/* Of equal rates the best comes first, and of equal points the one given first. */
static int by_rate(const void *first, const void *second)
{
    const Rung *a = *(Rung *const *)first;
    const Rung *b = *(Rung *const *)second;
    if (a->point.rate != b->point.rate)
        return a->point.rate < b->point.rate ? -1 : 1;
    if (a->point.score != b->point.score)
        return a->point.score > b->point.score ? -1 : 1;
    return a->input < b->input ? -1 : 1;
}

/* Still images have no bit rate, so where an input lacks one, the files' sizes stand in. */
static const char *measure_of_cost(const Study *study)
{
    bool rates = true;
    bool sizes = true;
    for (unsigned i = 0; i < study->inputs; i++) {
        rates &= vx_study_fact(study, i, "bit_rate") != NULL;
        sizes &= vx_study_fact(study, i, "bytes") != NULL;
    }
    return rates || !sizes ? "bit_rate" : "bytes";
}

static bool place_rungs(Ladder *ladder, const char *series)
{
    const Study *study = ladder->study;
    const char *cost = measure_of_cost(study);
    ladder->rungs = vx_arena_alloc(&ladder->arena, study->inputs * sizeof(Rung));
    ladder->sorted = vx_arena_alloc(&ladder->arena, study->inputs * sizeof(Rung *));
    ladder->stack = vx_arena_alloc(&ladder->arena, study->inputs * sizeof(Rung *));
    if (!ladder->rungs || !ladder->sorted || !ladder->stack)
        return false;
    for (unsigned i = 0; i < study->inputs; i++) {
        InputName group;
        Rung *rung = &ladder->rungs[i];
        if (find_group(study, i, &group, NULL) != VMAFX_OK)
            return false;
        *rung = (Rung){{json_number_value(vx_study_fact(study, i, cost)),
                        ladder->sign * vx_study_figure(study, i, series, "mean")},
                       .input = i,
                       .group = vx_arena_string(&ladder->arena, group.text)};
        if (!rung->group)
            return false;
        if (rung->point.rate > 0 && isfinite(rung->point.score))
            ladder->sorted[ladder->placed++] = rung;
    }
    qsort((void *)ladder->sorted, ladder->placed, sizeof(Rung *), by_rate);
    return true;
}

/* Whether a mixture of `a` and `c` would beat `b`. */
static bool lies_under(VmafxPoint a, VmafxPoint b, VmafxPoint c)
{
    return (b.score - a.score) * (c.rate - a.rate) < (c.score - a.score) * (b.rate - a.rate);
}

/* Leaves its rungs in `stack`. The points are NULL if out of memory. */
static Hull find_hull(Ladder *ladder, const char *group)
{
    Rung **stack = ladder->stack;
    size_t count = 0;
    for (size_t i = 0; i < ladder->placed; i++) {
        Rung *rung = ladder->sorted[i];
        if (strcmp(rung->group, group) != 0 ||
            (count && rung->point.score <= stack[count - 1]->point.score))
            continue;
        while (count > 1 &&
               lies_under(stack[count - 2]->point, stack[count - 1]->point, rung->point))
            count--;
        stack[count++] = rung;
    }
    const Hull hull = {vx_arena_alloc(&ladder->arena, (count + 1) * sizeof(VmafxPoint)), count};
    for (size_t i = 0; hull.points && i < count; i++) {
        hull.points[i] = stack[i]->point;
        stack[i]->on_hull = true;
    }
    return hull;
}

static json_t *scores_json(const Ladder *ladder, double low, double high)
{
    return json_pack("[ff]", ladder->sign < 0 ? -high : low, ladder->sign < 0 ? -low : high);
}

static bool has_group(const Ladder *ladder, const char *name)
{
    for (unsigned i = 0; i < ladder->study->inputs; i++) {
        if (strcmp(ladder->rungs[i].group, name) == 0)
            return true;
    }
    return false;
}

/* Its BD-rate, or the reason why it has none. */
static json_t *compare(Ladder *ladder, json_t *group, const char *name, Hull hull, json_t **common)
{
    const char *anchor_name = ladder->study->questions.anchor;
    const Hull anchor = find_hull(ladder, anchor_name);
    if (!anchor.points) {
        json_decref(group);
        return NULL;
    }
    VmafxError why;
    double percent;
    if (!has_group(ladder, anchor_name)) {
        vx_set_error(&why, VMAFX_ERROR_NAME, "there is no group \"%s\"", anchor_name);
    } else if (hull.count < 2 || anchor.count < 2) {
        vx_set_error(&why, VMAFX_ERROR_USAGE, "the hull of \"%s\" has fewer than two encodes",
                     hull.count < 2 ? name : anchor_name);
    } else if (vmafx_bd_rate(anchor.points, anchor.count, hull.points, hull.count, NULL, &percent,
                             &why) == VMAFX_OK) {
        const double high =
            fmin(anchor.points[anchor.count - 1].score, hull.points[hull.count - 1].score);
        *common =
            vx_json_set(*common, name,
                        scores_json(ladder, fmax(anchor.points->score, hull.points->score), high));
        return vx_json_set(group, "bd_rate", vx_json_number(percent));
    }
    return vx_json_set(group, "reason", vx_json_string(why.message));
}

static json_t *group_json(Ladder *ladder, const char *name, json_t **common)
{
    const char *anchor = ladder->study->questions.anchor;
    const Hull hull = find_hull(ladder, name);
    if (!hull.points)
        return NULL;
    json_t *files = json_array();
    for (size_t i = 0; i < hull.count; i++) {
        const InputName file = vx_study_name(ladder->study, ladder->stack[i]->input);
        files = vx_json_append(files, vx_json_string(file.text));
    }
    json_t *group = json_pack("{so sn}", "hull", files, "bd_rate");
    return group && anchor && strcmp(anchor, name) != 0 ? compare(ladder, group, name, hull, common)
                                                        : group;
}

json_t *vx_ladder_json(const Study *study, const VmafxSeries *series)
{
    Ladder ladder = {.study = study, .sign = series->lower_is_better ? -1 : 1};
    json_t *groups = place_rungs(&ladder, series->name) ? json_object() : NULL;
    json_t *common = json_object();
    json_t *inputs = json_array();
    for (unsigned i = 0; groups && i < study->inputs; i++) {
        const Rung *rung = &ladder.rungs[i];
        if (!json_object_get(groups, rung->group))
            groups = vx_json_set(groups, rung->group, group_json(&ladder, rung->group, &common));
        inputs = vx_json_append(inputs,
                                json_pack("{ss sb}", "group", rung->group, "hull", rung->on_hull));
    }
    vx_arena_free(&ladder.arena);
    return json_pack("{so so so}", "inputs", inputs, "groups", groups, "common", common);
}

VmafxStatus vx_ladder_check_anchor(const Study *study, json_t *groups, VmafxError *error)
{
    const char *anchor = study->questions.anchor;
    if (!anchor || json_object_get(groups, anchor))
        return VMAFX_OK;
    char names[512] = "";
    size_t length = 0;
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at))
        length += vx_format(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                            json_object_iter_key(at));
    return vx_fail(error, VMAFX_ERROR_NAME, "the anchor \"%s\" is no group; there are %s", anchor,
                   names);
}
