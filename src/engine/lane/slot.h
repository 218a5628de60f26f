/* One frame on its way through a lane, and the work that is done on it. No locking here. */
#pragma once

#include "engine/scores/ledger.h"

/* Where a source's frame comes from; none if it is absent or not read. */
typedef enum Route { ROUTE_NONE, ROUTE_HOST, ROUTE_DEVICE } Route;

typedef struct Arrival {
    VmafxFrame frame; /* `release` is cleared once it has been called */
    Picture stored;   /* planar, on the host */
    Route route;
    bool fetches;  /* `stored` is ours, and still to be filled */
    bool has_task; /* a thread has to fetch, check, convert or sign it */
    bool watched;  /* the range of its luma is left to a measurement */
    bool in_use;   /* a rendition is the frame's own memory */
} Arrival;

typedef struct Slot {
    int number; /* in the ring */
    Row row;
    int64_t since_selected; /* frames since the last one that subsampling keeps */
    int64_t until_selected;
    uint32_t present_bits; /* of the inputs */
    uint32_t scored_bits;
    uint32_t age[VMAFX_MAX_INPUTS];
    Arrival *arrivals; /* of each source */
    Picture *pictures; /* of each rendition */
    bool *wanted;      /* the same: whether it is made for this frame */
    bool on_host;      /* the CPU does the GPU's measurements too */
    bool excess;       /* a measurement has met a sample beyond its depth */
    Frames *views;
    uint8_t *sums;
    double *values;

    /* How far its tasks have come. */
    int next_load;
    int loads_left;
    int next_measurement;
    int next_part;
    int measurements_left;
    int *parts_left;   /* of each measurement */
    int parts_at_work; /* a thread may still hold one when another has ended the measurement */

    /* The first frame of a batch has the tasks of measure_batch for all. */
    bool awaits_batch; /* until they are done */
    int batch_length;  /* in that frame, once the batch is closed; else 0 */
    int next_batch_part;
    int batch_parts_left;
} Slot;

/* One thread's memory. */
typedef struct Scratch {
    void *bytes;
    uint64_t *part_sums;
} Scratch;

bool vx_scratch_make(Scratch *scratch, const Plan *plan, Arena *arena);

/* On a frame that is not reported, a pass runs only for a total, or for a reported frame near it.
 */
static inline bool vx_slot_runs(const Slot *slot, const Measurement *measurement)
{
    const Pass *pass = &measurement->pass;
    const uint32_t inputs = slot->row.purpose == PURPOSE_SCORE ? measurement->view->input_bits : 0;
    const bool near = slot->since_selected <= pass->frames_after ||
                      slot->until_selected <= pass->frames_before - pass->reference_history;
    const bool totals = pass->metric->aggregate || pass->metric->conclude;
    return slot->scored_bits & inputs ||
           (slot->present_bits & inputs && pass->every_frame && (near || totals));
}

static inline bool vx_slot_signs(const Slot *slot, const Rendition *rendition)
{
    return rendition->view->signs && slot->row.signed_bits >> rendition->source & 1;
}

/* A measurement on a GPU has one task left on the host: to score its sums. */
static inline int vx_measurement_parts(const Measurement *measurement)
{
    return measurement->dispatch ? 1 : measurement->pass.parts;
}

/* Whether a rendition is read on this frame or, as history, on a later one. */
bool vx_slot_reads(const Slot *slot, const Plan *plan, const Rendition *rendition);

/* Whether a conversion checks the range of a source's picture, or a measurement that of its luma.
 */
bool vx_slot_conversion_watches(const Slot *slot, const Plan *plan, int source);
bool vx_slot_measurement_watches(const Slot *slot, const Plan *plan, int source);

/* From a source's stored picture to its renditions and their signatures' sums. Returns true if
 * a conversion that watches has met a sample beyond its depth. */
bool vx_slot_render(Slot *slot, const Plan *plan, int source, Scratch *scratch);

/* The sums for one rendition's signature, if it has one. */
void vx_slot_sign(Slot *slot, const Plan *plan, int rendition);

/* Whether a pass with measure_batch runs on it. */
bool vx_slot_needs_batch(const Slot *slot, const Plan *plan);

/* One of the plan's batch_parts, for `count` slots that follow each other. */
void vx_slots_measure(const Slot *const *slots, int count, const Plan *plan, int part,
                      Scratch *scratch);

/* Parts of one measurement may run at the same time. */
VmafxStatus vx_slot_measure(Slot *slot, const Plan *plan, const Measurement *measurement, int part,
                            Scratch *scratch, VmafxError *error);

/* From the measurement's complete sums to its values. */
VmafxStatus vx_slot_score(Slot *slot, const Measurement *measurement, Scratch *scratch,
                          VmafxError *error);

void vx_slot_release(Slot *slot, int first_source, int end_source);
