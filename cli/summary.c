/* A run in short: the means, the table of several inputs, and that table as a file. */
#include <math.h>
#include <string.h>

#include "cli.h"

static const struct {
    const char *method;
    const char *heading;
} figures[] = {{"mean", "mean"}, {"perc1", "1st pct"}, {"perc5", "5th pct"}, {"min", "min"}};

static const char *const fact_keys[] = {"width", "height", "bytes", "bit_rate"};

static json_t *fact(const Result *result, const char *key)
{
    const json_t *provenance = json_object_get(result->receipt, "provenance");
    return json_object_get(json_object_get(provenance, "distorted"), key);
}

static void print_number(const Run *run, FILE *file, const char *before, double value)
{
    const int digits = (int)run->arguments->log.precision;
    if (digits)
        fprintf(file, "%s%.*g", before, digits, value);
    else
        fprintf(file, "%s%f", before, value);
}

static void print_interval(const Run *run, FILE *file, const ModelRequest *model)
{
    static const char *const parts[][2] = {{": ", "bagging"},
                                           {", ci.p95: [", "ci_p95_lo"},
                                           {", ", "ci_p95_hi"},
                                           {"], stddev: ", "stddev"}};
    fputs(model_label(model), file);
    for (size_t i = 0; i < COUNT(parts); i++) {
        char series[MAX_VALUE];
        snprintf(series, sizeof series, "%s_%s", model->config.name, parts[i][1]);
        print_number(run, file, parts[i][0], pooled(run->results, series, "mean"));
    }
    fputc('\n', file);
}

static void print_mean(const Run *run, FILE *file, const char *label, const char *series)
{
    fputs(label, file);
    print_number(run, file, ": ", pooled(run->results, series, "mean"));
    fputc('\n', file);
}

static void print_means(const Run *run, FILE *file)
{
    const Requests *requests = &run->arguments->requests;
    if (run->arguments->no_prediction) {
        const char *series;
        for (unsigned i = 0; (series = headline_series(run->results, i)); i++)
            print_mean(run, file, series, series);
        return;
    }
    for (size_t i = 0; i < requests->model_count; i++)
        print_mean(run, file, model_label(&requests->models[i]), requests->models[i].config.name);
    for (size_t i = 0; i < requests->model_count; i++) {
        if (vmafx_model_member_count(run->models[i]))
            print_interval(run, file, &requests->models[i]);
    }
}

/* Pads by characters, and keeps a name from steering the terminal. */
static int print_cell(FILE *file, const char *text, int width)
{
    int length = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        length += (*at & 0xC0) != 0x80;
        if (file)
            fputc(*at < ' ' || *at == 127 ? '?' : *at, file);
    }
    if (file)
        fprintf(file, "%*s", width + 2 - length, "");
    return length > width ? length : width;
}

static void print_row(FILE *file, const Result *result, const char *series)
{
    char size[32];
    char rate[32] = "-";
    snprintf(size, sizeof size, "%.0fx%.0f", json_number_value(fact(result, "width")),
             json_number_value(fact(result, "height")));
    if (fact(result, "bit_rate"))
        snprintf(rate, sizeof rate, "%.0f kb/s", json_number_value(fact(result, "bit_rate")) / 1e3);
    fprintf(file, "%9s  %12s", size, rate);
    for (size_t i = 0; i < COUNT(figures); i++)
        fprintf(file, "  %10f", pooled(result, series, figures[i].method));
    fputc('\n', file);
}

