#include "report/overview.h"

#include <string.h>

#include "analysis/decide.h"

static bool list(Overview *overview, const VmafxSeries *series)
{
    for (size_t i = 0; i < overview->listed_count; i++) {
        if (overview->listed[i].series.name == series->name)
            return true;
    }
    if (!vx_reserve(&overview->listed, &overview->listed_capacity, overview->listed_count,
                    sizeof(Listed)))
        return false;
    Listed *listed = &overview->listed[overview->listed_count++];
    *listed = (Listed){*series, vx_answers(&overview->study, series)};
    return listed->answers != NULL;
}

/* A model's features that people also read on their own. */
static bool is_well_known(const VmafxSeries *series)
{
    return strcmp(series->name, "cambi") == 0 || strcmp(series->name, "psnr_y") == 0;
}

VmafxStatus vx_overview_init(Overview *overview, VmafxContext *context,
                             const VmafxLogConfig *config, VmafxError *error)
{
    *overview = (Overview){.config = config};
    const Study *study = &overview->study;
    VX_TRY(vx_study_init(&overview->study, context, config->questions, error));
    VX_TRY(vx_check_questions(study, error));
    for (unsigned i = 0; i < study->inputs; i++)
        overview->incomplete |= vx_is_incomplete(study->receipts[i]);
    const bool page = config->format == VMAFX_LOG_HTML;
    if (page && !study->questions.group)
        overview->study.questions.group = "codec";
    VmafxSeries series;
    for (unsigned i = 0; vx_study_series(study, page || config->full_table, i, &series); i++) {
        if (!list(overview, &series))
            return vx_out_of_memory(error);
    }
    for (unsigned i = 0; page && vmafx_series(context, 0, i, &series); i++) {
        if (is_well_known(&series) && !list(overview, &series))
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

void vx_overview_free(Overview *overview)
{
    for (size_t i = 0; i < overview->listed_count; i++)
        json_decref(overview->listed[i].answers);
    vx_free(overview->listed);
    vx_study_free(&overview->study);
}

const json_t *vx_answer(const Listed *listed, unsigned input, const char *key)
{
    return json_object_get(json_array_get(json_object_get(listed->answers, "inputs"), input), key);
}
