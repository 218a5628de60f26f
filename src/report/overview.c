/* The table of several inputs: as text, CSV and JSON. */
#include "report/overview.h"

#include <math.h>

#include "base/text.h"
#include "report/escape.h"
#include "report/sheet.h"

static const struct {
    const char *method;
    const char *heading;
} figures[] = {{"mean", "mean"}, {"perc1", "1st pct"}, {"perc5", "5th pct"}, {"min", "min"}};

static const char *const facts[] = {"width", "height", "bytes", "bit_rate"};

typedef struct Row {
    const Overview *overview;
    size_t number;
    unsigned input;
    const char *series;
    char file[4096];
} Row;

static const char *series_of_kind(const Overview *overview, VmafxSeriesKind kind, unsigned position)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(overview->context, 0, i, &series); i++) {
        if (series.kind == kind && !position--)
            return series.name;
    }
    return NULL;
}

const char *vx_headline(const Overview *overview, unsigned position)
{
    const bool models = series_of_kind(overview, VMAFX_SERIES_MODEL, 0);
    return series_of_kind(overview, models ? VMAFX_SERIES_MODEL : VMAFX_SERIES_FEATURE, position);
}

double vx_overview_pool(const Overview *overview, unsigned input, const char *series,
                        const char *method)
{
    double value;
    const VmafxStatus status =
        vmafx_pool(overview->context, input, series, method, VMAFX_ALL_FRAMES, &value, NULL);
    return status == VMAFX_OK ? value : NAN;
}

static const json_t *fact(const Row *row, const char *key)
{
    const json_t *provenance = json_object_get(row->overview->receipts[row->input], "provenance");
    return json_object_get(json_object_get(provenance, "distorted"), key);
}

static double figure(const Row *row, size_t i)
{
    return vx_overview_pool(row->overview, row->input, row->series, figures[i].method);
}

/* Start with {.overview = ...}. False after the last one. */
static bool next_row(Row *row)
{
    const size_t position = row->number++;
    const unsigned inputs = VX_MAX(row->overview->inputs, 1);
    row->input = position % inputs;
    row->series = vx_headline(row->overview, position / inputs);
    const char *path = json_string_value(fact(row, "path"));
    if (path)
        vx_format(row->file, sizeof row->file, "%s", path);
    else
        vx_format(row->file, sizeof row->file, "input %u", row->input);
    return row->series;
}

static int characters(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

/* A name must not steer the terminal. */
static void put_cell(FILE *out, const char *text, int width)
{
    for (const char *at = text; *at; at++)
        fputc((unsigned char)*at < ' ' || *at == 127 ? '?' : *at, out);
    fprintf(out, "%*s", width + 2 - characters(text), "");
}

static void put_text_figures(const Row *row, int width)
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
    fputc('\n', out);
}

static void write_text(const Overview *overview)
{
    FILE *out = overview->out;
    const bool several = vx_headline(overview, 1);
    const int figure_width = VX_MAX(10, (int)overview->config->precision + 2);
    int file_width = 4;
    int series_width = 6;
    for (Row row = {.overview = overview}; next_row(&row);) {
        file_width = VX_MAX(file_width, characters(row.file));
        series_width = VX_MAX(series_width, characters(row.series));
    }
    put_cell(out, "file", file_width);
    if (several)
        put_cell(out, "metric", series_width);
    fprintf(out, "%9s  %12s", "size", "bit rate");
    for (size_t i = 0; i < VX_COUNT(figures); i++)
        fprintf(out, "  %*s", figure_width, figures[i].heading);
    fputc('\n', out);
    for (Row row = {.overview = overview}; next_row(&row);) {
        put_cell(out, row.file, file_width);
        if (several)
            put_cell(out, row.series, series_width);
        put_text_figures(&row, figure_width);
    }
}

static void put_fact(const Row *row, const char *key, const char *unknown)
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
    fputc('\n', out);
    for (Row row = {.overview = overview}; next_row(&row);) {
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
        fputc('\n', out);
    }
}

static void write_json(const Overview *overview)
{
    FILE *out = overview->out;
    fputc('[', out);
    for (Row row = {.overview = overview}; next_row(&row);) {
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
        fputc('}', out);
    }
    fputs("\n]\n", out);
}

static VmafxStatus write_as_asked(Overview *overview, VmafxError *error)
{
    for (unsigned i = 0; i < overview->inputs; i++) {
        overview->receipts[i] = vx_context_receipt(overview->context, i);
        if (!overview->receipts[i])
            return vx_out_of_memory(error);
    }
    const VmafxLogFormat format = overview->config->format;
    if (format == VMAFX_LOG_HTML)
        return vx_write_html(overview, error);
    if (format == VMAFX_LOG_TABLE)
        write_text(overview);
    else if (format == VMAFX_LOG_TABLE_CSV)
        write_csv(overview);
    else
        write_json(overview);
    return VMAFX_OK;
}

VmafxStatus vx_write_overview(FILE *out, VmafxContext *context, const VmafxLogConfig *config,
                              VmafxError *error)
{
    Overview overview = {out, context, config, .inputs = vx_context_config(context)->inputs};
    const VmafxStatus status = write_as_asked(&overview, error);
    for (unsigned i = 0; i < overview.inputs; i++)
        json_decref(overview.receipts[i]);
    return status;
}
