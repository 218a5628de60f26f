/* All answers to a study's questions. */
#pragma once

#include "analysis/study.h"

VmafxStatus vx_check_questions(const Study *study, VmafxError *error);

/* The ladder by that series, with "metric", and each input's "warned", "pass" and "failures".
 * NULL if out of memory. */
json_t *vx_answers(const Study *study, const VmafxSeries *series);
