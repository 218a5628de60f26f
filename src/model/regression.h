/* The numbers of one trained model, and the readers that fill them in. */
#pragma once

#include "model/model.h"

#define VX_MAX_KNOTS 10

#define vx_bad_model(error, ...) vx_fail(error, VMAFX_ERROR_MODEL, __VA_ARGS__)

/* A support vector regression with a radial kernel. */
typedef struct Svr {
    double gamma;
    double rho;
    size_t vector_count;
    const double *vectors; /* each is its coefficient, then a value for every feature */
} Svr;

typedef struct Point {
    double x;
    double y;
} Point;

typedef struct Transform {
    bool enabled;
    bool has_term[3];
    double term[3];
    size_t knot_count;
    Point knots[VX_MAX_KNOTS];
    bool at_most_input;
    bool at_least_input;
} Transform;

/* Where the chroma feature is 0, a value derived from the luma feature stands in for it. */
typedef struct ChromaCorrection {
    bool enabled;
    double strength;
    size_t chroma_feature;
    size_t luma_feature;
} ChromaCorrection;

typedef struct Regression {
    Svr svr;
    bool normalised;
    double slopes[1 + VX_MAX_MODEL_FEATURES]; /* the score's, then the features' */
    double intercepts[1 + VX_MAX_MODEL_FEATURES];
    ChromaCorrection correction;
    Transform transform;
    bool clipped;
    double clip[2];
} Regression;

/* Reads LIBSVM's text form. The C locale must be current. */
VmafxStatus vx_svr_read(Svr *svr, const char *text, size_t feature_count, Arena *arena,
                        VmafxError *error);

/* Reads a model file's text into the entries of `model`, which then point into `arena`. */
VmafxStatus vx_model_read(VmafxModel *model, const char *text, size_t size,
                          const VmafxModelConfig *config, Arena *arena, VmafxError *error);
