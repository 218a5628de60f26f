/* A learned model: a network and its sidecar. */
#pragma once

#include "learned/network.h"
#include "learned/sidecar.h"
#include "metric/metric.h"

enum { LEARNED_LOG_RANK = 3 };

typedef struct Learned {
    struct Learned *next;
    const char *path;
    char sha256[65];
    Sidecar sidecar;
    Network network;

    /* To the engine, a model on luma is a metric whose options are this structure. */
    Metric metric;
    Output outputs[2];
    Arena arena;
} Learned;

VmafxStatus vx_learned_load(Learned **result, const VmafxLearnedConfig *config,
                            const NetworkHost *host, VmafxError *error);
void vx_learned_free(Learned *learned);

/* For a model on features, given in the sidecar's order. */
VmafxStatus vx_learned_predict(const Learned *learned, const double *features, double *score,
                               VmafxError *error);

/* For a model on luma: checks the network's inputs and fills in `metric`. */
VmafxStatus vx_learned_make_metric(Learned *learned, VmafxError *error);
