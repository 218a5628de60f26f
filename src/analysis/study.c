#include "analysis/study.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

VmafxStatus vx_study_init(Study *study, VmafxContext *context, const VmafxQuestions *questions,
                          VmafxError *error)
{
    *study = (Study){.context = context};
    VX_TRY(vx_check_input(context, 0, error));
    if (questions)
        VX_TRY(vx_take_struct(&study->questions, sizeof study->questions, questions, error));
    study->inputs = vx_context_config(context)->inputs;
    study->receipts = vx_alloc(study->inputs * sizeof(json_t *));
    if (!study->receipts)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < study->inputs; i++) {
        study->receipts[i] = vx_context_receipt(context, i);
        if (!study->receipts[i])
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

void vx_study_free(Study *study)
{
    for (unsigned i = 0; study->receipts && i < study->inputs; i++)
        json_decref(study->receipts[i]);
    vx_free((void *)study->receipts);
}

const json_t *vx_study_fact(const Study *study, unsigned input, const char *key)
{
    const json_t *provenance = json_object_get(study->receipts[input], "provenance");
    return json_object_get(json_object_get(provenance, "distorted"), key);
}

InputName vx_study_name(const Study *study, unsigned input)
{
    const json_t *label = vx_study_fact(study, input, "label");
    const char *given = json_string_value(label ? label : vx_study_fact(study, input, "path"));
    InputName name;
    if (given)
        vx_format(name.text, sizeof name.text, "%s", given);
    else
        vx_format(name.text, sizeof name.text, "input %u", input);
    return name;
}

double vx_study_figure(const Study *study, unsigned input, const char *series, const char *method)
{
    double value = NAN;
    const Table *table = vx_context_lock_table(study->context, input);
    const Column *column = vx_table_find(table, series);
    const Column *aggregate = column ? vx_table_aggregate(table, column) : NULL;
    const bool stands_in =
        aggregate && strcmp(method, "mean") == 0 && vx_column_read(aggregate, 0, &value);
    vx_context_unlock_table(study->context);
    if (!stands_in && vmafx_pool(study->context, input, series, method, VMAFX_ALL_FRAMES, &value,
                                 NULL) != VMAFX_OK)
        return NAN;
    return value;
}

bool vx_study_series(const Study *study, bool full, unsigned position, VmafxSeries *series)
{
    *series = (VmafxSeries){.size = sizeof *series};
    bool models = false;
    for (unsigned i = 0; vmafx_series(study->context, 0, i, series); i++) {
        models |= series->kind == VMAFX_SERIES_MODEL;
        if (series->kind == VMAFX_SERIES_MODEL && !position--)
            return true;
    }
    for (unsigned i = 0; vmafx_series(study->context, 0, i, series); i++) {
        const bool listed =
            !models || series->listing >= (full ? VMAFX_LISTED_IN_FULL : VMAFX_LISTED_ALWAYS);
        if (series->kind == VMAFX_SERIES_FEATURE && listed && !position--)
            return true;
    }
    return false;
}
