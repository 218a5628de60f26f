/* The inputs of one call to vmafx_score_files, and what was found out about them. One group of them
 * is open at a time. */
#pragma once

#include "comparison/recipe.h"
#include "comparison/settings.h"
#include "engine/context.h"
#include "engine/request/suit.h"
#include "engine/run.h"
#include "media/media.h"

/* What reading an input showed. */
typedef struct Findings {
    uint64_t first_damaged; /* the file's frame numbers plus 1; 0: none */
    uint64_t first_reshaped;
    uint64_t first_retagged;
    bool ended;
    uint64_t frames;             /* in the file, once it has ended */
    const struct Input *shorter; /* of this input and the reference, if one ended first */
    bool on_device;              /* a GPU decoded frames of it */
    const char *fallback;        /* why software took over from the GPU */
} Findings;

/* The reference or a distorted input. Its frames count from the first that is not skipped. */
typedef struct Input {
    int number; /* the context's, as in warnings; VX_WHOLE_RUN for the reference */
    int place;  /* among the group's distorted inputs, as the plan counts; -1 for the reference */
    VmafxInput given;
    Recipe *recipe;               /* the reference has that of the group's first pair */
    Treatment *treatment;         /* its part of that */
    const struct Input *opposite; /* the other side of that pair; or NULL */
    Stream *stream;
    Media media;
    Findings findings;
    const char *software_only; /* why a GPU that could decode does not; or NULL */
} Input;

typedef struct Comparison {
    VmafxContext *context;
    VmafxFiles files;
    Settings settings;
    Recipes *recipes;
    int steps_done; /* by vx_for_each_group */
    void *step_data;
    Streams streams;
    const char *deinterlacer; /* with which the reference is open */

    /* The group. */
    Input inputs[VX_MAX_SOURCES]; /* the reference first, if there is one */
    Input *reference;             /* or NULL */
    Input *distorted;             /* the first of them */
    Input *end;
    Run run;
    bool is_watched;           /* by the matcher, which also wants frames that have no partner */
    unsigned engines;          /* that decode, in each GPU */
    atomic_uint_fast64_t done; /* frames, for the caller */
    uint64_t total;
    uint64_t reported; /* the last count that the caller was given, over all rounds */

    /* The frames of other rounds, for the caller. */
    uint64_t done_before;
    uint64_t total_after;
} Comparison;

/* Checks the options, and opens no file yet. Close it even if this fails. */
VmafxStatus vx_comparison_open(Comparison **opened, VmafxContext *context, const VmafxFiles *files,
                               VmafxError *error);
void vx_comparison_close(Comparison *comparison);

/* The reference (VX_WHOLE_RUN) or a distorted input, in whichever form the caller gave it. */
VmafxStatus vx_given_input(const VmafxFiles *files, int number, VmafxInput *given,
                           VmafxError *error);

/* Takes one step for each input: `step` sees every group of at most VMAFX_MAX_INPUTS that share
 * the reference, open. It may shrink its group; those that it leaves out come again. */
typedef VmafxStatus GroupStep(Comparison *comparison, VmafxError *error);
VmafxStatus vx_for_each_group(Comparison *comparison, GroupStep *step, VmafxError *error);

/* Keeps the group's first `count` distorted inputs, of which nothing may have been read. */
void vx_shrink_group(Comparison *comparison, int count);

/* Whether the inputs could be opened again for another group. */
bool vx_can_read_again(const Comparison *comparison);

/* Excuses an input from all steps. */
void vx_leave_out(Comparison *comparison, unsigned number);

/* The inputs that wait for the current step, less the open ones. */
unsigned vx_inputs_waiting(const Comparison *comparison);

static inline int vx_group_size(const Comparison *comparison)
{
    return (int)(comparison->end - comparison->distorted);
}

/* The group, and the reference if there is one. */
static inline int vx_open_input_count(const Comparison *comparison)
{
    return (int)(comparison->end - comparison->inputs);
}

static inline const SideSettings *vx_settings_of(const Comparison *comparison, const Input *input)
{
    const Settings *settings = &comparison->settings;
    return input == comparison->reference ? &settings->reference : &settings->distorted;
}

/* As it is scored, where `media.video` is as the file has it. */
static inline const VmafxVideo *vx_video_of(const Input *input)
{
    return &input->treatment->video;
}

/* Of the pair that a distorted input makes, once its format is chosen. */
static inline Viewing vx_viewing_in(const Comparison *comparison, const Input *input)
{
    const Recipe *recipe = input->recipe;
    return vx_viewing_of(&comparison->settings.display.screen,
                         comparison->reference ? &recipe->reference.video : NULL,
                         &recipe->distorted.video, recipe->target.format);
}

static inline bool vx_reads_own_colours(const Comparison *comparison, const Input *input)
{
    const Viewing viewing = vx_viewing_in(comparison, input);
    return vx_context_reads_own_colours(comparison->context, &viewing);
}

/* The engine's number for an input. */
static inline int vx_source_of(const Input *input)
{
    return 1 + input->place;
}

static inline bool vx_is_coded(const Input *input)
{
    return *input->media.codec;
}

/* So far, those that subsampling drops included. */
static inline uint64_t vx_frames_compared(const Comparison *comparison, const Input *input)
{
    return comparison->run.ledger->books[input->place]->frames_summed;
}

/* Adds what a later part of the input showed. */
void vx_findings_add(Findings *findings, const Findings *later);
