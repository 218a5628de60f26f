/* Rules that an input's scores must keep. */
#pragma once

#include "analysis/study.h"

/* Refuses rules that are ill-formed, or before scoring name what nobody has asked for. */
VmafxStatus vx_gate_check(const Study *study, VmafxError *error);

/* The rules that an input fails: [{rule, series, value, message}]. NULL if out of memory. */
json_t *vx_gate_failures(const Study *study, unsigned input);

/* Whether there is a warning about the pair, which fails a strict run. */
bool vx_gate_is_warned(const Study *study, unsigned input);
