/*
 * The part of ONNX Runtime's C interface that we call, so that a build needs none of its files.
 * The interface is a table of functions that only grows; a test checks these positions in it.
 */
#pragma once

#include "base/common.h"

enum {
    ORT_VERSION_NEEDED = 17,
    ORT_FLOAT32 = 1,
    ORT_LOG_FATAL = 4,
};

typedef void *OrtObject;
typedef struct OrtFailure *OrtFailure; /* NULL is success */

// clang-format off
#define ORT_FUNCTIONS(X) \
    X(2, const char *, GetErrorMessage, (OrtFailure)) \
    X(3, OrtFailure, CreateEnv, (int, const char *, OrtObject *)) \
    X(6, OrtFailure, DisableTelemetryEvents, (OrtObject)) \
    X(7, OrtFailure, CreateSession, (OrtObject, const void *, OrtObject, OrtObject *)) \
    X(9, OrtFailure, Run, (OrtObject, OrtObject, char *const *, const OrtObject *, size_t, char *const *, size_t, OrtObject *)) \
    X(10, OrtFailure, CreateSessionOptions, (OrtObject *)) \
    X(22, OrtFailure, SetSessionLogSeverityLevel, (OrtObject, int)) \
    X(24, OrtFailure, SetIntraOpNumThreads, (OrtObject, int)) \
    X(30, OrtFailure, SessionGetInputCount, (OrtObject, size_t *)) \
    X(31, OrtFailure, SessionGetOutputCount, (OrtObject, size_t *)) \
    X(33, OrtFailure, SessionGetInputTypeInfo, (OrtObject, size_t, OrtObject *)) \
    X(34, OrtFailure, SessionGetOutputTypeInfo, (OrtObject, size_t, OrtObject *)) \
    X(36, OrtFailure, SessionGetInputName, (OrtObject, size_t, OrtObject, char **)) \
    X(37, OrtFailure, SessionGetOutputName, (OrtObject, size_t, OrtObject, char **)) \
    X(49, OrtFailure, CreateTensorWithDataAsOrtValue, (OrtObject, void *, size_t, const int64_t *, size_t, int, OrtObject *)) \
    X(51, OrtFailure, GetTensorMutableData, (OrtObject, void **)) \
    X(55, OrtFailure, CastTypeInfoToTensorInfo, (OrtObject, OrtObject *)) \
    X(60, OrtFailure, GetTensorElementType, (OrtObject, int *)) \
    X(61, OrtFailure, GetDimensionsCount, (OrtObject, size_t *)) \
    X(62, OrtFailure, GetDimensions, (OrtObject, int64_t *, size_t)) \
    X(64, OrtFailure, GetTensorShapeElementCount, (OrtObject, size_t *)) \
    X(65, OrtFailure, GetTensorTypeAndShape, (OrtObject, OrtObject *)) \
    X(69, OrtFailure, CreateCpuMemoryInfo, (int, int, OrtObject *)) \
    X(76, OrtFailure, AllocatorFree, (OrtObject, void *)) \
    X(78, OrtFailure, GetAllocatorWithDefaultOptions, (OrtObject *)) \
    X(92, void, ReleaseEnv, (OrtObject)) \
    X(93, void, ReleaseStatus, (OrtFailure)) \
    X(94, void, ReleaseMemoryInfo, (OrtObject)) \
    X(95, void, ReleaseSession, (OrtObject)) \
    X(96, void, ReleaseValue, (OrtObject)) \
    X(98, void, ReleaseTypeInfo, (OrtObject)) \
    X(99, void, ReleaseTensorTypeAndShapeInfo, (OrtObject)) \
    X(100, void, ReleaseSessionOptions, (OrtObject)) \
    X(125, OrtFailure, GetAvailableProviders, (char ***, int *)) \
    X(126, OrtFailure, ReleaseAvailableProviders, (char **, int)) \
    X(130, OrtFailure, AddSessionConfigEntry, (OrtObject, const char *, const char *)) \
    X(153, OrtFailure, SessionOptionsAppendExecutionProvider_ROCM, (OrtObject, OrtObject)) \
    X(170, OrtFailure, SessionOptionsAppendExecutionProvider_TensorRT_V2, (OrtObject, OrtObject)) \
    X(171, OrtFailure, CreateTensorRTProviderOptions, (OrtObject *)) \
    X(172, OrtFailure, UpdateTensorRTProviderOptions, (OrtObject, const char *const *, const char *const *, size_t)) \
    X(174, void, ReleaseTensorRTProviderOptions, (OrtObject)) \
    X(204, OrtFailure, SessionOptionsAppendExecutionProvider_CUDA_V2, (OrtObject, OrtObject)) \
    X(205, OrtFailure, CreateCUDAProviderOptions, (OrtObject *)) \
    X(206, OrtFailure, UpdateCUDAProviderOptions, (OrtObject, const char *const *, const char *const *, size_t)) \
    X(208, void, ReleaseCUDAProviderOptions, (OrtObject)) \
    X(216, OrtFailure, SessionOptionsAppendExecutionProvider, (OrtObject, const char *, const char *const *, const char *const *, size_t)) \
    X(255, OrtFailure, CreateROCMProviderOptions, (OrtObject *)) \
    X(256, OrtFailure, UpdateROCMProviderOptions, (OrtObject, const char *const *, const char *const *, size_t)) \
    X(258, void, ReleaseROCMProviderOptions, (OrtObject)) \
    X(275, OrtFailure, SessionOptionsAppendExecutionProvider_OpenVINO_V2, (OrtObject, const char *const *, const char *const *, size_t))
// clang-format on

typedef struct Ort {
#define ORT_MEMBER(position, result, name, parameters) result(*name) parameters;
    ORT_FUNCTIONS(ORT_MEMBER)
} Ort;

/* What the library's one export, OrtGetApiBase, returns. */
typedef struct OrtEntry {
    void *const *(*table)(uint32_t version);
    const char *(*version)(void);
} OrtEntry;
