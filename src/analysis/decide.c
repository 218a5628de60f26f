#include "analysis/decide.h"

#include "analysis/gate.h"
#include "analysis/ladder.h"

VmafxStatus vx_check_questions(const Study *study, VmafxError *error)
{
    VX_TRY(vx_gate_check(study, error));
    return vx_ladder_check(study, error);
}

static json_t *verdict_on(const Study *study, unsigned input)
{
    const bool warned = vx_gate_is_warned(study, input);
    if (!study->questions.require)
        return json_pack("{sb}", "warned", warned);
    json_t *failures = vx_gate_failures(study, input);
    const bool passes = !json_array_size(failures);
    return json_pack("{sb sb so}", "warned", warned, "pass", passes, "failures", failures);
}

json_t *vx_answers(const Study *study, const VmafxSeries *series)
{
    json_t *answers = vx_ladder_json(study, series);
    for (unsigned i = 0; answers && i < study->inputs; i++) {
        json_t *own = json_array_get(json_object_get(answers, "inputs"), i);
        if (json_object_update_new(own, verdict_on(study, i)) != 0) {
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
    const bool scored = vx_study_series(study, false, 0, &series);
    json_t *answers = vx_answers(study, scored ? &series : &(VmafxSeries){.name = ""});
    const VmafxStatus status =
        answers && scored ? vx_ladder_check_anchor(study, json_object_get(answers, "groups"), error)
                          : VMAFX_OK;
    if (status == VMAFX_OK)
        return vx_json_exact_text(answers, json, error);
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
