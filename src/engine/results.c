/* The public calls that read and write the score tables. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "engine/scores/pooling.h"
#include "engine/state.h"

VmafxStatus vx_check_input(const VmafxContext *context, unsigned input, VmafxError *error)
{
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    if (input >= context->config.inputs)
        return vx_fail(error, VMAFX_ERROR_USAGE, "there is no input %u: the context has %u", input,
                       context->config.inputs);
    return VMAFX_OK;
}

static Table *lock_table(VmafxContext *context, unsigned input)
{
    vx_lock(&context->ledger.lock);
    return &context->books[input].table;
}

static VmafxStatus unlock_with(VmafxContext *context, VmafxStatus status)
{
    vx_unlock(&context->ledger.lock);
    return status;
}

const Table *vx_context_lock_table(VmafxContext *context, unsigned input)
{
    return lock_table(context, input);
}

void vx_context_unlock_table(VmafxContext *context)
{
    unlock_with(context, VMAFX_OK);
}

void vx_context_listen(VmafxContext *context, unsigned input, Listener *listener)
{
    lock_table(context, input);
    listener->next = context->books[input].listeners;
    context->books[input].listeners = listener;
    vx_context_unlock_table(context);
}

void vx_context_stop_listening(VmafxContext *context, unsigned input, const Listener *listener)
{
    lock_table(context, input);
    Listener **place = &context->books[input].listeners;
    while (*place && *place != listener)
        place = &(*place)->next;
    if (*place)
        *place = listener->next;
    vx_context_unlock_table(context);
}

VmafxStatus vx_context_start_over(VmafxContext *context, unsigned input, json_t *receipt,
                                  Table **table, VmafxError *error)
{
    if (context->stage == STAGE_FRAMES)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is still scoring");
    context->stage = STAGE_FINISHED;
    json_decref(context->records[1 + input].restored);
    context->records[1 + input].restored = json_incref(receipt);
    *table = &context->books[input].table;
    for (Column *column = (*table)->columns; column; column = column->next)
        vx_column_clear(column);
    (*table)->columns = NULL;
    vx_chronicle_clear(&(*table)->chronicle);
    return VMAFX_OK;
}

/* A collection's series begin with its name. */
static bool predicts(const Requests *requests, const char *series)
{
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        const VmafxModel *model = request->model;
        const size_t length = strlen(model->name);
        if (request->predict && (!series || (strncmp(series, model->name, length) == 0 &&
                                             (!series[length] || model->entry_count > 1))))
            return true;
    }
    for (const Learned *learned = requests->learned; learned; learned = learned->next) {
        if (!series || strcmp(series, learned->sidecar.name) == 0)
            return true;
    }
    return false;
}

static bool extracts(const Requests *requests, const char *series, bool by_frame)
{
    const Format any = vx_format_of(64, 64, 8, VMAFX_CHROMA_444);
    for (const Instance *instance = requests->instances; instance; instance = instance->next) {
        for (const Output *output = instance->metric->outputs; output->name; output++) {
            if (output->flags & (OUTPUT_HIDDEN | (by_frame ? OUTPUT_AGGREGATE : 0)) ||
                (output->wanted && !output->wanted(instance->options, &any)))
                continue;
            char key[VX_KEY_SIZE];
            char name[VX_KEY_SIZE];
            vx_output_names(instance, output, key, name);
            if (strcmp(series, key) == 0 || strcmp(series, name) == 0)
                return true;
        }
    }
    return false;
}

VmafxStatus vx_context_expects(const VmafxContext *context, const char *series, bool by_frame,
                               VmafxError *error)
{
    const Requests *requests = &context->requests;
    if (context->stage != STAGE_REQUESTS || predicts(requests, series) ||
        (series && extracts(requests, series, by_frame)))
        return VMAFX_OK;
    if (series && extracts(requests, series, false))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "'%s' is one value for the whole video: leave out the pooling", series);
    if (!series)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "this run has no model: name a series, as in psnr_y.mean");
    return vx_fail(error, VMAFX_ERROR_NAME,
                   "'%s' is neither a pooling method nor a series of this run: check its "
                   "spelling, and ask for its feature",
                   series);
}

bool vmafx_series(VmafxContext *context, unsigned input, unsigned position, VmafxSeries *series)
{
    if (!series || vx_check_input(context, input, NULL) != VMAFX_OK)
        return false;
    const Table *table = lock_table(context, input);
    const Column *column = table->columns;
    for (; column && position; position--)
        column = column->next;
    if (column) {
        VmafxSeries found =
            VMAFX_INIT(VmafxSeries, .name = column->name, .key = column->key, .kind = column->kind,
                       .aggregate = NAN, .lower_is_better = column->lower_is_better,
                       .listing = column->listing);
        const Column *aggregate = vx_table_aggregate(table, column);
        if (aggregate)
            vx_column_read(aggregate, 0, &found.aggregate);
        if (column->kind != VMAFX_SERIES_AGGREGATE) {
            found.first_frame = column->first_frame;
            found.end_frame = column->end_frame;
        }
        vx_give_struct(series, &found, sizeof found);
    }
    vx_context_unlock_table(context);
    return column != NULL;
}

