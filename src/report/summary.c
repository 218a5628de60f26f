#include "report/summary.h"

#include <math.h>
#include <string.h>

#include "analysis/segments.h"
#include "base/text.h"
#include "report/escape.h"
#include "report/grid.h"

static const char *const facts[] = {"width", "height", "bytes", "bit_rate"};
static const char *const answers[] = {"group", "hull", "pass"};

typedef struct SummaryLine {
    const Overview *overview;
    size_t number;
    unsigned input;
    const Listed *listed;
    InputName file;
} SummaryLine;

/* Start with {.overview = ...}. False after the last one. */
static bool next_row(SummaryLine *row)
{
    const Study *study = &row->overview->study;
    const size_t position = row->number++;
    if (position >= row->overview->listed_count * study->inputs)
        return false;
    row->input = position % study->inputs;
    row->listed = &row->overview->listed[position / study->inputs];
    row->file = vx_study_name(study, row->input);
    return true;
}

static const json_t *fact(const SummaryLine *row, const char *key)
{
    return vx_study_fact(&row->overview->study, row->input, key);
}

static double figure(const SummaryLine *row, const char *method)
{
    return vx_study_figure(&row->overview->study, row->input, row->listed->series.name, method);
}

/* Where lower is better, the worst frame is the highest. */
static bool needs_max(const Overview *overview)
{
    for (size_t i = 0; i < overview->listed_count; i++) {
        const VmafxSeries *series = &overview->listed[i].series;
        if (series->lower_is_better &&
            (overview->config->full_table || series->listing == VMAFX_LISTED_ALWAYS))
            return true;
    }
    return false;
}

/* The pooling of each column; NULL after the last. */
static const char *method_at(const Overview *overview, size_t position)
{
    static const char *const usual[] = {"mean", "perc1", "perc5", "min", "max"};
    const size_t count = VX_COUNT(usual) - !needs_max(overview);
    if (position < count)
        return usual[position];
    position -= count;
    for (size_t i = 0; overview->config->full_table && i < overview->method_count; i++) {
        bool known = false;
        for (size_t k = 0; k < count; k++)
            known |= strcmp(usual[k], overview->methods[i].name) == 0;
        if (!known && !position--)
            return overview->methods[i].name;
    }
    return NULL;
}

static bool is_asked(const Overview *overview, const char *answer)
{
    const VmafxQuestions *questions = &overview->study.questions;
    return (strcmp(answer, "pass") == 0 ? questions->require : questions->group) != NULL;
}

/* ---- For people ---- */

/* The series; or, where the options chose a model or a screen, those: "vmaf_v0.6.1@1080p". */
static InputName metric_of(const SummaryLine *row)
{
    const json_t *provenance =
        json_object_get(row->overview->study.receipts[row->input], "provenance");
    const json_t *models = json_object_get(provenance, "models");
    const char *screen =
        json_string_value(json_object_get(json_object_get(provenance, "display"), "name"));
    const char *name = row->listed->series.name;
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        const char *version = json_string_value(json_object_get(model, "version"));
        const char *series = json_string_value(json_object_get(model, "name"));
        const bool chosen =
            json_object_get(model, "asked") || (screen && json_array_size(models) == 1);
        if (version && series && chosen && strcmp(series, row->listed->series.name) == 0)
            name = version;
    }
    InputName label;
    vx_format(label.text, sizeof label.text, "%s%s%s", name, screen ? "@" : "",
              screen ? screen : "");
    return label;
}

static bool names_metrics(const Overview *overview)
{
    bool needed = overview->listed_count > 1;
    for (SummaryLine row = {.overview = overview}; next_row(&row);)
        needed |= strcmp(metric_of(&row).text, row.listed->series.name) != 0;
    return needed;
}

static int figure_width(const Overview *overview)
{
    return VX_MAX(10, (int)overview->config->precision + 2);
}

static void add_figure(Grid *grid, const Overview *overview, double value)
{
    const int digits = (int)overview->config->precision;
    vx_grid_add(grid, figure_width(overview), digits ? "%.*g" : "%.*f", digits ? digits : 6, value);
}

static void add_rate(Grid *grid, double rate)
{
    if (rate > 0)
        vx_grid_add(grid, 12, "%.0f kb/s", rate / 1e3);
    else
        vx_grid_add(grid, 12, "-");
}

static void add_headings(Grid *grid, const Overview *overview, bool metrics)
{
    vx_grid_add(grid, GRID_LEFT, "file");
    if (metrics)
        vx_grid_add(grid, GRID_LEFT, "metric");
    vx_grid_add(grid, 0, "size");
    vx_grid_add(grid, 0, "bit rate");
    const char *method;
    for (size_t i = 0; (method = method_at(overview, i)); i++)
        vx_grid_add(grid, 0, "%s", i == 1 ? "1st pct" : i == 2 ? "5th pct" : method);
    for (size_t i = 0; i < VX_COUNT(answers); i++) {
        if (is_asked(overview, answers[i]))
            vx_grid_add(grid, GRID_LEFT, "%s", answers[i]);
    }
    vx_grid_end_line(grid);
}

