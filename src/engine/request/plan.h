/* The requests, merged into views and passes for the videos of one run. */
#pragma once

#include "base/text.h"
#include "engine/request/requests.h"
#include "picture/convert.h"

/* Source 0 is the reference, and source 1 + i is input i. */
#define VX_MAX_SOURCES (1 + VMAFX_MAX_INPUTS)

/* The most frames that an output may reach back or ahead. */
#define VX_MAX_BEFORE (VX_MAX_HISTORY + 8)
#define VX_MAX_AFTER 4

/* On which the videos are watched. */
typedef struct Screen {
    unsigned width; /* 0: none was named */
    unsigned height;
    bool phone;
    bool called_pq; /* see Viewing */
} Screen;

/* What is known of a source beyond its description. */
typedef struct SourceFacts {
    const char *file; /* or NULL */
    bool image;       /* these three: see Side */
    bool still;
    bool floating;
    bool range_assumed; /* by its reader */
    bool coded;         /* then its codec defines that range */
} SourceFacts;

typedef struct PlanSetup {
    const VmafxVideo *videos[VX_MAX_SOURCES]; /* the reference's may be NULL */
    const Target *targets[VMAFX_MAX_INPUTS];  /* NULL: as vx_pair_target has it */
    const SourceFacts *facts;                 /* of each source */
    VmafxSpelling spelling;
    int inputs;
    const int *numbers; /* the context's for each input; NULL if it has only one */
    ScaleMethod scale;
    bool as_given; /* the videos are alike, and scored in their own format even if it is grey */
    bool signs;    /* frames also get the sums for their signatures */
    bool signs_unselected; /* even distorted frames that subsampling drops */
    Isa isa;
    int parts_wanted;
    int threads;
    bool one_frame;
} PlanSetup;

/* One form in which pairs are measured. They share the reference's picture and the work on it. */
typedef struct View {
    Target target;
    Format format;
    uint32_t input_bits;
    int inputs;
    int input_numbers[VMAFX_MAX_INPUTS];
    int context_numbers[VMAFX_MAX_INPUTS]; /* of the same inputs, for warnings and file names */
    unsigned planes[2];                    /* of the reference, and of a distorted input */
    int history[2];
    int first_rendition; /* the reference's; its inputs' follow */
    bool signs;
    size_t patches_at; /* in the sums: those of each rendition */
} View;

/* One source in one view. */
typedef struct Rendition {
    int source;
    const View *view;
    unsigned planes; /* 0: it is not read, and has no conversion */
    Conversion conversion;
} Rendition;

typedef struct Source {
    Format stored;
    unsigned planes;
    int history;
} Source;

/* A pass over one view, and where its results lie in a frame's buffers. */
typedef struct Measurement {
    Pass pass;
    const View *view;
    Metric twin; /* what pass.metric points to, if it runs in Rust */
    const Instance *instances[VX_MAX_VARIANTS];
    size_t sums_at;   /* in bytes */
    size_t values_at; /* in doubles */

    /* For the receipt. */
    const char *backend;
    const char *dispatch; /* NULL on the CPU */
} Measurement;

typedef struct Plan {
    Isa isa;
    bool signs_unselected;
    int inputs;
    Source sources[VX_MAX_SOURCES];
    const View *first_view[VMAFX_MAX_INPUTS]; /* of each input, which has at least one */
    View *views;
    int view_count;
    Rendition *renditions;
    int rendition_count;
    Measurement *measurements;
    int measurement_count;
    Arena arena;

    /* Over all measurements. */
    size_t sums_size;
    size_t lasting_sums_size; /* those that the ledger reads, which come first */
    size_t value_count;
    size_t scratch_size;
    size_t largest_split_sums; /* of a pass with several parts */
    size_t handover_size;
    int batch;       /* the most frames that all passes with measure_batch take; 0 if none has it */
    int batch_parts; /* of those passes together */
    int history;
    int frames_before;
    int frames_after;
} Plan;

/* The form in which a pair is measured, unless a metric has its own. */
Target vx_plan_target(const PlanSetup *setup, int input);

/* For messages: a file's name in quotes, "the reference", or a distorted input's number. */
typedef struct SourceName {
    char text[512];
} SourceName;

static inline SourceName vx_source_name(const PlanSetup *setup, int source)
{
    SourceName name = {"the reference"};
    if (setup->facts[source].file)
        vx_format(name.text, sizeof name.text, "\"%.500s\"", setup->facts[source].file);
    else if (source)
        vx_format(name.text, sizeof name.text, "distorted input %d",
                  setup->numbers ? setup->numbers[source - 1] : 0);
    return name;
}

/* Free the plan even if this fails. */
VmafxStatus vx_plan_make(Plan *plan, const Requests *requests, const PlanSetup *setup,
                         Warnings *warnings, VmafxError *error);
void vx_plan_free(Plan *plan);

/* A rough cost of scoring a frame of every input on one core; `on_gpu` counts only what a GPU could
 * take over. */
double vx_plan_frame_seconds(const Plan *plan, bool on_gpu);

/* An input's first view, unless no metric compares its samples. */
const View *vx_measured_view(const Plan *plan, int input);

/* An input's place among those of a view that has it. */
static inline int vx_place_in_view(const View *view, int input)
{
    return __builtin_popcount(view->input_bits & ((1U << input) - 1));
}

static inline const Rendition *vx_rendition_of(const Plan *plan, const View *view, int source)
{
    const int place = source ? 1 + vx_place_in_view(view, source - 1) : 0;
    return &plan->renditions[view->first_rendition + place];
}

/* Where a frame's buffer of values holds one result. `place` is the input's in the view. */
static inline size_t vx_values_at(const Measurement *measurement, int place, int variant)
{
    return measurement->values_at +
           (size_t)(place * measurement->pass.variant_count + variant) * VX_MAX_OUTPUTS;
}
