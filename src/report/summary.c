#include "report/summary.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "os/printable.h"
#include "report/escape.h"
#include "report/sheet.h"

static const struct {
    const char *method;
    const char *heading;
} figures[] = {{"mean", "mean"}, {"perc1", "1st pct"}, {"perc5", "5th pct"}, {"min", "min"}};

static const char *const facts[] = {"width", "height", "bytes", "bit_rate"};

typedef struct SummaryLine {
    const Overview *overview;
    size_t number;
    unsigned input;
    const char *series;
    char file[4096];
} SummaryLine;

static const json_t *fact(const SummaryLine *row, const char *key)
{
    const json_t *provenance = json_object_get(row->overview->receipts[row->input], "provenance");
    return json_object_get(json_object_get(provenance, "distorted"), key);
}

static double figure(const SummaryLine *row, size_t i)
{
    return vx_overview_pool(row->overview, row->input, row->series, figures[i].method);
}

/* Start with {.overview = ...}. False after the last one. */
static bool next_row(SummaryLine *row)
{
    const size_t position = row->number++;
    const unsigned inputs = VX_MAX(row->overview->inputs, 1);
    row->input = position % inputs;
    row->series = vx_headline(row->overview, position / inputs);
    const char *path = json_string_value(fact(row, fact(row, "label") ? "label" : "path"));
    if (path)
        vx_format(row->file, sizeof row->file, "%s", path);
    else
        vx_format(row->file, sizeof row->file, "input %u", row->input);
    return row->series;
}

typedef struct Cell {
    char text[4096];
    int width;
} Cell;

static Cell cell_of(const char *text)
{
    Cell cell = {.width = 0};
    vx_format(cell.text, sizeof cell.text, "%s", text);
    vx_make_printable(cell.text);
    for (const char *at = cell.text; *at; at++)
        cell.width += (*at & 0xC0) != 0x80;
    return cell;
}

/* The series; or, where the options chose a model or a screen, those: "vmaf_v0.6.1@1080p". */
static Cell metric_of(const SummaryLine *row)
{
    const json_t *provenance = json_object_get(row->overview->receipts[row->input], "provenance");
    const json_t *models = json_object_get(provenance, "models");
    const char *screen =
        json_string_value(json_object_get(json_object_get(provenance, "display"), "name"));
    const char *name = row->series;
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        const json_t *version = json_object_get(model, "version");
        const bool chosen =
            json_object_get(model, "asked") || (screen && json_array_size(models) == 1);
        if (version && chosen &&
            strcmp(json_string_value(json_object_get(model, "name")), row->series) == 0)
            name = json_string_value(version);
    }
    char text[sizeof(Cell)];
    vx_format(text, sizeof text, "%s%s%s", name, screen ? "@" : "", screen ? screen : "");
    return cell_of(text);
}

static void put_cell(FILE *out, const char *text, int width)
{
    const Cell cell = cell_of(text);
    fprintf(out, "%s%*s", cell.text, width + 2 - cell.width, "");
}

static void put_text_figures(const SummaryLine *row, int width)
{
    FILE *out = row->overview->out;
    char size[32] = "-";
    char rate[32] = "-";
    if (fact(row, "width"))
        vx_format(size, sizeof size, "%.0fx%.0f", json_number_value(fact(row, "width")),
                  json_number_value(fact(row, "height")));
    if (fact(row, "bit_rate"))
        vx_format(rate, sizeof rate, "%.0f kb/s", json_number_value(fact(row, "bit_rate")) / 1e3);
    fprintf(out, "%9s  %12s", size, rate);
    const int digits = (int)row->overview->config->precision;
    for (size_t i = 0; i < VX_COUNT(figures); i++)
        fprintf(out, digits ? "  %*.*g" : "  %*.*f", width, digits ? digits : 6, figure(row, i));
    fputs(row->overview->incomplete ? "  (incomplete)\n" : "\n", out);
}

static void write_text(const Overview *overview)
{
    FILE *out = overview->out;
    bool names_metrics = vx_headline(overview, 1);
    const int figure_width = VX_MAX(10, (int)overview->config->precision + 2);
    int file_width = 4;
    int series_width = 6;
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        file_width = VX_MAX(file_width, cell_of(row.file).width);
        series_width = VX_MAX(series_width, metric_of(&row).width);
        names_metrics |= strcmp(metric_of(&row).text, cell_of(row.series).text) != 0;
    }
    put_cell(out, "file", file_width);
    if (names_metrics)
        put_cell(out, "metric", series_width);
    fprintf(out, "%9s  %12s", "size", "bit rate");
    for (size_t i = 0; i < VX_COUNT(figures); i++)
        fprintf(out, "  %*s", figure_width, figures[i].heading);
    fputc('\n', out);
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        put_cell(out, row.file, file_width);
        if (names_metrics)
            put_cell(out, metric_of(&row).text, series_width);
        put_text_figures(&row, figure_width);
    }
}

static void put_fact(const SummaryLine *row, const char *key, const char *unknown)
{
    if (fact(row, key))
        fprintf(row->overview->out, "%.0f", json_number_value(fact(row, key)));
    else
        fputs(unknown, row->overview->out);
}

static void put_number(const Overview *overview, double value)
{
    const Sheet sheet = {.out = overview->out, .precision = overview->config->precision};
    vx_sheet_put_number(&sheet, value);
}

static void write_csv(const Overview *overview)
{
    FILE *out = overview->out;
    fputs("file,metric", out);
    for (size_t i = 0; i < VX_COUNT(facts); i++)
        fprintf(out, ",%s", facts[i]);
    for (size_t i = 0; i < VX_COUNT(figures); i++)
        fprintf(out, ",%s", figures[i].method);
    fputs(overview->incomplete ? ",incomplete\n" : "\n", out);
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        vx_put_csv_field(out, row.file);
        fputc(',', out);
        vx_put_csv_field(out, row.series);
        for (size_t i = 0; i < VX_COUNT(facts); i++) {
            fputc(',', out);
            put_fact(&row, facts[i], "");
        }
        for (size_t i = 0; i < VX_COUNT(figures); i++) {
            fputc(',', out);
            put_number(overview, figure(&row, i));
        }
        fputs(overview->incomplete ? ",1\n" : "\n", out);
    }
}

static void write_json(const Overview *overview)
{
    FILE *out = overview->out;
    fputc('[', out);
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        fprintf(out, "%s\n  {\"file\": ", row.number > 1 ? "," : "");
        vx_put_json_string(out, row.file);
        fputs(", \"metric\": ", out);
        vx_put_json_string(out, row.series);
        for (size_t i = 0; i < VX_COUNT(facts); i++) {
            fprintf(out, ", \"%s\": ", facts[i]);
            put_fact(&row, facts[i], "null");
        }
        for (size_t i = 0; i < VX_COUNT(figures); i++) {
            const double value = figure(&row, i);
            fprintf(out, ", \"%s\": %s", figures[i].method, isfinite(value) ? "" : "null");
            if (isfinite(value))
                put_number(overview, value);
        }
        fputs(overview->incomplete ? ", \"incomplete\": true}" : "}", out);
    }
    fputs("\n]\n", out);
}

void vx_write_summary(const Overview *overview)
{
    if (overview->config->format == VMAFX_LOG_TABLE)
        write_text(overview);
    else if (overview->config->format == VMAFX_LOG_TABLE_CSV)
        write_csv(overview);
    else
        write_json(overview);
}
