/* One pass of one metric, run on a scene without the engine. */
#pragma once

#include "cases.h"
#include "scene.h"

typedef struct Setting {
    Isa isa;
    int parts;
    int first_input; /* with `inputs`, which of the scene's inputs */
    int inputs;
    int only_variant;    /* or -1 for all */
    const char *backend; /* the GPU back end that measures; NULL: the CPU */
} Setting;

typedef struct Trial {
    Pass pass;
    Side sides[1 + VMAFX_MAX_INPUTS];
    Warnings warnings;
    Frames frames;
    void *scratch;
    uint64_t *sums;
    uint64_t *part_sums;
} Trial;

/* The metric of this name, built in or registered; or NULL. */
const Metric *trial_metric(const char *name);

/* Call trial_close whatever the result. */
VmafxStatus trial_plan(Trial *trial, const KernelCase *kernel, const Scene *scene, Setting setting,
                       VmafxError *error);
void trial_measure(Trial *trial);
VmafxStatus trial_digest(Trial *trial, VmafxError *error);

/* Outputs that the options leave out, or that need other frames, read as 0. */
void trial_score(const Trial *trial, int input, int variant, double values[VX_MAX_OUTPUTS]);
void trial_close(Trial *trial);
