#include "report/html.h"

#include <math.h>
#include <string.h>

#include "report/escape.h"
#include "report/gallery.h"

extern const char vx_report_page[];
#define DATA_MARK "/*DATA*/"

enum {
    MOST_SERIES = 24,
    MOST_KNOTS = 256,

    /* A page stays small enough to mail. Long videos get short numbers, and then fewer. */
    PAGE_BYTES = 4800000,
    BYTES_FOR_INPUT = 8000,
    MOST_EXACT_POINTS = 20000,
    MOST_POINTS = 360000,
    BYTES_FOR_POINT = 7,
};

struct Page {
    const Overview *overview;
    size_t series_count;
    uint64_t points; /* that it would have with every frame */
    uint32_t stride; /* scores for each point */
    Gallery gallery;
};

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

static void put_score(FILE *out, int digits, double value)
{
    if (isfinite(value))
        fprintf(out, "%.*g", digits, value);
    else
        fputs("null", out);
}

static void put_base64(FILE *out, const uint8_t *data, size_t bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[4096];
    for (size_t at = 0, used = 0; at < bytes; at += 3) {
        const size_t count = VX_MIN(3, bytes - at);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            text[used++] = (char)(i > count ? '=' : digits[group >> (18 - 6 * i) & 63]);
        if (used == sizeof text || at + count == bytes) {
            fwrite(text, 1, used, out);
            used = 0;
        }
    }
}

/* The worst of some frames, so that no dip is lost; NaN if none has a value. */
static double worst_of(const Table *table, const Column *column, uint64_t first, uint64_t end)
{
    double worst = NAN;
    for (uint64_t frame = first; frame < VX_MIN(end, column->end_frame);
         frame += table->subsample) {
        double value;
        if (vx_column_read(column, (uint32_t)frame, &value))
            worst = column->lower_is_better ? fmax(worst, value) : fmin(worst, value);
    }
    return worst;
}

static void put_series(const Page *page, unsigned input, const char *name)
{
    static const char *const methods[] = {"mean", "harmonic_mean", "median", "perc5", "perc1",
                                          "min",  "perc95",        "perc99", "max"};
    const Study *study = &page->overview->study;
    FILE *out = page->overview->out;
    fputc('{', out);
    for (size_t i = 0; i < VX_COUNT(methods); i++) {
        fprintf(out, "\"%s\":", methods[i]);
        put_score(out, 8, vx_study_figure(study, input, name, methods[i]));
        fputc(',', out);
    }
    const Table *table = vx_context_lock_table(study->context, input);
    const Column *column = vx_table_find(table, name);
    const uint64_t first = column ? vx_column_next(table, column, 0) : VX_NO_FRAME;
    const uint64_t step = (uint64_t)table->subsample * page->stride;
    fprintf(out, "\"first\":%u,\"step\":%.0f,\"values\":[", (uint32_t)first, (double)step);
    for (uint64_t frame = first; column && frame < column->end_frame; frame += step) {
        fputs(frame > first ? "," : "", out);
        put_score(out, page->points > MOST_EXACT_POINTS ? 4 : 8,
                  worst_of(table, column, frame, frame + step));
    }
    vx_context_unlock_table(study->context);
    fputs("]}", out);
}

static bool has_even_clock(const Chronicle *chronicle)
{
    const uint64_t count = chronicle->end_frame - chronicle->first_frame;
    const Moment *moments = vx_moment(chronicle, chronicle->first_frame);
    const double tick = (moments[count].start - moments->start) / (double)count;
    for (uint64_t i = 0; i < count; i++) {
        if (fabs(moments[i].start - moments->start - (double)i * tick) > tick / 8)
            return false;
    }
    return true;
}

