/* libvmaf's interface, served by vmafx: models and bootstrap collections. */
#ifndef VMAFX_LIBVMAF_MODEL_H
#define VMAFX_LIBVMAF_MODEL_H

#include <stdint.h>

#include "feature.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafModel VmafModel;
typedef struct VmafModelCollection VmafModelCollection;

enum VmafModelFlags {
    VMAF_MODEL_FLAGS_DEFAULT = 0,
    VMAF_MODEL_FLAG_DISABLE_CLIP = 1,
    VMAF_MODEL_FLAG_ENABLE_TRANSFORM = 2,
    VMAF_MODEL_FLAG_DISABLE_TRANSFORM = 4, /* has no effect */
};

typedef struct VmafModelConfig {
    const char *name; /* of the series that holds the score; NULL means "vmaf" */
    uint64_t flags;
} VmafModelConfig;

enum VmafModelCollectionScoreType {
    VMAF_MODEL_COLLECTION_SCORE_UNKNOWN,
    VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP,
};

typedef struct VmafModelCollectionScore {
    enum VmafModelCollectionScoreType type;
    struct {
        double bagging_score;
        double stddev;
        struct {
            struct {
                double lo;
                double hi;
            } p95;
        } ci;
    } bootstrap;
} VmafModelCollectionScore;

/* A single model, built in or from a JSON file. A collection is refused. */
int vmaf_model_load(VmafModel **model, VmafModelConfig *config, const char *version);
int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *config, const char *path);

/* Sets options on the features that `extractor` provides, and consumes the dictionary. Call it
 * before registering the model, which is when the values are checked. */
int vmaf_model_feature_overload(VmafModel *model, const char *extractor,
                                VmafFeatureDictionary *options);

void vmaf_model_destroy(VmafModel *model);

/* A collection comes as two objects to destroy: its main model, and its members. */
int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *config, const char *version);
int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *config, const char *path);

/* As vmaf_model_feature_overload, for both objects. */
int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *extractor, VmafFeatureDictionary *options);

void vmaf_model_collection_destroy(VmafModelCollection *collection);

#ifdef __cplusplus
}
#endif

#endif
