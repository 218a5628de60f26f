/* What programs built against vmafx.h have compiled in. Lines are only ever added. */
#include "vmafx.h"

#define SAME(a, b) _Static_assert((a) == (b), #a " is not " #b)
#define FIELD(type, field, offset) SAME(offsetof(type, field), offset)

#if __SIZEOF_POINTER__ == 8
SAME(sizeof(VmafxError), 1024);
FIELD(VmafxError, message, 4);

FIELD(VmafxModelConfig, version, 8);
FIELD(VmafxModelConfig, path, 16);
FIELD(VmafxModelConfig, name, 24);
FIELD(VmafxModelConfig, disable_clip, 32);
FIELD(VmafxModelConfig, enable_transform, 33);

FIELD(VmafxConfig, threads, 8);
FIELD(VmafxConfig, subsample, 12);
FIELD(VmafxConfig, inputs, 16);
FIELD(VmafxConfig, cpu_mask, 24);
FIELD(VmafxConfig, backend, 32);
FIELD(VmafxConfig, default_backend, 40);
FIELD(VmafxConfig, excluded_backends, 48);
FIELD(VmafxConfig, device, 56);
FIELD(VmafxConfig, device_context, 64);
FIELD(VmafxConfig, feature_impl, 72);
FIELD(VmafxConfig, lenient, 80);
FIELD(VmafxConfig, on_warning, 88);
FIELD(VmafxConfig, user, 96);

SAME(sizeof(VmafxOption), 16);
FIELD(VmafxOption, value, 8);

FIELD(VmafxLearnedConfig, path, 8);
FIELD(VmafxLearnedConfig, device, 16);
FIELD(VmafxLearnedConfig, threads, 24);

SAME(sizeof(VmafxFormat), 16);
FIELD(VmafxFormat, height, 4);
FIELD(VmafxFormat, depth, 8);
FIELD(VmafxFormat, chroma, 12);

FIELD(VmafxNeeds, reference_planes, 8);
FIELD(VmafxNeeds, distorted_planes, 12);
FIELD(VmafxNeeds, frames_before, 16);
FIELD(VmafxNeeds, frames_after, 20);
FIELD(VmafxNeeds, frames_held, 24);
FIELD(VmafxNeeds, on_device, 28);

FIELD(VmafxFrame, data, 8);
FIELD(VmafxFrame, stride, 32);
FIELD(VmafxFrame, semiplanar, 56);
FIELD(VmafxFrame, on_device, 57);
FIELD(VmafxFrame, stream, 64);
FIELD(VmafxFrame, event, 72);
FIELD(VmafxFrame, unscored, 80);
FIELD(VmafxFrame, read, 88);
FIELD(VmafxFrame, release, 96);
FIELD(VmafxFrame, user, 104);

SAME(sizeof(VmafxSource), 16);
FIELD(VmafxSource, skip_frames, 8);

FIELD(VmafxFiles, reference, 8);
FIELD(VmafxFiles, distorted, 24);
FIELD(VmafxFiles, raw_format, 32);
FIELD(VmafxFiles, frame_limit, 48);
FIELD(VmafxFiles, first_frame, 52);
FIELD(VmafxFiles, end_frame, 56);
FIELD(VmafxFiles, scale, 64);
FIELD(VmafxFiles, align, 72);
FIELD(VmafxFiles, map_files, 80);
FIELD(VmafxFiles, on_progress, 88);
FIELD(VmafxFiles, user, 96);

SAME(sizeof(VmafxStill), 56);
FIELD(VmafxStill, frame, 4);
FIELD(VmafxStill, max_side, 8);
FIELD(VmafxStill, crop, 12);
FIELD(VmafxStill, png, 16);
FIELD(VmafxStill, png_bytes, 32);
FIELD(VmafxStill, left, 48);
FIELD(VmafxStill, top, 52);

FIELD(VmafxSeries, name, 8);
FIELD(VmafxSeries, key, 16);
FIELD(VmafxSeries, kind, 24);
FIELD(VmafxSeries, first_frame, 28);
FIELD(VmafxSeries, end_frame, 32);
FIELD(VmafxSeries, aggregate, 40);

FIELD(VmafxLogConfig, path, 8);
FIELD(VmafxLogConfig, format, 16);
FIELD(VmafxLogConfig, input, 20);
FIELD(VmafxLogConfig, precision, 24);
FIELD(VmafxLogConfig, pool, 32);
FIELD(VmafxLogConfig, files, 40);
#endif

SAME(VMAFX_OK, 0);
SAME(VMAFX_ERROR_USAGE, 1);
SAME(VMAFX_ERROR_NAME, 2);
SAME(VMAFX_ERROR_OPTION, 3);
SAME(VMAFX_ERROR_MODEL, 4);
SAME(VMAFX_ERROR_INPUT, 5);
SAME(VMAFX_ERROR_FRAME, 6);
SAME(VMAFX_ERROR_BACKEND, 7);
SAME(VMAFX_ERROR_OUTPUT, 8);
SAME(VMAFX_ERROR_NO_SCORE, 9);
SAME(VMAFX_ERROR_MEMORY, 10);
SAME(VMAFX_ERROR_CANCELLED, 11);
SAME(VMAFX_TOPIC_MODELS, 0);
SAME(VMAFX_TOPIC_FEATURES, 1);
SAME(VMAFX_TOPIC_BACKENDS, 2);
SAME(VMAFX_PREDICT_NONE, 0);
SAME(VMAFX_PREDICT_SCORE, 1);
SAME(VMAFX_PREDICT_BOOTSTRAP, 2);
SAME(VMAFX_PREDICT_ALL, 3);
SAME(VMAFX_CHROMA_420, 0);
SAME(VMAFX_CHROMA_422, 1);
SAME(VMAFX_CHROMA_444, 2);
SAME(VMAFX_CHROMA_400, 3);
SAME(VMAFX_PLANE_Y, 1);
SAME(VMAFX_PLANE_CB, 2);
SAME(VMAFX_PLANE_CR, 4);
SAME(VMAFX_HANDLE_OPAQUE_FD, 0);
SAME(VMAFX_HANDLE_DMA_BUF, 1);
SAME(VMAFX_HANDLE_WIN32, 2);
SAME(VMAFX_SERIES_FEATURE, 0);
SAME(VMAFX_SERIES_MODEL, 1);
SAME(VMAFX_SERIES_BOOTSTRAP, 2);
SAME(VMAFX_SERIES_AGGREGATE, 3);
SAME(VMAFX_LOG_XML, 0);
SAME(VMAFX_LOG_JSON, 1);
SAME(VMAFX_LOG_CSV, 2);
SAME(VMAFX_LOG_SUB, 3);
SAME(VMAFX_LOG_NDJSON, 4);
SAME(VMAFX_LOG_TABLE, 5);
SAME(VMAFX_LOG_TABLE_CSV, 6);
SAME(VMAFX_LOG_TABLE_JSON, 7);
SAME(VMAFX_LOG_HTML, 8);
