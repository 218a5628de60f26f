/* What a run has been asked for: metrics with their options, and models. */
#pragma once

#include "learned/learned.h"
#include "metric/metric.h"
#include "model/viewing.h"

#define VX_KEY_SIZE 256

enum { ASKED_BY_V1 = 1, ASKED_BY_DEFAULT_MODEL = 2, ASKED_OTHERWISE = 4 };

/* A metric with one set of options. Requests with the same output names and target merge. */
typedef struct Instance {
    struct Instance *next;
    const Metric *metric;
    void *options;
    char suffix[VX_KEY_SIZE];
    bool rust;
    bool asked;           /* for as a feature, and not only by a model */
    unsigned askers;      /* so that it can go with a model that is replaced */
    unsigned target;      /* the `display` of the ModelTarget in which it reads the pair; or 0 */
    bool at_420;          /* whatever chroma the pair is scored at */
    uint32_t absent_bits; /* of the run's inputs that do not get it */
} Instance;

typedef struct ModelRequest {
    struct ModelRequest *next;
    VmafxModel *model;
    unsigned predict;
    bool at_420; /* these two: as of an Instance */
    uint32_t absent_bits;
} ModelRequest;

typedef struct Requests {
    Instance *instances;
    ModelRequest *models;
    Learned *learned;
    bool borrows; /* the learned models, from other requests */
    bool lenient;
    bool rust; /* every metric that has a twin uses it */
    Warnings *warnings;
    Arena arena;
} Requests;

VmafxStatus vx_request_feature(Requests *requests, const char *extractor,
                               const VmafxOption *options, size_t option_count, VmafxError *error);
VmafxStatus vx_request_model(Requests *requests, const VmafxModel *model, unsigned predict,
                             VmafxError *error);
/* Takes over the model, whatever the result. */
VmafxStatus vx_request_learned(Requests *requests, Learned *learned, VmafxError *error);
void vx_requests_free(Requests *requests);

/* For requests that are made from others, which were checked. The model is the caller's to fill in;
 * NULL if out of memory. */
ModelRequest *vx_append_model(Requests *requests, unsigned predict, uint32_t absent_bits);
VmafxStatus vx_request_features_of(Requests *requests, const ModelRequest *request,
                                   VmafxError *error);
VmafxStatus vx_request_instance(Requests *requests, const Instance *instance, VmafxError *error);

static inline unsigned vx_asker_of(const VmafxModel *model)
{
    return vx_model_is_v1(model)            ? ASKED_BY_V1
           : model->choice == MODEL_DEFAULT ? ASKED_BY_DEFAULT_MODEL
                                            : ASKED_OTHERWISE;
}

static inline bool vx_is_absent(uint32_t absent_bits, int input)
{
    return absent_bits >> input & 1;
}

/* An output's key in the table and its name in logs. */
void vx_output_names(const Instance *instance, const Output *output, char key[VX_KEY_SIZE],
                     char name[VX_KEY_SIZE]);

/* Where a series would be written in two views, that in a model's target gets this name. */
void vx_name_in_target(const char *name, unsigned target, char marked[VX_KEY_SIZE]);

/* The key of the series that a model reads for one of its features. */
VmafxStatus vx_feature_key(const VmafxModel *model, const ModelFeature *feature,
                           char key[VX_KEY_SIZE], VmafxError *error);

/* The name in logs of the output that has this key; the key itself if there is none. */
const char *vx_short_name(const char *key);