static void print_table(const Run *run, FILE *file)
{
    const Result *end = run->results + run->result_count;
    const bool several = headline_series(run->results, 1);
    const char *series;
    int file_width = 4;
    int series_width = 6;
    for (const Result *result = run->results; result < end; result++)
        file_width = print_cell(NULL, result->path, file_width);
    for (unsigned i = 0; (series = headline_series(run->results, i)); i++)
        series_width = print_cell(NULL, series, series_width);

    print_cell(file, "file", file_width);
    if (several)
        print_cell(file, "metric", series_width);
    fprintf(file, "%9s  %12s", "size", "bit rate");
    for (size_t i = 0; i < COUNT(figures); i++)
        fprintf(file, "  %10s", figures[i].heading);
    fputc('\n', file);
    for (unsigned i = 0; (series = headline_series(run->results, i)); i++) {
        for (const Result *result = run->results; result < end; result++) {
            print_cell(file, result->path, file_width);
            if (several)
                print_cell(file, series, series_width);
            print_row(file, result, series);
        }
    }
}

void print_scores(const Run *run, FILE *file)
{
    if (run->result_count > 1)
        print_table(run, file);
    else
        print_means(run, file);
}

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
static void write_csv_text(FILE *file, const char *text)
{
    const bool quoted = text[strcspn(text, "\",;\t\r\n")];
    fprintf(file, "%s%s", quoted ? "\"" : "", *text && strchr("=+-@\t\r", *text) ? "'" : "");
    for (; *text; text++)
        fprintf(file, "%c%s", *text, *text == '"' ? "\"" : "");
    fputs(quoted ? "\"" : "", file);
}

static void write_csv_row(const Run *run, FILE *file, const Result *result, const char *series)
{
    write_csv_text(file, result->path);
    fputc(',', file);
    write_csv_text(file, series);
    for (size_t i = 0; i < COUNT(fact_keys); i++) {
        fputc(',', file);
        if (fact(result, fact_keys[i]))
            fprintf(file, "%.0f", json_number_value(fact(result, fact_keys[i])));
    }
    for (size_t i = 0; i < COUNT(figures); i++)
        print_number(run, file, ",", pooled(result, series, figures[i].method));
    fputc('\n', file);
}

static void write_csv(const Run *run, FILE *file)
{
    fputs("file,metric", file);
    for (size_t i = 0; i < COUNT(fact_keys); i++)
        fprintf(file, ",%s", fact_keys[i]);
    for (size_t i = 0; i < COUNT(figures); i++)
        fprintf(file, ",%s", figures[i].method);
    fputc('\n', file);
    const char *series;
    for (unsigned i = 0; (series = headline_series(run->results, i)); i++) {
        for (size_t k = 0; k < run->result_count; k++)
            write_csv_row(run, file, &run->results[k], series);
    }
}

json_t *json_score(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *text)
{
    json_t *valid = json_string(text);
    if (valid)
        return valid;
    char plain[MAX_VALUE];
    snprintf(plain, sizeof plain, "%s", text);
    for (char *at = plain; *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    return json_string(plain);
}

json_t *summary_row(const Result *result, const char *series)
{
    json_t *row = json_pack("{sO? so}", "file", fact(result, "path"), "metric", json_text(series));
    for (size_t i = 0; i < COUNT(fact_keys); i++) {
        json_t *value = fact(result, fact_keys[i]);
        json_object_set(row, fact_keys[i], value ? value : json_null());
    }
    for (size_t i = 0; i < COUNT(figures); i++)
        json_object_set_new(row, figures[i].method,
                            json_score(pooled(result, series, figures[i].method)));
    return row;
}

VmafxStatus write_summary(const Run *run, FILE *file, VmafxError *error)
{
    if (!has_extension(run->arguments->summary, "json")) {
        write_csv(run, file);
        return VMAFX_OK;
    }
    json_t *rows = json_array();
    bool failed = false;
    const char *series;
    for (unsigned i = 0; (series = headline_series(run->results, i)); i++) {
        for (size_t k = 0; k < run->result_count; k++)
            failed |= json_array_append_new(rows, summary_row(&run->results[k], series)) != 0;
    }
    json_dumpf(rows, file, JSON_INDENT(2) | JSON_REAL_PRECISION(run->arguments->log.precision));
    fputc('\n', file);
    json_decref(rows);
    return failed ? out_of_memory(error) : VMAFX_OK;
}
