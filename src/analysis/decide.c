#include "analysis/decide.h"

#include "analysis/gate.h"
#include "analysis/ladder.h"

VmafxStatus vx_check_questions(const Study *study, VmafxError *error)
{
    VX_TRY(vx_gate_check(study, error));
    return vx_ladder_check(study, error);
}

json_t *vx_answers(const Study *study, const VmafxSeries *series)
{
    json_t *answers = vx_ladder_json(study, series);
    for (unsigned i = 0; answers && study->questions.require && i < study->inputs; i++) {
        json_t *failures = vx_gate_failures(study, i);
        const bool passes = !json_array_size(failures);
        if (json_object_update_new(json_array_get(json_object_get(answers, "inputs"), i),
                                   json_pack("{sb so}", "pass", passes, "failures", failures))) {
            json_decref(answers);
            return NULL;
        }
    }
    return vx_json_set(answers, "metric", vx_json_string(series->name));
}

static VmafxStatus decide(const Study *study, char **json, VmafxError *error)
{
    VmafxSeries series;
    VX_TRY(vx_check_questions(study, error));
    if (!vx_study_series(study, false, 0, &series))
        return vx_json_text(json_object(), json, error);
    json_t *answers = vx_answers(study, &series);
    const VmafxStatus status =
        answers ? vx_ladder_check_anchor(study, json_object_get(answers, "groups"), error)
                : vx_out_of_memory(error);
    if (status == VMAFX_OK)
        return vx_json_text(answers, json, error);
    json_decref(answers);
    return status;
}

VmafxStatus vmafx_decide(VmafxContext *context, const VmafxQuestions *questions, char **json,
                         VmafxError *error)
{
    if (!json)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the answers is NULL");
    Study study;
    VmafxStatus status = vx_study_init(&study, context, questions, error);
    if (status == VMAFX_OK)
        status = decide(&study, json, error);
    vx_study_free(&study);
    return status;
}
