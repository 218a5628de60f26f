/* A network in ONNX Runtime, with one or two float32 inputs and one number as its output. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "learned/ort.h"

enum { MOST_TENSORS = 2, MOST_AXES = 4 };

typedef struct Shape {
    size_t axes;
    int64_t length[MOST_AXES]; /* negative where the network takes any */
} Shape;

typedef struct NetworkHost {
    const char *runtime; /* the path of ONNX Runtime's library, or NULL */
    unsigned card;       /* for the providers of NVIDIA and AMD */
} NetworkHost;

typedef struct Network {
    Ort ort;
    OrtObject environment;
    OrtObject session;
    OrtObject memory;
    const char *provider;
    unsigned card;
    const char *version;
    size_t input_count;
    char *input_names[MOST_TENSORS];
    Shape input_shapes[MOST_TENSORS];
    char *output_name;
    Arena arena;
} Network;

/* Close it even if this fails. */
VmafxStatus vx_network_open(Network *network, const VmafxLearnedConfig *config,
                            const NetworkHost *host, VmafxError *error);
void vx_network_close(Network *network);

/* Refuses a shape that one of the inputs does not take. */
VmafxStatus vx_network_accepts(const Network *network, const Shape *shape, VmafxError *error);

/* Each input has `shape`. Any number of threads may call this at once. */
VmafxStatus vx_network_run(const Network *network, float *const inputs[], const Shape *shape,
                           float *result, VmafxError *error);