static VmafxStatus find_series(const Table *table, const char *series, const Column **found,
                               VmafxError *error)
{
    *found = vx_table_find(table, series);
    if (*found && (*found)->kind == VMAFX_SERIES_AGGREGATE)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE,
                       "%s has one value for the video, not one for each frame", series);
    if (*found)
        return VMAFX_OK;
    Nearest nearest = {.typed = series};
    for (const Column *column = table->columns; column; column = column->next)
        vx_nearest_offer(&nearest, column->name);
    if (!nearest.name)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE,
                       "there is no series '%s': nothing has been scored", series);
    return vx_fail(error, VMAFX_ERROR_NO_SCORE, "there is no series '%s'; did you mean '%s'?",
                   series, nearest.name);
}

static VmafxStatus read_scores(const Table *table, const char *series, uint32_t first, size_t count,
                               double *values, bool *present, VmafxError *error)
{
    const Column *column;
    VX_TRY(find_series(table, series, &column, error));
    for (size_t i = 0; i < count; i++) {
        const uint32_t frame = first + (uint32_t)i;
        const bool found = vx_column_read(column, frame, &values[i]);
        if (!found && !present)
            return vx_fail(error, VMAFX_ERROR_NO_SCORE, "%s has no value at frame %u", series,
                           frame);
        if (!found)
            values[i] = NAN;
        if (present)
            present[i] = found;
    }
    return VMAFX_OK;
}

VmafxStatus vmafx_read_scores(VmafxContext *context, unsigned input, const char *series,
                              uint32_t first_frame, size_t count, double *values, bool *present,
                              VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!series || (!values && count) || count > VX_NO_FRAME - first_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "an argument is NULL, or the frames run past the last index");
    return unlock_with(context, read_scores(lock_table(context, input), series, first_frame, count,
                                            values, present, error));
}

static VmafxStatus pool(const Table *table, const char *series, Pooling pooling, uint32_t first,
                        uint32_t last, double *value, VmafxError *error)
{
    const Column *column;
    VX_TRY(find_series(table, series, &column, error));
    const uint64_t step = table->subsample;
    const uint64_t selected = last / step + 1 - VX_CEIL_DIV(first, step);
    const bool all_frames = first == 0 && last == UINT32_MAX;
    if (!all_frames && vx_pool_count(table, column, first, last) < selected)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE, "%s lacks values in frames %u to %u", series,
                       first, last);
    return vx_pool(table, column, pooling, first, last, value, error);
}

VmafxStatus vmafx_pool(VmafxContext *context, unsigned input, const char *series,
                       const char *method, uint32_t first_frame, uint32_t last_frame, double *value,
                       VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!series || !method || !value || first_frame > last_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "an argument is NULL, or the range runs backwards");
    Pooling pooling;
    VX_TRY(vx_pooling_parse(method, &pooling, error));
    return unlock_with(context, pool(lock_table(context, input), series, pooling, first_frame,
                                     last_frame, value, error));
}

VmafxStatus vmafx_write_score(VmafxContext *context, unsigned input, const char *key,
                              uint32_t frame, double value, VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!key)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the key is NULL");
    Column *column =
        vx_table_column(lock_table(context, input), key, vx_short_name(key), VMAFX_SERIES_FEATURE);
    return unlock_with(context, column ? vx_column_write(column, frame, value, error)
                                       : vx_out_of_memory(error));
}

static VmafxStatus predict_part(Table *table, const VmafxModel *model, unsigned part, bool rust,
                                uint32_t first, uint32_t last, VmafxError *error)
{
    Arena arena = {0};
    Predictor predictor;
    VmafxStatus status = vx_predictor_bind(&predictor, model, part, table, &arena, error);
    predictor.rust = rust;
    const uint64_t step = first == last ? 1 : table->subsample;
    for (uint64_t frame = VX_ROUND_UP(first, step); frame <= last && status == VMAFX_OK;
         frame += step)
        status = vx_predictor_run(&predictor, (uint32_t)frame, error);
    vx_arena_free(&arena);
    return status;
}

VmafxStatus vmafx_predict(VmafxContext *context, unsigned input, const VmafxModel *model,
                          unsigned predict, uint32_t first_frame, uint32_t last_frame,
                          VmafxError *error)
{
    VX_TRY(vx_check_input(context, input, error));
    if (!model || first_frame > last_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the model is NULL, or the range runs backwards");
    Table *table = lock_table(context, input);
    const bool rust = context->requests.rust;
    VmafxStatus status = VMAFX_OK;
    if (predict & VMAFX_PREDICT_SCORE)
        status =
            predict_part(table, model, VMAFX_PREDICT_SCORE, rust, first_frame, last_frame, error);
    if (status == VMAFX_OK && predict & VMAFX_PREDICT_BOOTSTRAP && model->entry_count > 1)
        status = predict_part(table, model, VMAFX_PREDICT_BOOTSTRAP, rust, first_frame, last_frame,
                              error);
    return unlock_with(context, status);
}