static void add_row(Grid *grid, const SummaryLine *row, bool metrics)
{
    const Overview *overview = row->overview;
    vx_grid_add(grid, GRID_LEFT, "%s", row->file.text);
    if (metrics)
        vx_grid_add(grid, GRID_LEFT, "%s", metric_of(row).text);
    if (fact(row, "width"))
        vx_grid_add(grid, 9, "%.0fx%.0f", json_number_value(fact(row, "width")),
                    json_number_value(fact(row, "height")));
    else
        vx_grid_add(grid, 9, "-");
    add_rate(grid, json_number_value(fact(row, "bit_rate")));
    const char *method;
    for (size_t i = 0; (method = method_at(overview, i)); i++)
        add_figure(grid, overview, figure(row, method));
    for (size_t i = 0; i < VX_COUNT(answers); i++) {
        const json_t *answer = vx_answer(row->listed, row->input, answers[i]);
        const char *word = json_is_true(answer) ? "yes" : "no";
        if (is_asked(overview, answers[i]))
            vx_grid_add(grid, GRID_LEFT, "%s",
                        json_is_string(answer) ? json_string_value(answer) : word);
    }
    if (overview->incomplete)
        vx_grid_add(grid, GRID_LEFT, "(incomplete)");
    vx_grid_end_line(grid);
}

static void add_bd_rates(Grid *grid, const Overview *overview, const Listed *listed)
{
    const char *anchor = overview->study.questions.anchor;
    const char *name;
    json_t *group;
    json_object_foreach (json_object_get(listed->answers, "groups"), name, group) {
        const json_t *common = json_object_get(json_object_get(listed->answers, "common"), name);
        const char *reason = json_string_value(json_object_get(group, "reason"));
        if (common)
            vx_grid_add(grid, GRID_LEFT, "BD-rate of %s against %s: %+.2f%% (%s from %.4g to %.4g)",
                        name, anchor, json_number_value(json_object_get(group, "bd_rate")),
                        listed->series.name, json_number_value(json_array_get(common, 0)),
                        json_number_value(json_array_get(common, 1)));
        else if (reason)
            vx_grid_add(grid, GRID_LEFT, "BD-rate of %s against %s: none by %s, since %s", name,
                        anchor, listed->series.name, reason);
        vx_grid_end_line(grid);
    }
}

static void add_segments(Grid *grid, const SummaryLine *row, bool metrics)
{
    const Overview *overview = row->overview;
    const Table *table = vx_context_lock_table(overview->study.context, row->input);
    const Column *column = vx_table_find(table, row->listed->series.name);
    for (size_t i = 0; column && i < table->chronicle.segment_count; i++) {
        const VmafxSegment segment = vx_segment_at(&table->chronicle, i);
        const double centiseconds = round(100 * segment.start);
        vx_grid_add(grid, GRID_LEFT, "%s", row->file.text);
        if (metrics)
            vx_grid_add(grid, GRID_LEFT, "%s", metric_of(row).text);
        vx_grid_add(grid, 0, "%u:%.0f", segment.first_frame, (double)segment.end_frame);
        if (isnan(segment.start))
            vx_grid_add(grid, 0, "-");
        else
            vx_grid_add(grid, 0, "%.0f:%05.2f", floor(centiseconds / 6000),
                        fmod(centiseconds, 6000) / 100);
        add_rate(grid, segment.bit_rate);
        const char *const methods[] = {"mean", column->lower_is_better ? "max" : "min"};
        for (size_t k = 0; k < VX_COUNT(methods); k++) {
            if (vx_column_next(table, column, segment.first_frame) < segment.end_frame)
                add_figure(grid, overview, vx_segment_pool(table, column, &segment, methods[k]));
            else
                vx_grid_add(grid, 0, "-");
        }
        vx_grid_end_line(grid);
    }
    vx_context_unlock_table(overview->study.context);
}

static VmafxStatus write_segments(const Overview *overview, bool metrics, VmafxError *error)
{
    static const char *const headings[] = {"frames", "start", "bit rate", "mean", "worst"};
    Grid grid = {0};
    vx_grid_add(&grid, GRID_LEFT, "file");
    if (metrics)
        vx_grid_add(&grid, GRID_LEFT, "metric");
    for (size_t i = 0; i < VX_COUNT(headings); i++)
        vx_grid_add(&grid, 0, "%s", headings[i]);
    vx_grid_end_line(&grid);
    for (SummaryLine row = {.overview = overview}; next_row(&row);)
        add_segments(&grid, &row, metrics);
    fputc('\n', overview->out);
    return vx_grid_write(&grid, overview->out, error);
}