/* Pairs of a frame and its time, between which the page draws straight lines. */
static void put_clock(FILE *out, const Chronicle *chronicle)
{
    const uint64_t count = chronicle->end_frame - chronicle->first_frame;
    const uint64_t pieces = has_even_clock(chronicle) ? 1 : VX_MIN(count, MOST_KNOTS);
    fputs(",\"clock\":[", out);
    for (uint64_t i = 0; i <= pieces; i++) {
        const uint64_t frame = chronicle->first_frame + count * i / pieces;
        fprintf(out, "%s[%.0f,%.10g]", i ? "," : "", (double)frame,
                vx_moment(chronicle, frame)->start);
    }
    fputc(']', out);
}

/* Of several frames, their mean size and no type. */
static void put_coding(FILE *out, const Chronicle *chronicle, uint64_t step)
{
    fprintf(out, ",\"coding\":{\"first\":%u,\"step\":%.0f,\"values\":[", chronicle->first_frame,
            (double)step);
    for (uint64_t first = chronicle->first_frame; first < chronicle->end_frame; first += step) {
        const uint64_t end = VX_MIN(first + step, chronicle->end_frame);
        double bytes = 0;
        for (uint64_t frame = first; frame < end; frame++)
            bytes += vx_moment(chronicle, frame)->bytes;
        fprintf(out, "%s%.0f", first > chronicle->first_frame ? "," : "",
                bytes / (double)(end - first));
    }
    fputs("],\"types\":\"", out);
    for (uint64_t frame = chronicle->first_frame; step == 1 && frame < chronicle->end_frame;
         frame++)
        fputc(vx_moment(chronicle, frame)->type ? vx_moment(chronicle, frame)->type : '-', out);
    fputs("\"}", out);
}

/* Returns how many there are. Without a file, it only counts them. */
static size_t put_cuts(FILE *out, const Chronicle *chronicle)
{
    size_t count = 0;
    for (uint64_t frame = chronicle->first_frame + 1ULL; frame < chronicle->end_frame; frame++) {
        if (vx_moment(chronicle, frame)->cut && out)
            fprintf(out, "%s%u", count ? "," : "", (uint32_t)frame);
        count += vx_moment(chronicle, frame)->cut;
    }
    return count;
}

static bool is_coded(const Table *table)
{
    const Chronicle *chronicle = &table->chronicle;
    return chronicle->end_frame && vx_moment(chronicle, chronicle->first_frame)->type;
}

static uint64_t coding_points(const Table *table)
{
    return is_coded(table) ? table->chronicle.end_frame - table->chronicle.first_frame : 0;
}

/* The cuts are the reference's, so those of the input that has seen the most serve for all. */
static unsigned input_with_most_cuts(const Study *study)
{
    unsigned found = 0;
    size_t most = 0;
    for (unsigned input = 0; input < study->inputs; input++) {
        const size_t count =
            put_cuts(NULL, &vx_context_lock_table(study->context, input)->chronicle);
        vx_context_unlock_table(study->context);
        found = count > most ? input : found;
        most = VX_MAX(most, count);
    }
    return found;
}

static void put_input(const Page *page, unsigned input, bool with_cuts)
{
    const Overview *overview = page->overview;
    FILE *out = overview->out;
    fputs("{\"receipt\":", out);
    put_json(out, overview->study.receipts[input]);
    fputs(",\"series\":[", out);
    for (size_t i = 0; i < page->series_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_series(page, input, overview->listed[i].series.name);
    }
    fputs("],\n\"cuts\":[", out);
    const Table *table = vx_context_lock_table(overview->study.context, input);
    const Chronicle *chronicle = &table->chronicle;
    put_cuts(with_cuts ? out : NULL, chronicle);
    fputc(']', out);
    if (chronicle->end_frame && isfinite(vx_moment(chronicle, chronicle->first_frame)->start))
        put_clock(out, chronicle);
    if (is_coded(table))
        put_coding(out, chronicle, page->stride);
    vx_context_unlock_table(overview->study.context);
    fputc('}', out);
}

