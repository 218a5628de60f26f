#include "report/html.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/escape.h"

extern const char vx_report_page[];
#define DATA_MARK "/*DATA*/"

enum {
    MOST_WORST = 4,
    MOST_SERIES = 24,
    OVERVIEW_SIDE = 480,
    DETAIL_SIDE = 320,
};

struct Page {
    const Overview *overview;
    const char *series[MOST_SERIES];
    size_t series_count;
    size_t still_count;
    VmafxError still_error;
    VmafxStill stills[];
};

static void choose_series(Page *page)
{
    for (size_t i = 0; i < VX_MIN(page->overview->listed_count, MOST_SERIES); i++)
        page->series[page->series_count++] = page->overview->listed[i].series.name;
}

/* The frame with the worst score among those not near a chosen one; VX_NO_FRAME if none is left. */
static uint64_t worst_frame(const Table *table, const Column *column, const uint64_t *chosen,
                            size_t count)
{
    const double sign = column->lower_is_better ? -1 : 1;
    const uint64_t apart = (column->end_frame - column->first_frame) / 16;
    uint64_t worst = VX_NO_FRAME;
    double lowest = INFINITY;
    for (uint64_t frame = 0; (frame = vx_column_next(table, column, frame)) != VX_NO_FRAME;
         frame++) {
        double value = NAN;
        bool free = vx_column_read(column, (uint32_t)frame, &value);
        for (size_t i = 0; i < count; i++)
            free &= frame > chosen[i] + apart || frame + apart < chosen[i];
        if (free && sign * value < lowest) {
            lowest = sign * value;
            worst = frame;
        }
    }
    return worst;
}

static void choose_stills(Page *page, unsigned input)
{
    VmafxContext *context = page->overview->study.context;
    const Format format = vx_context_format(context);
    const bool shrunk = VX_MAX(format.width[0], format.height[0]) > OVERVIEW_SIDE;
    const unsigned inputs = page->overview->study.inputs;
    const size_t wanted = inputs == 1 ? MOST_WORST : inputs <= 8 ? 2 : 1;
    uint64_t chosen[MOST_WORST];
    const Table *table = vx_context_lock_table(context, input);
    const Column *column = page->series_count ? vx_table_find(table, page->series[0]) : NULL;
    for (size_t i = 0; column && i < wanted; i++) {
        chosen[i] = worst_frame(table, column, chosen, i);
        if (chosen[i] == VX_NO_FRAME)
            break;
        const uint32_t frame = (uint32_t)chosen[i];
        page->stills[page->still_count++] = (VmafxStill){input, frame, .max_side = OVERVIEW_SIDE};
        if (shrunk)
            page->stills[page->still_count++] =
                (VmafxStill){input, frame, DETAIL_SIDE, .crop = true};
    }
    vx_context_unlock_table(context);
}

static void put_json(FILE *out, const json_t *value)
{
    if (value)
        json_dump_callback(value, vx_put_json_piece, out, JSON_ENCODE_ANY | JSON_COMPACT);
    else
        fputs("null", out);
}

static void put_text(FILE *out, const char *text)
{
    json_t *string = vx_json_string(text);
    put_json(out, string);
    json_decref(string);
}

static void put_score(FILE *out, double value)
{
    if (isfinite(value))
        fprintf(out, "%.8g", value);
    else
        fputs("null", out);
}

static void put_base64(FILE *out, const uint8_t *data, size_t bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes; at += 3) {
        const size_t count = VX_MIN(3, bytes - at);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            fputc_unlocked(i > count ? '=' : digits[group >> (18 - 6 * i) & 63], out);
    }
}

