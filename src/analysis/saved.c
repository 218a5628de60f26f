/* Results that leave the library for Python, and come back for decisions and reports. */
#include <math.h>
#include <string.h>

#include "analysis/segments.h"
#include "base/text.h"
#include "metric/metric.h"

static json_t *types_of(const Chronicle *chronicle)
{
    const size_t count = (size_t)(chronicle->end_frame - chronicle->first_frame);
    char *types = vx_alloc(count + 1);
    for (size_t i = 0; types && i < count; i++) {
        const char type = vx_moment(chronicle, chronicle->first_frame + i)->type;
        types[i] = (char)(type ? type : '-');
    }
    json_t *text = json_string(types);
    vx_free(types);
    return text;
}

static json_t *timeline_of(const Table *table)
{
    const Chronicle *chronicle = &table->chronicle;
    if (!chronicle->end_frame)
        return json_object();
    json_t *times = json_array();
    json_t *bytes = json_array();
    json_t *cuts = json_array();
    for (uint64_t frame = chronicle->first_frame; frame <= chronicle->end_frame; frame++) {
        const Moment *moment = vx_moment(chronicle, frame);
        times = vx_json_append(times, vx_json_number(moment->start));
        if (frame == chronicle->end_frame)
            break;
        bytes = vx_json_append(bytes, json_integer(moment->bytes));
        if (moment->cut)
            cuts = vx_json_append(cuts, json_integer((json_int_t)frame));
    }
    return json_pack("{sI sI so so so so so}", "first_frame", (json_int_t)chronicle->first_frame,
                     "frames_selected", (json_int_t)chronicle->frames_selected, "times", times,
                     "bytes", bytes, "types", types_of(chronicle), "cuts", cuts, "segments",
                     vx_segments_json(table));
}

VmafxStatus vmafx_timeline(VmafxContext *context, unsigned input, char **json, VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!json)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the timeline is NULL");
    json_t *timeline = timeline_of(vx_context_lock_table(context, input));
    vx_context_unlock_table(context);
    return vx_json_exact_text(timeline, json, error);
}

/* ---- The way back ---- */

static VmafxStatus refuse(VmafxError *error, const char *part)
{
    return vx_fail(error, VMAFX_ERROR_INPUT, "the saved result has no valid \"%s\"", part);
}

