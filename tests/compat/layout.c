/* The layouts that programs built against libvmaf 3 have compiled in. The two short includes need
 * the second include path of libvmaf.pc. */
#include <libvmaf.h>
#include <libvmaf/version.h>
#include <libvmaf_cuda.h>

#define SAME(a, b) _Static_assert((a) == (b), #a " is not " #b)
#define FIELD(type, field, offset, size)                                                           \
    SAME(offsetof(struct type, field), offset);                                                    \
    SAME(sizeof(((type *)0)->field), size)

#if __SIZEOF_POINTER__ == 8
SAME(sizeof(VmafConfiguration), 32);
FIELD(VmafConfiguration, log_level, 0, 4);
FIELD(VmafConfiguration, n_threads, 4, 4);
FIELD(VmafConfiguration, n_subsample, 8, 4);
FIELD(VmafConfiguration, cpumask, 16, 8);
FIELD(VmafConfiguration, gpumask, 24, 8);

SAME(sizeof(VmafPicture), 112);
FIELD(VmafPicture, pix_fmt, 0, 4);
FIELD(VmafPicture, bpc, 4, 4);
FIELD(VmafPicture, w, 8, 12);
FIELD(VmafPicture, h, 20, 12);
FIELD(VmafPicture, stride, 32, 24);
FIELD(VmafPicture, data, 56, 24);
FIELD(VmafPicture, ref, 80, 8);
FIELD(VmafPicture, priv, 88, 8);
FIELD(VmafPicture, color, 96, 16);

SAME(sizeof(VmafPictureWrapped), 80);
FIELD(VmafPictureWrapped, pix_fmt, 0, 4);
FIELD(VmafPictureWrapped, bpc, 4, 4);
FIELD(VmafPictureWrapped, w, 8, 4);
FIELD(VmafPictureWrapped, h, 12, 4);
FIELD(VmafPictureWrapped, data, 16, 24);
FIELD(VmafPictureWrapped, stride, 40, 24);
FIELD(VmafPictureWrapped, cookie, 64, 8);
FIELD(VmafPictureWrapped, release_picture, 72, 8);

SAME(sizeof(VmafModelConfig), 16);
FIELD(VmafModelConfig, name, 0, 8);
FIELD(VmafModelConfig, flags, 8, 8);

SAME(sizeof(VmafModelCollectionScore), 40);
FIELD(VmafModelCollectionScore, type, 0, 4);
FIELD(VmafModelCollectionScore, bootstrap.bagging_score, 8, 8);
FIELD(VmafModelCollectionScore, bootstrap.stddev, 16, 8);
FIELD(VmafModelCollectionScore, bootstrap.ci.p95.lo, 24, 8);
FIELD(VmafModelCollectionScore, bootstrap.ci.p95.hi, 32, 8);

SAME(sizeof(VmafCudaConfiguration), 8);
FIELD(VmafCudaConfiguration, cu_ctx, 0, 8);
#endif

SAME(sizeof(VmafColor), 16);
FIELD(VmafColor, range, 0, 4);
FIELD(VmafColor, primaries, 4, 4);
FIELD(VmafColor, trc, 8, 4);
FIELD(VmafColor, matrix, 12, 4);

SAME(sizeof(VmafPictureConvertTarget), 36);
FIELD(VmafPictureConvertTarget, pix_fmt, 0, 4);
FIELD(VmafPictureConvertTarget, bpc, 4, 4);
FIELD(VmafPictureConvertTarget, w, 8, 4);
FIELD(VmafPictureConvertTarget, h, 12, 4);
FIELD(VmafPictureConvertTarget, color, 16, 16);
FIELD(VmafPictureConvertTarget, resample_filter, 32, 4);

#define PICTURE_CONFIGURATION(type, last)                                                          \
    SAME(sizeof(type), 20);                                                                        \
    FIELD(type, pic_params.w, 0, 4);                                                               \
    FIELD(type, pic_params.h, 4, 4);                                                               \
    FIELD(type, pic_params.bpc, 8, 4);                                                             \
    FIELD(type, pic_params.pix_fmt, 12, 4);                                                        \
    FIELD(type, last, 16, 4)
PICTURE_CONFIGURATION(VmafPictureConfiguration, pic_cnt);
PICTURE_CONFIGURATION(VmafCudaPictureConfiguration, pic_prealloc_method);

#define FROM_0_TO_3(prefix, a, b, c, d)                                                            \
    _Static_assert(prefix##a == 0 && prefix##b == 1 && prefix##c == 2 && prefix##d == 3, #prefix)
#define FROM_0_TO_4(prefix, a, b, c, d, e)                                                         \
    FROM_0_TO_3(prefix, a, b, c, d);                                                               \
    SAME(prefix##e, 4)
FROM_0_TO_4(VMAF_LOG_LEVEL, _NONE, _ERROR, _WARNING, _INFO, _DEBUG);
FROM_0_TO_4(VMAF_OUTPUT_FORMAT, _NONE, _XML, _JSON, _CSV, _SUB);
FROM_0_TO_4(VMAF_POOL_METHOD, _UNKNOWN, _MIN, _MAX, _MEAN, _HARMONIC_MEAN);
FROM_0_TO_4(VMAF_PIX_FMT, _UNKNOWN, _YUV420P, _YUV422P, _YUV444P, _YUV400P);
FROM_0_TO_3(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD, _NONE, _DEVICE, _HOST, _HOST_PINNED);
FROM_0_TO_3(VMAF_COLOR_PRIMARIES, _UNKNOWN, _BT709, _BT2020, _SMPTE432);
FROM_0_TO_3(VMAF_COLOR_MATRIX, _UNKNOWN, _BT709, _BT2020_NCL, _ICTCP);
FROM_0_TO_3(VMAF_RESAMPLE, _DEFAULT, _BILINEAR, _BICUBIC, _LANCZOS);
SAME(VMAF_COLOR_RANGE_LIMITED * 10 + VMAF_COLOR_RANGE_FULL, 12);
SAME(VMAF_COLOR_TRC_BT709 * 10 + VMAF_COLOR_TRC_SMPTE2084, 12);
SAME(VMAF_POOL_METHOD_NB, 5);
SAME(VMAF_MODEL_FLAGS_DEFAULT, 0);
SAME(VMAF_MODEL_FLAG_DISABLE_CLIP, 1);
SAME(VMAF_MODEL_FLAG_ENABLE_TRANSFORM, 2);
SAME(VMAF_MODEL_FLAG_DISABLE_TRANSFORM, 4);
SAME(VMAF_MODEL_COLLECTION_SCORE_UNKNOWN, 0);
SAME(VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP, 1);
SAME(VMAF_API_VERSION_MAJOR * 100 + VMAF_API_VERSION_MINOR * 10 + VMAF_API_VERSION_PATCH, 320);