/* An image that an earlier still has too is given as that still's number. */
static void put_still(FILE *out, const Gallery *gallery, size_t position)
{
    const VmafxStill *still = &gallery->stills[position];
    const LossMap *map = &gallery->maps[position];
    const size_t original = vx_gallery_original(gallery, position);
    fprintf(
        out,
        "{\"input\":%u,\"frame\":%u,\"crop\":%d,\"left\":%u,\"top\":%u,\"metric\":%u,\"score\":",
        still->input, still->frame, still->crop, still->left, still->top,
        (unsigned)gallery->exhibits[position / 2].listed);
    put_score(out, 8, gallery->exhibits[position / 2].score);
    fputs(",\"images\":[", out);
    if (original < position)
        fprintf(out, "%u", (unsigned)original);
    for (int side = original < position; side < 2 && still->png[side]; side++) {
        fputs(side ? ",\"data:image/png;base64," : "\"data:image/png;base64,", out);
        put_base64(out, still->png[side], still->png_bytes[side]);
        fputc('"', out);
    }
    fputc(']', out);
    if (still->png[0] && map->columns) {
        fprintf(out, ",\"map\":{\"width\":%d,\"height\":%d,\"columns\":%d,\"cells\":\"", map->width,
                map->height, map->columns);
        put_base64(out, map->cells, (size_t)map->columns * (size_t)map->rows);
        fputs("\"}", out);
    }
    fputc('}', out);
}

static void put_data(const Page *page)
{
    const Overview *overview = page->overview;
    FILE *out = overview->out;
    fputs("{\"metrics\":[", out);
    for (size_t i = 0; i < page->series_count; i++) {
        fputs(i ? "," : "", out);
        put_text(out, overview->listed[i].series.name);
    }
    fputs("],\n\"decisions\":[", out);
    for (size_t i = 0; i < page->series_count; i++) {
        fprintf(out, "%s{\"lower_is_better\":%d,\"answers\":", i ? ",\n" : "",
                overview->listed[i].series.lower_is_better);
        put_json(out, overview->listed[i].answers);
        fputc('}', out);
    }
    fprintf(out, "],\n\"stride\":%u,\"anchor\":", page->stride);
    put_text(out, overview->study.questions.anchor ? overview->study.questions.anchor : "");
    fputs(",\n\"inputs\":[", out);
    const unsigned with_cuts = input_with_most_cuts(&overview->study);
    for (unsigned input = 0; input < overview->study.inputs; input++) {
        fputs(input ? ",\n" : "", out);
        put_input(page, input, input == with_cuts);
    }
    fputs("],\n\"stills\":[", out);
    for (size_t i = 0; i < 2 * page->gallery.count; i++) {
        fputs(i ? ",\n" : "", out);
        put_still(out, &page->gallery, i);
    }
    fputs("],\n\"still_error\":", out);
    put_text(out, page->gallery.error.message);
    if (page->gallery.error.status == VMAFX_ERROR_CANCELLED)
        fputs(",\n\"incomplete\":true", out);
    fputc('}', out);
}

Page *vx_page_prepare(const Overview *overview)
{
    const Study *study = &overview->study;
    Page *page = vx_alloc(sizeof *page);
    if (!page)
        return NULL;
    page->overview = overview;
    page->series_count = VX_MIN(overview->listed_count, MOST_SERIES);
    for (unsigned input = 0; input < study->inputs; input++) {
        const Table *table = vx_context_lock_table(study->context, input);
        page->points += page->series_count * table->frames_scored + coding_points(table);
        vx_context_unlock_table(study->context);
    }
    page->stride = (uint32_t)VX_MAX(VX_CEIL_DIV(page->points, MOST_POINTS), 1);
    const uint64_t text =
        page->points / page->stride * BYTES_FOR_POINT + (uint64_t)study->inputs * BYTES_FOR_INPUT;
    const size_t for_pictures = (PAGE_BYTES - (size_t)VX_MIN(text, PAGE_BYTES * 2 / 3)) / 4 * 3;
    if (vx_gallery_fill(&page->gallery, overview, page->series_count, for_pictures))
        return page;
    vx_page_free(page);
    return NULL;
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
    if (page)
        vx_gallery_free(&page->gallery);
    vx_free(page);
}
