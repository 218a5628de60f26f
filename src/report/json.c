/* JSON in libvmaf's layout, and NDJSON, which is the same without the line breaks. */
#include <math.h>

#include "analysis/segments.h"
#include "report/escape.h"
#include "report/sheet.h"

typedef struct Json {
    const Sheet *sheet;
    bool one_line;
    int depth;
    bool empty;    /* nothing is in the innermost container yet */
    bool no_break; /* libvmaf stays on the line after a frame's null */
} Json;

static void put_break(Json *json, bool spaced)
{
    if (json->one_line)
        fputs(spaced ? " " : "", json->sheet->out);
    else
        fprintf(json->sheet->out, "%s%*s", json->no_break ? "" : "\n", 2 * json->depth, "");
    json->no_break = false;
}

/* Starts a member; `key` is NULL in a list. */
static void put_key(Json *json, const char *key)
{
    if (!json->empty)
        fputc(',', json->sheet->out);
    put_break(json, !json->empty);
    json->empty = false;
    if (key) {
        vx_put_json_string(json->sheet->out, key);
        fputs(": ", json->sheet->out);
    }
}

static void open_container(Json *json, const char *key, char bracket)
{
    if (json->depth)
        put_key(json, key);
    fputc(bracket, json->sheet->out);
    json->depth++;
    json->empty = true;
}

static void close_container(Json *json, char bracket)
{
    json->depth--;
    put_break(json, false);
    fputc(bracket, json->sheet->out);
    json->empty = false;
    if (!json->depth)
        fputc('\n', json->sheet->out);
}

static void put_number(Json *json, const char *key, double value)
{
    put_key(json, key);
    if (isfinite(value))
        vx_sheet_put_number(json->sheet, value);
    else
        fputs("null", json->sheet->out);
}

static void put_frame(Json *json, uint32_t frame)
{
    open_container(json, NULL, '{');
    put_key(json, "frameNum");
    fprintf(json->sheet->out, "%u", frame);
    open_container(json, "metrics", '{');
    for (const Column *column = NULL; (column = vx_sheet_next_series(json->sheet, column));) {
        double value;
        if (vx_column_read(column, frame, &value)) {
            put_number(json, column->name, value);
            json->no_break = !isfinite(value);
        }
    }
    close_container(json, '}');
    close_container(json, '}');
}

static void put_start(Json *json)
{
    open_container(json, NULL, '{');
    put_key(json, "version");
    vx_put_json_string(json->sheet->out, vmafx_version());
    put_key(json, "fps");
    if (isfinite(json->sheet->speed))
        fprintf(json->sheet->out, "%.2f", json->sheet->speed);
    else
        fputs("null", json->sheet->out);
}

/* With the log's own layout and precision. */
static void put_tree(Json *json, const char *key, json_t *tree)
{
    const char *name;
    json_t *member;
    if (json_is_object(tree)) {
        open_container(json, key, '{');
        json_object_foreach (tree, name, member)
            put_tree(json, name, member);
        close_container(json, '}');
    } else if (json_is_array(tree)) {
        open_container(json, key, '[');
        for (size_t i = 0; i < json_array_size(tree); i++)
            put_tree(json, NULL, json_array_get(tree, i));
        close_container(json, ']');
    } else if (json_is_integer(tree)) {
        put_key(json, key);
        fprintf(json->sheet->out, "%" JSON_INTEGER_FORMAT, json_integer_value(tree));
    } else {
        put_number(json, key, json_is_real(tree) ? json_real_value(tree) : NAN);
    }
}

/* One at a time, since the tree of each takes kilobytes. */
static VmafxStatus put_segments(Json *json, VmafxError *error)
{
    const Table *table = json->sheet->table;
    if (!table->chronicle.segment_count)
        return VMAFX_OK;
    open_container(json, "segments", '[');
    for (size_t i = 0; i < table->chronicle.segment_count; i++) {
        json_t *segment = vx_segment_json(table, i);
        if (!segment)
            return vx_out_of_memory(error);
        put_tree(json, NULL, segment);
        json_decref(segment);
    }
    close_container(json, ']');
    return VMAFX_OK;
}

static VmafxStatus put_end(Json *json, VmafxError *error)
{
    const Sheet *sheet = json->sheet;
    double value;
    open_container(json, "pooled_metrics", '{');
    for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
        open_container(json, column->name, '{');
        for (size_t i = 0, count = vx_sheet_method_count(sheet, column); i < count; i++) {
            VX_TRY(vx_sheet_pool(sheet, column, i, &value, error));
            put_number(json, sheet->methods[i].name, value);
        }
        close_container(json, '}');
    }
    close_container(json, '}');

    open_container(json, "aggregate_metrics", '{');
    for (const Column *column = NULL; (column = vx_sheet_next_aggregate(sheet, column));) {
        if (vx_column_read(column, 0, &value))
            put_number(json, column->name, value);
    }
    close_container(json, '}');
    VX_TRY(put_segments(json, error));

    const char *key;
    json_t *fact;
    json_object_foreach (sheet->receipt, key, fact) {
        put_key(json, key);
        if (json_dump_callback(fact, vx_put_json_piece, sheet->out,
                               JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)) != 0)
            return vx_out_of_memory(error);
    }
    close_container(json, '}');
    return VMAFX_OK;
}

VmafxStatus vx_write_json(const Sheet *sheet, VmafxError *error)
{
    Json json = {.sheet = sheet};
    put_start(&json);
    open_container(&json, "frames", '[');
    for (uint64_t frame = 0; (frame = vx_sheet_next_frame(sheet, frame)) != VX_NO_FRAME; frame++)
        put_frame(&json, (uint32_t)frame);
    close_container(&json, ']');
    return put_end(&json, error);
}

void vx_write_ndjson_frame(const Sheet *sheet, uint32_t frame)
{
    put_frame(&(Json){.sheet = sheet, .one_line = true}, frame);
}

VmafxStatus vx_write_ndjson_end(const Sheet *sheet, VmafxError *error)
{
    Json json = {.sheet = sheet, .one_line = true};
    put_start(&json);
    return put_end(&json, error);
}
