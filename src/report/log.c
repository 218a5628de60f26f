/* The public calls for logs. */
#include <string.h>

#include "base/text.h"
#include "report/html.h"
#include "report/output_file.h"
#include "report/sheet.h"
#include "report/summary.h"

struct VmafxLog {
    VmafxContext *context;
    VmafxLogConfig config;
    OutputFile file;
    Listener listener;
    Method *methods;
    size_t method_count;
    size_t method_capacity;
    bool written;
    Arena arena;
};

static VmafxStatus add_methods(VmafxLog *log, const char *list, VmafxError *error)
{
    char *text = vx_arena_string(&log->arena, list);
    char *rest = NULL;
    if (!text)
        return vx_out_of_memory(error);
    for (const char *name; (name = strtok_r(text, ", ", &rest)); text = NULL) {
        size_t known = 0;
        while (known < log->method_count && strcmp(log->methods[known].name, name) != 0)
            known++;
        if (known < log->method_count)
            continue;
        if (!vx_reserve(&log->methods, &log->method_capacity, log->method_count, sizeof(Method)))
            return vx_out_of_memory(error);
        log->methods[known].name = name;
        VX_TRY(vx_pooling_parse(name, &log->methods[known].pooling, error));
        log->method_count++;
    }
    return VMAFX_OK;
}

static Sheet sheet_of(const VmafxLog *log, const Table *table)
{
    return (Sheet){.out = log->file.stream,
                   .table = table,
                   .precision = log->config.precision,
                   .methods = log->methods,
                   .method_count = log->method_count};
}

/* The file is opened for the first line, so that a run refused before that leaves it alone. */
static VmafxStatus begin(VmafxLog *log, VmafxError *error)
{
    if (log->file.stream)
        return VMAFX_OK;
    return vx_output_begin(&log->file, log->config.format == VMAFX_LOG_NDJSON, error);
}

static VmafxStatus stream_frame(void *user, const Table *table, uint32_t frame, VmafxError *error)
{
    VmafxLog *log = user;
    VX_TRY(begin(log, error));
    const Sheet sheet = sheet_of(log, table);
    Locale *previous = vx_enter_c_locale();
    vx_write_ndjson_frame(&sheet, frame);
    vx_leave_c_locale(previous);
    /* A process may have fewer open files than a run has inputs. */
    const bool many = vx_context_config(log->context)->inputs > VMAFX_MAX_INPUTS;
    return many ? vx_output_rest(&log->file, error) : vx_output_flush(&log->file, error);
}

static VmafxStatus open_log(VmafxLog *log, VmafxError *error)
{
    const VmafxLogConfig *config = &log->config;
    if (config->format < VMAFX_LOG_TABLE)
        VX_TRY(add_methods(log, "min,max,mean,harmonic_mean", error));
    VX_TRY(add_methods(log, config->pool ? config->pool : "", error));
    VX_TRY(vx_output_prepare(&log->file, config->path, error));
    if (config->format != VMAFX_LOG_NDJSON)
        return VMAFX_OK;
    if (vx_context_format(log->context).depth)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "an NDJSON log must be opened before scoring starts");
    log->listener = (Listener){.on_frame = stream_frame, .user = log};
    vx_context_listen(log->context, config->input, &log->listener);
    return VMAFX_OK;
}

VmafxStatus vmafx_log_open(VmafxLog **result, VmafxContext *context, const VmafxLogConfig *given,
                           VmafxError *error)
{
    if (!result)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the log is NULL");
    *result = NULL;
    VmafxLogConfig config;
    VX_TRY(vx_take_struct(&config, sizeof config, given, error));
    VX_TRY(vx_check_input(context, config.input, error));
    if (!config.path || (unsigned)config.format > VMAFX_LOG_LADDER || config.precision > 17)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "a log needs a path, a known format and at most 17 digits");
    VmafxLog *log = vx_alloc(sizeof *log);
    if (!log)
        return vx_out_of_memory(error);
    *log = (VmafxLog){.context = context, .config = config};
    const VmafxStatus status = open_log(log, error);
    if (status == VMAFX_OK)
        *result = log;
    else
        vmafx_log_destroy(log);
    return status;
}

static VmafxStatus write_sheet(VmafxLog *log, json_t *receipt, VmafxError *error)
{
    static VmafxStatus (*const writers[])(const Sheet *, VmafxError *) = {
        [VMAFX_LOG_XML] = vx_write_xml,
        [VMAFX_LOG_JSON] = vx_write_json,
        [VMAFX_LOG_CSV] = vx_write_csv,
        [VMAFX_LOG_SUB] = vx_write_sub,
        [VMAFX_LOG_NDJSON] = vx_write_ndjson_end};
    VX_TRY(begin(log, error));
    Sheet sheet = sheet_of(log, vx_context_lock_table(log->context, log->config.input));
    sheet.format = sheet.table->format;
    sheet.speed = vx_context_speed(log->context);
    sheet.receipt = receipt;
    Locale *previous = vx_enter_c_locale();
    const VmafxStatus status = writers[log->config.format](&sheet, error);
    vx_leave_c_locale(previous);
    vx_context_unlock_table(log->context);
    return status == VMAFX_OK ? vx_output_commit(&log->file, error) : status;
}

/* The pictures are read before the file is begun, so that a draft lives only for a moment. */
static VmafxStatus write_overview(VmafxLog *log, VmafxError *error)
{
    Overview overview;
    Page *page = NULL;
    VmafxStatus status = vx_overview_init(&overview, log->context, &log->config, error);
    if (status == VMAFX_OK && log->config.format == VMAFX_LOG_HTML) {
        page = vx_page_prepare(&overview);
        status = page ? VMAFX_OK : vx_out_of_memory(error);
    }
    if (status == VMAFX_OK)
        status = begin(log, error);
    if (status == VMAFX_OK) {
        overview.out = log->file.stream;
        overview.methods = log->methods;
        overview.method_count = log->method_count;
        Locale *previous = vx_enter_c_locale();
        if (page)
            vx_page_write(page);
        else
            status = vx_write_summary(&overview, error);
        vx_leave_c_locale(previous);
    }
    if (status == VMAFX_OK)
        status = vx_output_commit(&log->file, error);
    vx_page_free(page);
    vx_overview_free(&overview);
    return status;
}

VmafxStatus vmafx_log_write(VmafxLog *log, VmafxError *error)
{
    if (!log || log->written)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the log is NULL or has been written");
    log->written = true;
    vx_context_stop_listening(log->context, log->config.input, &log->listener);
    json_t *receipt = vx_context_receipt(log->context, log->config.input);
    const VmafxStatus status = !receipt ? vx_out_of_memory(error)
                               : log->config.format >= VMAFX_LOG_TABLE
                                   ? write_overview(log, error)
                                   : write_sheet(log, receipt, error);
    json_decref(receipt);
    vx_output_close(&log->file);
    return status;
}

void vmafx_log_destroy(VmafxLog *log)
{
    if (!log)
        return;
    vx_context_stop_listening(log->context, log->config.input, &log->listener);
    vx_output_close(&log->file);
    vx_arena_free(&log->arena);
    vx_free(log->methods);
    vx_free(log);
}
