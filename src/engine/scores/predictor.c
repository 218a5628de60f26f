#include "engine/scores/predictor.h"

#include "base/text.h"
#include "engine/request/requests.h"
#include "twin/twin.h"

static VmafxStatus find_feature(const Table *table, const char *model, const char *series,
                                Column **column, VmafxError *error)
{
    *column = vx_table_find(table, series);
    if (!*column)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE,
                       "model %s reads %s, which this run does not produce", model, series);
    return VMAFX_OK;
}

static VmafxStatus bind_features(Predictor *predictor, const Table *table, Arena *arena,
                                 VmafxError *error)
{
    const VmafxModel *model = predictor->model;
    Column **column = predictor->features =
        vx_arena_alloc(arena, predictor->entry_count * VX_MAX_MODEL_FEATURES * sizeof(Column *));
    if (!column)
        return vx_out_of_memory(error);
    for (size_t e = 0; e < predictor->entry_count; e++) {
        const ModelEntry *entry = &model->entries[predictor->first_entry + e];
        for (size_t i = 0; i < entry->feature_count; i++, column++) {
            char key[VX_KEY_SIZE];
            VX_TRY(vx_feature_key(model, &entry->features[i], key, error));
            char marked[VX_KEY_SIZE];
            vx_name_in_target(vx_short_name(key), model->target.display, marked);
            const bool is_marked = model->target.display && vx_table_find(table, marked);
            VX_TRY(find_feature(table, model->source, is_marked ? marked : key, column, error));
        }
    }
    return VMAFX_OK;
}

static VmafxStatus bind_scores(Predictor *predictor, Table *table, Arena *arena, VmafxError *error)
{
    static const char *const statistics[BOOTSTRAP_COUNT] = {"bagging", "stddev", "ci_p95_lo",
                                                            "ci_p95_hi"};
    const bool members = predictor->first_entry > 0;
    predictor->score_count = predictor->entry_count + (members ? BOOTSTRAP_COUNT : 0);
    predictor->scores = vx_arena_alloc(arena, predictor->score_count * sizeof(Column *));
    if (!predictor->scores)
        return vx_out_of_memory(error);
    for (size_t i = 0; i < predictor->score_count; i++) {
        const char *name = predictor->model->name;
        char longer[1100];
        if (members && i < predictor->entry_count)
            vx_format(longer, sizeof longer, "%.1024s_%04zu", name, i + 1);
        else if (members)
            vx_format(longer, sizeof longer, "%.1024s_%s", name,
                      statistics[i - predictor->entry_count]);
        name = members ? longer : name;
        predictor->scores[i] = vx_table_column(
            table, name, name, members ? VMAFX_SERIES_BOOTSTRAP : VMAFX_SERIES_MODEL);
        if (!predictor->scores[i])
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

VmafxStatus vx_predictor_bind(Predictor *predictor, const VmafxModel *model, unsigned part,
                              Table *table, Arena *arena, VmafxError *error)
{
    const bool members = part == VMAFX_PREDICT_BOOTSTRAP;
    *predictor = (Predictor){.model = model,
                             .first_entry = members,
                             .entry_count = members ? model->entry_count - 1 : 1};
    predictor->regressed = vx_arena_alloc(arena, predictor->entry_count * sizeof(double));
    if (!predictor->regressed)
        return vx_out_of_memory(error);
    VX_TRY(bind_features(predictor, table, arena, error));
    return bind_scores(predictor, table, arena, error);
}

VmafxStatus vx_predictor_bind_learned(Predictor *predictor, const Learned *learned, Table *table,
                                      Arena *arena, VmafxError *error)
{
    const Sidecar *sidecar = &learned->sidecar;
    Column **columns = vx_arena_alloc(arena, (1 + sidecar->feature_count) * sizeof(Column *));
    if (!columns)
        return vx_out_of_memory(error);
    *predictor = (Predictor){
        .learned = learned, .scores = columns, .score_count = 1, .features = columns + 1};
    for (size_t i = 0; i < sidecar->feature_count; i++)
        VX_TRY(find_feature(table, learned->path, sidecar->features[i], &predictor->features[i],
                            error));
    columns[0] = vx_table_column(table, sidecar->name, sidecar->name, VMAFX_SERIES_MODEL);
    return columns[0] ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus read_features(Column *const *columns, size_t count, const char *model,
                                 uint32_t frame, double *values, VmafxError *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!vx_column_read(columns[i], frame, &values[i]))
            return vx_fail(error, VMAFX_ERROR_NO_SCORE, "model %s: %s has no value at frame %u",
                           model, columns[i]->name, frame);
    }
    return VMAFX_OK;
}

static VmafxStatus run_learned(const Predictor *predictor, uint32_t frame, VmafxError *error)
{
    const Learned *learned = predictor->learned;
    double values[VX_MAX_MODEL_FEATURES];
    double score;
    VX_TRY(read_features(predictor->features, learned->sidecar.feature_count, learned->path, frame,
                         values, error));
    VX_TRY(vx_learned_predict(learned, values, &score, error));
    return vx_column_write(predictor->scores[0], frame, score, error);
}

static VmafxStatus store(Column *column, uint32_t frame, double value, VmafxError *error)
{
    double stored;
    return vx_column_read(column, frame, &stored) ? VMAFX_OK
                                                  : vx_column_write(column, frame, value, error);
}

static VmafxStatus predict(const Predictor *predictor, const ModelEntry *entry,
                           const double *features, double *regressed, double *score,
                           VmafxError *error)
{
    if (predictor->rust)
        return vx_twin_predict(entry, features, regressed, score, error);
    *regressed = vx_model_regress(entry, features);
    *score = vx_model_rescale(entry, *regressed);
    return VMAFX_OK;
}

VmafxStatus vx_predictor_run(const Predictor *predictor, uint32_t frame, VmafxError *error)
{
    double values[VX_MAX_MODEL_FEATURES];
    if (vx_column_read(predictor->scores[predictor->score_count - 1], frame, values))
        return VMAFX_OK;
    if (predictor->learned)
        return run_learned(predictor, frame, error);
    Column *const *feature = predictor->features;
    for (size_t e = 0; e < predictor->entry_count; e++) {
        const ModelEntry *entry = &predictor->model->entries[predictor->first_entry + e];
        VX_TRY(read_features(feature, entry->feature_count, predictor->model->source, frame, values,
                             error));
        feature += entry->feature_count;
        double score;
        VX_TRY(predict(predictor, entry, values, &predictor->regressed[e], &score, error));
        VX_TRY(store(predictor->scores[e], frame, score, error));
    }
    if (predictor->first_entry == 0)
        return VMAFX_OK;
    if (predictor->rust)
        VX_TRY(vx_twin_bootstrap(predictor->model, predictor->regressed, values, error));
    else
        vx_model_bootstrap(predictor->model, predictor->regressed, values);
    for (size_t i = 0; i < BOOTSTRAP_COUNT; i++)
        VX_TRY(store(predictor->scores[predictor->entry_count + i], frame, values[i], error));
    return VMAFX_OK;
}
