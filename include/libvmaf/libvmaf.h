/*
 * libvmaf's interface, version 3.2, served by vmafx. New programs are better off with vmafx.h.
 *
 *     vmaf_init -> vmaf_use_... -> vmaf_read_pictures for each pair, then with two NULLs
 *               -> vmaf_score_... -> vmaf_write_output -> vmaf_close
 *
 * An int result is 0 or a negative errno value. One thread at a time drives a context.
 */
#ifndef VMAFX_LIBVMAF_H
#define VMAFX_LIBVMAF_H

#include <stdint.h>
#include <stdio.h>

#include "feature.h"
#include "model.h"
#include "picture.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Messages up to the chosen level go to standard error. */
enum VmafLogLevel {
    VMAF_LOG_LEVEL_NONE,
    VMAF_LOG_LEVEL_ERROR,
    VMAF_LOG_LEVEL_WARNING,
    VMAF_LOG_LEVEL_INFO,
    VMAF_LOG_LEVEL_DEBUG,
};

enum VmafOutputFormat {
    VMAF_OUTPUT_FORMAT_NONE,
    VMAF_OUTPUT_FORMAT_XML,
    VMAF_OUTPUT_FORMAT_JSON,
    VMAF_OUTPUT_FORMAT_CSV,
    VMAF_OUTPUT_FORMAT_SUB,
};

enum VmafPoolingMethod {
    VMAF_POOL_METHOD_UNKNOWN,
    VMAF_POOL_METHOD_MIN,
    VMAF_POOL_METHOD_MAX,
    VMAF_POOL_METHOD_MEAN,
    VMAF_POOL_METHOD_HARMONIC_MEAN,
    VMAF_POOL_METHOD_NB,
};

typedef struct VmafConfiguration {
    enum VmafLogLevel log_level;
    unsigned n_threads;   /* 0: all work happens inside the calls */
    unsigned n_subsample; /* score the frames whose index is a multiple of this; 0 or 1: all */
    uint64_t cpumask;     /* set bits turn off instruction sets, as `vmaf --cpumask` does */
    uint64_t gpumask;     /* anything but 0 keeps the work on the CPU */
} VmafConfiguration;

typedef struct VmafPictureConfiguration {
    struct {
        unsigned w;
        unsigned h;
        unsigned bpc;
        enum VmafPixelFormat pix_fmt;
    } pic_params;
    unsigned pic_cnt;
} VmafPictureConfiguration;

typedef struct VmafContext VmafContext;

const char *vmaf_version(void);

int vmaf_init(VmafContext **context, VmafConfiguration config);
int vmaf_close(VmafContext *context);

/* Registration comes before the first pair. Models stay the caller's. */
int vmaf_use_features_from_model(VmafContext *context, VmafModel *model);
int vmaf_use_features_from_model_collection(VmafContext *context, VmafModelCollection *collection);

/* `options` may be NULL. It is consumed only on success. */
int vmaf_use_feature(VmafContext *context, const char *extractor, VmafFeatureDictionary *options);

/* Stores a value of the caller's. Each key and index is written once. */
int vmaf_import_feature_score(VmafContext *context, const char *key, double value, unsigned index);

/* A pool of pictures, which come with stale contents. Fetching blocks while the caller holds
 * `pic_cnt` of them. */
int vmaf_preallocate_pictures(VmafContext *context, VmafPictureConfiguration config);
int vmaf_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture);

/* Submits a pair; indices rise. Success consumes both pictures, and failure neither. Two NULLs end
 * the video and wait for all its scores. */
int vmaf_read_pictures(VmafContext *context, VmafPicture *reference, VmafPicture *distorted,
                       unsigned index);

/* Scores of one frame. They fail until the frames that they depend on are done. */
int vmaf_feature_score_at_index(VmafContext *context, const char *key, double *score,
                                unsigned index);
int vmaf_score_at_index(VmafContext *context, VmafModel *model, double *score, unsigned index);
int vmaf_score_at_index_model_collection(VmafContext *context, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index);

/* Scores pooled over the frames `first` to `last`, inclusive. */
int vmaf_feature_score_pooled(VmafContext *context, const char *key, enum VmafPoolingMethod method,
                              double *score, unsigned first, unsigned last);
int vmaf_score_pooled(VmafContext *context, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned first, unsigned last);
int vmaf_score_pooled_model_collection(VmafContext *context, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned first,
                                       unsigned last);

/* Writes the scores as they stand. A model's are among them once they have been asked for. */
int vmaf_write_output(VmafContext *context, const char *path, enum VmafOutputFormat format);

#ifdef __cplusplus
}
#endif

#endif
