/* Trained models as the engine sees them: which features they read, and the way to a score. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "picture/description.h"

#define VX_MAX_MODEL_FEATURES 64

typedef struct ModelFeature {
    const char *key;            /* an output's key, such as VMAF_integer_feature_adm2_score */
    const VmafxOption *options; /* from the model file, as text */
    size_t option_count;
} ModelFeature;

/* A single model, or one entry of a collection. Constant once loaded. */
typedef struct ModelEntry {
    const ModelFeature *features;
    size_t feature_count;
    const struct Regression *regression;
} ModelEntry;

typedef struct ModelOverload {
    char *extractor; /* for vx_free: the option's strings follow it */
    VmafxOption option;
} ModelOverload;

/* The one conversion target that is defined, at 4:2:0. Its size follows from a display's height. */
#define VX_TARGET_COLOURS                                                                          \
    ((Colours){VMAFX_RANGE_LIMITED, MATRIX_ICTCP, TRANSFER_PQ, PRIMARIES_BT2020})
enum { TARGET_DEPTH = 16, TARGET_UNSCALED = 1, TARGET_WIDEST_SHAPE = 4 };

/* What both inputs are converted to before a model reads them. */
typedef struct ModelTarget {
    unsigned display; /* 1080, 2160 or TARGET_UNSCALED; 0 if they are not converted */
    Colours assumed;  /* of an untagged pair; or all unknown */
} ModelTarget;

/* A picture's shorter side becomes the display's height, and its longer one stays in proportion,
 * as an even number. */
static inline VmafxFormat vx_target_format(unsigned display, VmafxFormat own)
{
    if (display == TARGET_UNSCALED)
        return (VmafxFormat){own.width, own.height, TARGET_DEPTH, VMAFX_CHROMA_420};
    const uint64_t shorter = VX_MIN(own.width, own.height);
    const uint64_t longer = VX_MAX(own.width, own.height);
    const unsigned side = (unsigned)(2 * ((longer * display + shorter) / (2 * shorter)));
    const bool upright = own.width < own.height;
    return (VmafxFormat){upright ? display : side, upright ? side : display, TARGET_DEPTH,
                         VMAFX_CHROMA_420};
}

/* A model that was not named stands in for the one that will suit the videos. */
typedef enum ModelChoice { MODEL_NAMED, MODEL_DEFAULT, MODEL_ANY_V1 } ModelChoice;

struct VmafxModel {
    const char *name;   /* of its series */
    const char *source; /* the built-in name or the path */
    bool built_in;
    ModelChoice choice;
    bool disable_clip;
    bool enable_transform;
    ModelTarget target;
    char sha256[65];
    const char *known_as;      /* the built-in model that has these bytes; or NULL */
    unsigned display_height;   /* of the display that it was trained for; 0 if unknown */
    const ModelEntry *entries; /* entry 0, then the bootstrap members */
    size_t entry_count;
    ModelOverload *overloads; /* the engine applies them after a feature's own options */
    size_t overload_count;
    size_t overload_capacity;
    struct ModelData *data; /* owns the entries; shared among copies */
};

/* An independent model with the same name and overloads, for vmafx_model_destroy. */
VmafxStatus vx_model_copy(VmafxModel **copy, const VmafxModel *model, VmafxError *error);
VmafxStatus vx_model_copy_options(VmafxModel *to, const VmafxModel *from, VmafxError *error);

/* From features, in the entry's order, to the score before transform and clip. */
double vx_model_regress(const ModelEntry *entry, const double *features);

/* Transform and clip. */
double vx_model_rescale(const ModelEntry *entry, double regressed);

enum { BOOTSTRAP_BAGGING, BOOTSTRAP_STDDEV, BOOTSTRAP_CI_LOW, BOOTSTRAP_CI_HIGH, BOOTSTRAP_COUNT };

/* `regressed` holds one value for each member, entry 0 left out, and may be reordered. */
void vx_model_bootstrap(const VmafxModel *model, double *regressed,
                        double statistics[BOOTSTRAP_COUNT]);

/* The built-in models, present or missing, with their viewing conditions: {"models": [{name,
 * description, display_height, viewing_distance, default, available, sha256, remedy if missing}]}.
 * NULL if out of memory. */
struct json_t *vx_models_describe(void);