/* What is not finite is saved as text. */
static double number_of(const json_t *value)
{
    if (json_is_string(value))
        return vx_strtod(json_string_value(value), NULL);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool is_within(const json_t *value, uint64_t first, uint64_t end)
{
    const uint64_t frame = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && frame >= first && frame < end;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static VmafxStatus restore_frames(Table *table, const json_t *frames, VmafxError *error)
{
    uint32_t step = 0;
    for (size_t i = 0; i < json_array_size(frames); i++) {
        if (!is_within(json_array_get(frames, i), 0, VX_NO_FRAME))
            return refuse(error, "frames");
        step = common_divisor(step, (uint32_t)json_integer_value(json_array_get(frames, i)));
    }
    table->frames_scored = json_array_size(frames);
    table->subsample = table->frames_scored > 1 ? VX_MAX(step, 1) : 1;
    return table->frames_scored ? VMAFX_OK : refuse(error, "frames");
}

/* For results of release 1.0.0, which do not say. A name may end with its options. */
static bool measures_a_fault(const char *name)
{
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        for (const Output *output = (*metric)->outputs; output->name; output++) {
            const size_t length = strlen(output->name);
            if (output->flags & OUTPUT_LOWER_IS_BETTER &&
                strncmp(name, output->name, length) == 0 && (!name[length] || name[length] == '_'))
                return true;
        }
    }
    return false;
}

static VmafxStatus restore_series(Table *table, const char *name, const json_t *series,
                                  const json_t *frames, VmafxError *error)
{
    const char *key = json_string_value(json_object_get(series, "key"));
    const char *kind = json_string_value(json_object_get(series, "kind"));
    const json_t *values = json_object_get(series, "values");
    if (!key || !kind || json_array_size(values) != json_array_size(frames))
        return refuse(error, name);
    Column *column = vx_table_column(table, key, name,
                                     strcmp(kind, "model") == 0     ? VMAFX_SERIES_MODEL
                                     : strcmp(kind, "feature") == 0 ? VMAFX_SERIES_FEATURE
                                                                    : VMAFX_SERIES_BOOTSTRAP);
    if (!column)
        return vx_out_of_memory(error);
    const json_t *stated = json_object_get(series, "lower_is_better");
    column->lower_is_better = json_is_boolean(stated)
                                  ? json_is_true(stated)
                                  : column->kind == VMAFX_SERIES_FEATURE && measures_a_fault(name);
    column->listing = (VmafxListing)json_integer_value(json_object_get(series, "listing"));
    for (size_t i = 0; i < json_array_size(frames); i++)
        VX_TRY(vx_column_write(column, (uint32_t)json_integer_value(json_array_get(frames, i)),
                               number_of(json_array_get(values, i)), error));
    return VMAFX_OK;
}

static VmafxStatus restore_aggregate(Table *table, const char *name, const json_t *value,
                                     VmafxError *error)
{
    char key[512];
    vx_format(key, sizeof key, "%s%s", name, vx_table_find(table, name) ? "_aggregate" : "");
    Column *column = vx_table_column(table, key, name, VMAFX_SERIES_AGGREGATE);
    return column ? vx_column_write(column, 0, number_of(value), error) : vx_out_of_memory(error);
}

static VmafxStatus restore_marks(Chronicle *chronicle, const json_t *timeline, VmafxError *error)
{
    const json_t *cuts = json_object_get(timeline, "cuts");
    const json_t *segments = json_object_get(timeline, "segments");
    for (size_t i = 0; i < json_array_size(cuts); i++) {
        const json_t *cut = json_array_get(cuts, i);
        if (!is_within(cut, chronicle->first_frame, chronicle->end_frame))
            return refuse(error, "cuts");
        chronicle->moments[json_integer_value(cut) - chronicle->base].cut = true;
    }
    for (size_t i = 0; i < json_array_size(segments); i++) {
        const json_t *first = json_object_get(json_array_get(segments, i), "first_frame");
        if (!is_within(first, i ? chronicle->segments[i - 1] + 1ULL : chronicle->first_frame,
                       chronicle->end_frame))
            return refuse(error, "segments");
        if (!vx_chronicle_add_segment(chronicle, (uint32_t)json_integer_value(first)))
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

static VmafxStatus restore_timeline(Chronicle *chronicle, const json_t *timeline, VmafxError *error)
{
    const json_t *first = json_object_get(timeline, "first_frame");
    const json_t *bytes = json_object_get(timeline, "bytes");
    const json_t *times = json_object_get(timeline, "times");
    const char *types = json_string_value(json_object_get(timeline, "types"));
    const size_t count = json_array_size(bytes);
    if (!count)
        return VMAFX_OK;
    if (!types || strlen(types) != count || !is_within(first, 0, VX_NO_FRAME - count))
        return refuse(error, "timeline");
    chronicle->base = (uint32_t)json_integer_value(first);
    if (!vx_chronicle_reach(chronicle, chronicle->base + (uint64_t)count))
        return vx_out_of_memory(error);
    chronicle->first_frame = chronicle->base;
    chronicle->end_frame = chronicle->base + (uint64_t)count;
    chronicle->frames_selected =
        (uint64_t)json_integer_value(json_object_get(timeline, "frames_selected"));
    for (size_t i = 0; i <= count; i++)
        chronicle->moments[i] =
            (Moment){.start = number_of(json_array_get(times, i)),
                     .bytes = (uint32_t)json_integer_value(json_array_get(bytes, i)),
                     .type = (char)(strchr("KIPB", types[i]) ? types[i] : 0)};
    return restore_marks(chronicle, timeline, error);
}

static VmafxStatus restore(Table *table, json_t *document, VmafxError *error)
{
    const json_t *frames = json_object_get(document, "frames");
    const char *name;
    json_t *member;
    VX_TRY(restore_frames(table, frames, error));
    json_object_foreach (json_object_get(document, "series"), name, member)
        VX_TRY(restore_series(table, name, member, frames, error));
    json_object_foreach (json_object_get(document, "aggregates"), name, member)
        VX_TRY(restore_aggregate(table, name, member, error));
    return restore_timeline(&table->chronicle, json_object_get(document, "timeline"), error);
}

VmafxStatus vmafx_restore(VmafxContext *context, unsigned input, const char *json,
                          VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    Locale *previous = vx_enter_c_locale();
    json_t *document = json ? json_loads(json, 0, NULL) : NULL;
    vx_leave_c_locale(previous);
    json_t *receipt = json_object_get(document, "receipt");
    Table *table = NULL;
    VmafxStatus status = json_integer_value(json_object_get(document, "format_version")) != 1
                             ? refuse(error, "format_version")
                         : !json_is_object(receipt)
                             ? refuse(error, "receipt")
                             : vx_context_start_over(context, input, receipt, &table, error);
    if (status == VMAFX_OK)
        status = restore(table, document, error);
    json_decref(document);
    return status;
}
