/* What the tests of libvmaf's interface share. They use nothing but its headers. */
#pragma once

#include "../support/unit.h"

#include <errno.h>
#include <libvmaf/libvmaf_cuda.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { WIDTH = 176, HEIGHT = 144, FRAMES = 4 };

/* libvmaf's scores for the pairs that paint() makes. */
#define VMAF_OF_FRAME_1 97.971704436308187
#define VMAF_MEAN 96.82551387191333

#define assert_done(call) assert_int_equal(call, 0)
#define assert_refused(call) assert_int_equal(call, -EINVAL)
#define assert_score(value, expected)                                                              \
    do {                                                                                           \
        if (!(fabs((value) - (expected)) <= 1e-11))                                                \
            fail_msg("%s is %.17g, not %.17g", #value, value, (double)(expected));                 \
    } while (0)

static inline VmafContext *open_context(VmafConfiguration config)
{
    VmafContext *context = NULL;
    assert_done(vmaf_init(&context, config));
    return context;
}

static inline VmafModel *load_model(const char *version, const char *name)
{
    VmafModel *model = NULL;
    assert_done(vmaf_model_load(&model, &(VmafModelConfig){.name = name}, version));
    return model;
}

static inline VmafFeatureDictionary *one_option(const char *key, const char *value)
{
    VmafFeatureDictionary *options = NULL;
    assert_done(vmaf_feature_dictionary_set(&options, key, value));
    return options;
}

/* A moving texture in the luma of an 8-bit picture; the distorted one is coarser. */
static inline void paint(VmafPicture *picture, unsigned index, bool distorted)
{
    for (unsigned y = 0; y < picture->h[0]; y++) {
        uint8_t *row = (uint8_t *)picture->data[0] + y * picture->stride[0];
        for (unsigned x = 0; x < picture->w[0]; x++) {
            const unsigned moved = x + index * index;
            const unsigned value = 40 + (moved * moved / 32 + y * y / 16) % 128 + (moved ^ y) % 16;
            row[x] = (uint8_t)(distorted ? value / 24 * 24 + 12 : value);
        }
    }
}

typedef int FetchFunction(VmafContext *context, VmafPicture *picture);

static inline int allocate(VmafContext *context, VmafPicture *picture)
{
    (void)context;
    return vmaf_picture_alloc(picture, VMAF_PIX_FMT_YUV420P, 8, WIDTH, HEIGHT);
}

/* Submits one pair, and checks who owns it afterwards. */
static inline int submit_from(FetchFunction *fetch, VmafContext *context, unsigned index)
{
    VmafPicture pair[2];
    for (int i = 0; i < 2; i++) {
        assert_done(fetch(context, &pair[i]));
        paint(&pair[i], index, i);
    }
    const int result = vmaf_read_pictures(context, &pair[0], &pair[1], index);
    for (int i = 0; i < 2; i++) {
        if (result == 0)
            assert_memory_equal(&pair[i], &(VmafPicture){0},
                                offsetof(VmafPicture, priv) + sizeof(void *));
        else
            assert_done(vmaf_picture_unref(&pair[i]));
    }
    return result;
}

static inline int submit(VmafContext *context, unsigned index)
{
    return submit_from(allocate, context, index);
}

static inline int flush(VmafContext *context)
{
    return vmaf_read_pictures(context, NULL, NULL, 0);
}

static inline void submit_all(FetchFunction *fetch, VmafContext *context)
{
    for (unsigned index = 0; index < FRAMES; index++)
        assert_done(submit_from(fetch, context, index));
    assert_done(flush(context));
}

static inline double mean_of(VmafContext *context, VmafModel *model)
{
    double score = NAN;
    assert_done(vmaf_score_pooled(context, model, VMAF_POOL_METHOD_MEAN, &score, 0, FRAMES - 1));
    return score;
}

/* A whole run of the default model, ended in FFmpeg's order. */
static inline void score_and_close(FetchFunction *fetch, VmafContext *context)
{
    VmafModel *model = load_model("vmaf_v0.6.1", NULL);
    assert_done(vmaf_use_features_from_model(context, model));
    submit_all(fetch, context);
    assert_score(mean_of(context, model), VMAF_MEAN);
    vmaf_model_destroy(model);
    assert_done(vmaf_close(context));
}