static void put_series(const Overview *overview, unsigned input, const char *name)
{
    static const char *const methods[] = {"mean",  "harmonic_mean", "median", "perc5",
                                          "perc1", "min",           "max"};
    FILE *out = overview->out;
    fputc('{', out);
    for (size_t i = 0; i < VX_COUNT(methods); i++) {
        fprintf(out, "\"%s\":", methods[i]);
        put_score(out, vx_study_figure(&overview->study, input, name, methods[i]));
        fputc(',', out);
    }
    const Table *table = vx_context_lock_table(overview->study.context, input);
    const Column *column = vx_table_find(table, name);
    const uint64_t first = column ? vx_column_next(table, column, 0) : VX_NO_FRAME;
    fprintf(out, "\"first\":%u,\"step\":%u,\"values\":[", (uint32_t)first, table->subsample);
    for (uint64_t frame = first; column && frame < column->end_frame; frame += table->subsample) {
        double value;
        fputs(frame > first ? "," : "", out);
        put_score(out, vx_column_read(column, (uint32_t)frame, &value) ? value : NAN);
    }
    vx_context_unlock_table(overview->study.context);
    fputs("]}", out);
}

static void put_still(FILE *out, const VmafxStill *still)
{
    fprintf(out, "{\"input\":%u,\"frame\":%u,\"crop\":%d,\"left\":%u,\"top\":%u,\"images\":[",
            still->input, still->frame, still->crop, still->left, still->top);
    for (int side = 0; side < 2 && still->png[side]; side++) {
        fputs(side ? ",\"data:image/png;base64," : "\"data:image/png;base64,", out);
        put_base64(out, still->png[side], still->png_bytes[side]);
        fputc('"', out);
    }
    fputs("]}", out);
}

static void put_data(const Page *page)
{
    const Overview *overview = page->overview;
    FILE *out = overview->out;
    fputs("{\"metrics\":[", out);
    for (size_t i = 0; i < page->series_count; i++) {
        fputs(i ? "," : "", out);
        put_text(out, page->series[i]);
    }
    fputs("],\n\"inputs\":[", out);
    for (unsigned input = 0; input < overview->study.inputs; input++) {
        fputs(input ? ",\n{\"receipt\":" : "{\"receipt\":", out);
        put_json(out, overview->study.receipts[input]);
        fputs(",\"series\":[", out);
        for (size_t i = 0; i < page->series_count; i++) {
            fputs(i ? ",\n" : "\n", out);
            put_series(overview, input, page->series[i]);
        }
        fputs("]}", out);
    }
    fputs("],\n\"stills\":[", out);
    for (size_t i = 0; i < page->still_count; i++) {
        fputs(i ? ",\n" : "", out);
        put_still(out, &page->stills[i]);
    }
    fputs("],\n\"still_error\":", out);
    put_text(out, page->still_error.message);
    if (page->still_error.status == VMAFX_ERROR_CANCELLED)
        fputs(",\n\"incomplete\":true", out);
    fputc('}', out);
}

Page *vx_page_prepare(const Overview *overview)
{
    Page *page =
        vx_alloc(sizeof *page + overview->study.inputs * sizeof(VmafxStill[2 * MOST_WORST]));
    if (!page)
        return NULL;
    page->overview = overview;
    choose_series(page);
    for (unsigned input = 0; input < overview->study.inputs; input++)
        choose_stills(page, input);
    /* The scores are worth a page even without pictures, so it only says why they are missing. */
    if (overview->config->files)
        vmafx_read_stills(overview->study.context, overview->config->files, page->stills,
                          page->still_count, &page->still_error);
    return page;
}

void vx_page_write(const Page *page)
{
    FILE *out = page->overview->out;
    const char *mark = strstr(vx_report_page, DATA_MARK);
    fwrite(vx_report_page, 1, (size_t)(mark - vx_report_page), out);
    put_data(page);
    fputs(mark + strlen(DATA_MARK), out);
}

void vx_page_free(Page *page)
{
    for (size_t i = 0; page && i < page->still_count; i++) {
        vmafx_free(page->stills[i].png[0]);
        vmafx_free(page->stills[i].png[1]);
    }
    vx_free(page);
}
