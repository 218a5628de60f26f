#include "report/escape.h"
#include "report/sheet.h"

static void put_attribute(const Sheet *sheet, const char *name, double value)
{
    vx_put_xml_name(sheet->out, name);
    fputs("=\"", sheet->out);
    vx_sheet_put_number(sheet, value);
    fputs("\" ", sheet->out);
}

static void put_frames(const Sheet *sheet)
{
    fputs("  <frames>\n", sheet->out);
    for (uint64_t frame = 0; (frame = vx_sheet_next_frame(sheet, frame)) != VX_NO_FRAME; frame++) {
        fprintf(sheet->out, "    <frame frameNum=\"%u\" ", (uint32_t)frame);
        for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
            double value;
            if (vx_column_read(column, (uint32_t)frame, &value))
                put_attribute(sheet, column->name, value);
        }
        fputs("/>\n", sheet->out);
    }
    fputs("  </frames>\n", sheet->out);
}

static VmafxStatus put_pooled(const Sheet *sheet, VmafxError *error)
{
    double value;
    fputs("  <pooled_metrics>\n", sheet->out);
    for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
        fputs("    <metric name=\"", sheet->out);
        vx_put_xml_text(sheet->out, column->name);
        fputs("\" ", sheet->out);
        for (size_t i = 0, count = vx_sheet_method_count(sheet, column); i < count; i++) {
            VX_TRY(vx_sheet_pool(sheet, column, i, &value, error));
            put_attribute(sheet, sheet->methods[i].name, value);
        }
        fputs("/>\n", sheet->out);
    }
    fputs("  </pooled_metrics>\n  <aggregate_metrics ", sheet->out);
    for (const Column *column = NULL; (column = vx_sheet_next_aggregate(sheet, column));) {
        if (vx_column_read(column, 0, &value))
            put_attribute(sheet, column->name, value);
    }
    fputs("/>\n", sheet->out);
    return VMAFX_OK;
}

static bool is_container(const json_t *value)
{
    return json_is_object(value) || json_is_array(value);
}

static void put_fact(FILE *out, const char *name, const json_t *value)
{
    if (json_is_null(value))
        return;
    fprintf(out, " %s=\"", name);
    if (json_is_string(value))
        vx_put_xml_text(out, json_string_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    else
        fprintf(out, "%.15g", json_number_value(value));
    fputc('"', out);
}

/* An object's plain members become attributes, and a list's members <item> elements. */
static void put_element(FILE *out, const char *name, json_t *value, int depth)
{
    const char *key;
    size_t index;
    json_t *member;
    bool has_children = json_array_size(value) > 0;
    fprintf(out, "%*s<%s", 2 * depth, "", name);
    if (!is_container(value))
        put_fact(out, "value", value);
    json_object_foreach (value, key, member) {
        if (is_container(member))
            has_children = true;
        else
            put_fact(out, key, member);
    }
    fputs(has_children ? ">\n" : " />\n", out);
    json_object_foreach (value, key, member) {
        if (is_container(member))
            put_element(out, key, member, depth + 1);
    }
    json_array_foreach (value, index, member)
        put_element(out, "item", member, depth + 1);
    if (has_children)
        fprintf(out, "%*s</%s>\n", 2 * depth, "", name);
}

VmafxStatus vx_write_xml(const Sheet *sheet, VmafxError *error)
{
    fprintf(sheet->out,
            "<VMAF version=\"%s\">\n"
            "  <params qualityWidth=\"%d\" qualityHeight=\"%d\" />\n"
            "  <fyi fps=\"%.2f\" />\n",
            vmafx_version(), sheet->format.width[0], sheet->format.height[0], sheet->speed);
    put_frames(sheet);
    VX_TRY(put_pooled(sheet, error));
    put_element(sheet->out, "receipt", sheet->receipt, 1);
    fputs("</VMAF>\n", sheet->out);
    return VMAFX_OK;
}
