#include "analysis/segments.h"

#include <math.h>

#include "engine/scores/pooling.h"

VmafxSegment vx_segment_at(const Chronicle *chronicle, size_t position)
{
    const uint32_t first = chronicle->segments[position];
    const uint64_t end = position + 1 < chronicle->segment_count ? chronicle->segments[position + 1]
                                                                 : chronicle->end_frame;
    uint64_t bytes = 0;
    for (uint64_t frame = first; frame < end; frame++)
        bytes += vx_moment(chronicle, frame)->bytes;
    const double start = vx_moment(chronicle, first)->start;
    const double seconds = vx_moment(chronicle, end)->start - start;
    return VMAFX_INIT(VmafxSegment, .first_frame = first, .end_frame = end, .start = start,
                      .bit_rate = bytes && seconds > 0 ? round(8 * (double)bytes / seconds) : NAN);
}

bool vmafx_segment(VmafxContext *context, unsigned input, unsigned position, VmafxSegment *segment)
{
    if (!segment || vx_check_input(context, input, NULL) != VMAFX_OK)
        return false;
    const Chronicle *chronicle = &vx_context_lock_table(context, input)->chronicle;
    const bool exists = position < chronicle->segment_count;
    if (exists) {
        const VmafxSegment found = vx_segment_at(chronicle, position);
        vx_give_struct(segment, &found, sizeof found);
    }
    vx_context_unlock_table(context);
    return exists;
}

double vx_segment_pool(const Table *table, const Column *column, const VmafxSegment *segment,
                       const char *method)
{
    Pooling pooling;
    double value;
    const bool known = vx_pooling_parse(method, &pooling, NULL) == VMAFX_OK &&
                       vx_pool(table, column, pooling, segment->first_frame,
                               (uint32_t)(segment->end_frame - 1), &value, NULL) == VMAFX_OK;
    return known ? value : NAN;
}

static json_t *metrics_of(const Table *table, const VmafxSegment *segment)
{
    json_t *metrics = json_object();
    for (const Column *column = table->columns; column; column = column->next) {
        if (column->kind == VMAFX_SERIES_AGGREGATE ||
            vx_column_next(table, column, segment->first_frame) >= segment->end_frame)
            continue;
        json_t *pooled = json_pack(
            "{so so so*}", "mean", vx_json_number(vx_segment_pool(table, column, segment, "mean")),
            "min", vx_json_number(vx_segment_pool(table, column, segment, "min")), "max",
            column->lower_is_better ? vx_json_number(vx_segment_pool(table, column, segment, "max"))
                                    : NULL);
        metrics = vx_json_set(metrics, column->name, pooled);
    }
    return metrics;
}

json_t *vx_segment_json(const Table *table, size_t position)
{
    const VmafxSegment segment = vx_segment_at(&table->chronicle, position);
    json_t *rate =
        isnan(segment.bit_rate) ? json_null() : json_integer((json_int_t)segment.bit_rate);
    return json_pack("{sI sI so so so}", "first_frame", (json_int_t)segment.first_frame,
                     "end_frame", (json_int_t)segment.end_frame, "start",
                     vx_json_number(segment.start), "bit_rate", rate, "metrics",
                     metrics_of(table, &segment));
}

json_t *vx_segments_json(const Table *table)
{
    json_t *list = json_array();
    for (size_t i = 0; i < table->chronicle.segment_count; i++)
        list = vx_json_append(list, vx_segment_json(table, i));
    return list;
}