static VmafxStatus write_text(const Overview *overview, VmafxError *error)
{
    const bool metrics = names_metrics(overview);
    Grid grid = {0};
    add_headings(&grid, overview, metrics);
    for (SummaryLine row = {.overview = overview}; next_row(&row);)
        add_row(&grid, &row, metrics);
    VX_TRY(vx_grid_write(&grid, overview->out, error));
    if (vmafx_segment(overview->study.context, 0, 0, &VMAFX_INIT(VmafxSegment, .first_frame = 0)))
        VX_TRY(write_segments(overview, metrics, error));
    grid = (Grid){0};
    for (size_t i = 0; i < overview->listed_count; i++)
        add_bd_rates(&grid, overview, &overview->listed[i]);
    fputs(grid.count ? "\n" : "", overview->out);
    return vx_grid_write(&grid, overview->out, error);
}

/* ---- For programs ---- */

typedef struct Field {
    const char *key;
    enum { FIELD_TEXT, FIELD_WORD, FIELD_COUNT, FIELD_SCORE } kind;
    const char *text;
    double number;
} Field;

typedef void PutField(const Overview *overview, Field field);

static void put_fields(const SummaryLine *row, PutField *put, const char *between)
{
    const Overview *overview = row->overview;
    const char *method;
    put(overview, (Field){"file", FIELD_TEXT, .text = row->file.text});
    fputs(between, overview->out);
    put(overview, (Field){"metric", FIELD_TEXT, .text = row->listed->series.name});
    for (size_t i = 0; i < VX_COUNT(facts); i++) {
        const json_t *count = fact(row, facts[i]);
        fputs(between, overview->out);
        put(overview,
            (Field){facts[i], FIELD_COUNT, .number = count ? json_number_value(count) : NAN});
    }
    for (size_t i = 0; (method = method_at(overview, i)); i++) {
        fputs(between, overview->out);
        put(overview, (Field){method, FIELD_SCORE, .number = figure(row, method)});
    }
    for (size_t i = 0; i < VX_COUNT(answers); i++) {
        const json_t *answer = vx_answer(row->listed, row->input, answers[i]);
        if (!is_asked(overview, answers[i]))
            continue;
        fputs(between, overview->out);
        put(overview,
            json_is_string(answer)
                ? (Field){answers[i], FIELD_TEXT, .text = json_string_value(answer)}
                : (Field){answers[i], FIELD_WORD, .text = json_is_true(answer) ? "true" : "false"});
    }
}

static void put_csv_key(const Overview *overview, Field field)
{
    fputs(field.key, overview->out);
}

static void put_csv_value(const Overview *overview, Field field)
{
    const Sheet sheet = {.out = overview->out, .precision = overview->config->precision};
    if (field.text)
        vx_put_csv_field(overview->out, field.text);
    else if (field.kind == FIELD_SCORE)
        vx_sheet_put_number(&sheet, field.number);
    else if (!isnan(field.number))
        fprintf(overview->out, "%.0f", field.number);
}

static void put_json_member(const Overview *overview, Field field)
{
    fprintf(overview->out, "\"%s\": ", field.key);
    if (field.kind == FIELD_TEXT)
        vx_put_json_string(overview->out, field.text);
    else if (isfinite(field.number))
        put_csv_value(overview, field);
    else
        fputs("null", overview->out);
}

static void write_csv(const Overview *overview)
{
    const Listed none = {.series.name = ""};
    put_fields(&(SummaryLine){.overview = overview, .listed = &none}, put_csv_key, ",");
    fputs(overview->incomplete ? ",incomplete\n" : "\n", overview->out);
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        put_fields(&row, put_csv_value, ",");
        fputs(overview->incomplete ? ",1\n" : "\n", overview->out);
    }
}

static void write_json(const Overview *overview)
{
    FILE *out = overview->out;
    fputc('[', out);
    for (SummaryLine row = {.overview = overview}; next_row(&row);) {
        fputs(row.number > 1 ? ",\n  {" : "\n  {", out);
        put_fields(&row, put_json_member, ", ");
        fputs(overview->incomplete ? ", \"incomplete\": true}" : "}", out);
    }
    fputs("\n]\n", out);
}

static VmafxStatus write_ladder(const Overview *overview, VmafxError *error)
{
    json_t *groups =
        overview->listed_count ? json_object_get(overview->listed->answers, "groups") : NULL;
    json_t *ladder = json_pack("{so so*}", "groups", groups ? json_incref(groups) : json_object(),
                               "incomplete", overview->incomplete ? json_true() : NULL);
    if (!ladder)
        return vx_out_of_memory(error);
    json_dump_callback(ladder, vx_put_json_piece, overview->out, JSON_INDENT(2));
    fputc('\n', overview->out);
    json_decref(ladder);
    return VMAFX_OK;
}

VmafxStatus vx_write_summary(const Overview *overview, VmafxError *error)
{
    if (overview->config->format == VMAFX_LOG_TABLE)
        return write_text(overview, error);
    if (overview->config->format == VMAFX_LOG_LADDER)
        return write_ladder(overview, error);
    (overview->config->format == VMAFX_LOG_TABLE_CSV ? write_csv : write_json)(overview);
    return VMAFX_OK;
}
