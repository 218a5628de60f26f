/* Scores in and out, and logs. */
#include <stdlib.h>
#include <string.h>

#include "compat.h"

/* One frame's value if `method` is NULL, else a pooled one. */
typedef struct Query {
    const char *method;
    unsigned first;
    unsigned last;
} Query;

static const char *const methods[VMAF_POOL_METHOD_NB] = {
    [VMAF_POOL_METHOD_MIN] = "min",
    [VMAF_POOL_METHOD_MAX] = "max",
    [VMAF_POOL_METHOD_MEAN] = "mean",
    [VMAF_POOL_METHOD_HARMONIC_MEAN] = "harmonic_mean",
};

static Query at_index(unsigned index)
{
    return (Query){NULL, index, index};
}

/* An unknown method gives a query that is refused for its range. */
static Query pooled(enum VmafPoolingMethod method, unsigned first, unsigned last)
{
    if (method <= VMAF_POOL_METHOD_UNKNOWN || method >= VMAF_POOL_METHOD_NB)
        return (Query){.first = 1};
    return (Query){methods[method], first, last};
}

/* Without threads, callers count on a frame being done when it is in, which a GPU's is not. */
static VmafxStatus catch_up(VmafContext *context, VmafxError *error)
{
    if (context->config.n_threads || !context->needs.on_device || context->flushed)
        return VMAFX_OK;
    return vmafx_wait(context->native, error);
}

/* Reads the series `key`, after predicting it if there is a model. */
static int answer(VmafContext *context, const VmafModel *model, unsigned predict, const char *key,
                  Query query, double *score)
{
    if (!context || !key || !score || query.first > query.last)
        return -EINVAL;
    VmafxContext *native = context->native;
    VmafxError error;
    double value;
    VmafxStatus status = catch_up(context, &error);
    if (status == VMAFX_OK && model)
        status = vmafx_predict(native, 0, model->native, predict, query.first, query.last, &error);
    if (status == VMAFX_OK)
        status =
            query.method
                ? vmafx_pool(native, 0, key, query.method, query.first, query.last, &value, &error)
                : vmafx_read_scores(native, 0, key, query.first, 1, &value, NULL, &error);
    if (status == VMAFX_OK)
        *score = value;

    /* Programs poll for single frames, so a miss is not worth a message. */
    if (status == VMAFX_ERROR_NO_SCORE && !query.method)
        return -EINVAL;
    return vx_compat_result(context, status, &error);
}

static int answer_model(VmafContext *context, const VmafModel *model, Query query, double *score)
{
    return model ? answer(context, model, VMAFX_PREDICT_SCORE, model->name, query, score) : -EINVAL;
}

static int answer_collection(VmafContext *context, const VmafModelCollection *collection,
                             Query query, VmafModelCollectionScore *score)
{
    static const char *const suffixes[] = {"bagging", "stddev", "ci_p95_lo", "ci_p95_hi"};
    if (!collection || !score)
        return -EINVAL;
    const VmafModel *members = &collection->members;
    double values[4];
    for (int i = 0; i < 4; i++) {
        char *key;
        if (asprintf(&key, "%s_%s", members->name, suffixes[i]) < 0)
            return -ENOMEM;
        const int result =
            answer(context, i ? NULL : members, VMAFX_PREDICT_BOOTSTRAP, key, query, &values[i]);
        free(key);
        if (result != 0)
            return result;
    }
    *score = (VmafModelCollectionScore){VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP,
                                        {values[0], values[1], {{values[2], values[3]}}}};
    return 0;
}

int vmaf_feature_score_at_index(VmafContext *context, const char *key, double *score,
                                unsigned index)
{
    return answer(context, NULL, VMAFX_PREDICT_NONE, key, at_index(index), score);
}

int vmaf_score_at_index(VmafContext *context, VmafModel *model, double *score, unsigned index)
{
    return answer_model(context, model, at_index(index), score);
}

int vmaf_score_at_index_model_collection(VmafContext *context, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index)
{
    return answer_collection(context, collection, at_index(index), score);
}

int vmaf_feature_score_pooled(VmafContext *context, const char *key, enum VmafPoolingMethod method,
                              double *score, unsigned first, unsigned last)
{
    return answer(context, NULL, VMAFX_PREDICT_NONE, key, pooled(method, first, last), score);
}

int vmaf_score_pooled(VmafContext *context, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned first, unsigned last)
{
    return answer_model(context, model, pooled(method, first, last), score);
}

int vmaf_score_pooled_model_collection(VmafContext *context, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned first,
                                       unsigned last)
{
    return answer_collection(context, collection, pooled(method, first, last), score);
}

int vmaf_import_feature_score(VmafContext *context, const char *key, double value, unsigned index)
{
    if (!context || !key)
        return -EINVAL;
    context->in_use = true;
    VmafxError error;
    return vx_compat_result(
        context, vmafx_write_score(context->native, 0, key, index, value, &error), &error);
}

int vmaf_write_output(VmafContext *context, const char *path, enum VmafOutputFormat format)
{
    static const VmafxLogFormat formats[] = {
        [VMAF_OUTPUT_FORMAT_XML] = VMAFX_LOG_XML,
        [VMAF_OUTPUT_FORMAT_JSON] = VMAFX_LOG_JSON,
        [VMAF_OUTPUT_FORMAT_CSV] = VMAFX_LOG_CSV,
        [VMAF_OUTPUT_FORMAT_SUB] = VMAFX_LOG_SUB,
    };
    if (!context || !path || format < VMAF_OUTPUT_FORMAT_XML || format > VMAF_OUTPUT_FORMAT_SUB)
        return -EINVAL;

    /* To libvmaf, "-" is a file like any other. */
    const VmafxLogConfig config = VMAFX_INIT(
        VmafxLogConfig, .path = strcmp(path, "-") == 0 ? "./-" : path, .format = formats[format]);
    VmafxLog *log;
    VmafxError error;
    VmafxStatus status = catch_up(context, &error);
    if (status == VMAFX_OK)
        status = vmafx_log_open(&log, context->native, &config, &error);
    if (status != VMAFX_OK)
        return vx_compat_result(context, status, &error);
    status = vmafx_log_write(log, &error);
    vmafx_log_destroy(log);
    const int result = vx_compat_result(context, status, &error);
    return status == VMAFX_ERROR_OUTPUT ? -EIO : result;
}
