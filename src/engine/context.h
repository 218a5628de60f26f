/* What the layers above the engine may know of a context, beyond vmafx.h. */
#pragma once

#include "base/environment.h"
#include "base/json.h"
#include "base/picture.h"
#include "base/warnings.h"
#include "engine/scores/table.h"
#include "model/viewing.h"

/* As given to vmafx_create, with `inputs` and `subsample` at least 1. */
const VmafxConfig *vx_context_config(const VmafxContext *context);

/* Refuses a NULL context, and an input that it does not have. */
VmafxStatus vx_check_input(const VmafxContext *context, unsigned input, VmafxError *error);

Warnings *vx_context_warnings(VmafxContext *context);
const Environment *vx_context_environment(const VmafxContext *context);

/* Whether all that was asked for reads each side of such a pair by its own colours, and none
 * compares their samples. */
bool vx_context_reads_own_colours(const VmafxContext *context, const Viewing *viewing);

/* The known values, under the names of their options; NULL if out of memory. */
json_t *vx_colours_json(Colours used);

/* Sets `key` in the provenance of one input, or of VX_WHOLE_RUN. Takes over the reference to
 * `value`; NULL, as from a failed json_pack, is reported as out of memory. */
VmafxStatus vx_context_record(VmafxContext *context, int input, const char *key, json_t *value,
                              VmafxError *error);

/* Marks the logs as those of a run that was cut short. */
void vx_context_mark_incomplete(VmafxContext *context);

/* Once: keeps what scoring found out about the files, until the context goes. */
void vx_context_keep(VmafxContext *context, void *data, void (*free_data)(void *data));
const void *vx_context_kept(const VmafxContext *context);

/* The receipt of one input; NULL if out of memory. */
json_t *vx_context_receipt(VmafxContext *context, unsigned input);

/* Refuses a series, or with NULL the want of any model, that a context which has yet to start will
 * not have. An aggregate will not do if `by_frame`. */
VmafxStatus vx_context_expects(const VmafxContext *context, const char *series, bool by_frame,
                               VmafxError *error);

/* For a saved result: gives an input this receipt, and an empty table to fill. */
VmafxStatus vx_context_start_over(VmafxContext *context, unsigned input, json_t *receipt,
                                  Table **table, VmafxError *error);

/* The first input's; all zero before the start. */
Format vx_context_format(const VmafxContext *context);

/* Frames read for each second since the start. */
double vx_context_speed(const VmafxContext *context);

/* An input's scores. No frame can retire until the table is unlocked. */
const Table *vx_context_lock_table(VmafxContext *context, unsigned input);
void vx_context_unlock_table(VmafxContext *context);

void vx_context_listen(VmafxContext *context, unsigned input, Listener *listener);
void vx_context_stop_listening(VmafxContext *context, unsigned input, const Listener *listener);
