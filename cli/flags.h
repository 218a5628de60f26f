/* The flags, and the way from words to them. */
#pragma once

#include "cli.h"

typedef enum FlagId {
    /* libvmaf's, whose abbreviations win over those of the added ones */
    FLAG_REFERENCE,
    FLAG_DISTORTED,
    FLAG_WIDTH,
    FLAG_HEIGHT,
    FLAG_PIXEL_FORMAT,
    FLAG_BITDEPTH,
    FLAG_MODEL,
    FLAG_FEATURE,
    FLAG_AOM_CTC,
    FLAG_NFLX_CTC,
    FLAG_NO_PREDICTION,
    FLAG_OUTPUT,
    FLAG_XML,
    FLAG_JSON,
    FLAG_CSV,
    FLAG_SUB,
    FLAG_THREADS,
    FLAG_SUBSAMPLE,
    FLAG_FRAME_CNT,
    FLAG_FRAME_SKIP_REF,
    FLAG_FRAME_SKIP_DIST,
    FLAG_CPUMASK,
    FLAG_GPUMASK,
    FLAG_QUIET,
    FLAG_VERSION,
    FLAG_IGNORED,

    FLAG_HELP,
    FLAG_PRECISION,
    FLAG_BACKEND,
    FLAG_DEVICE,
    FLAG_NO_CUDA,
    FLAG_NO_HIP,
    FLAG_NO_SYCL,
    FLAG_HIP_DEVICE,
    FLAG_SYCL_DEVICE,
    FLAG_LIST_BACKENDS,
    FLAG_LIST_MODELS,
    FLAG_LIST_FEATURES,
    FLAG_FEATURE_IMPL,
    FLAG_POOL,
    FLAG_FRAMES,
    FLAG_NDJSON,
    FLAG_SUMMARY,
    FLAG_REPORT,
    FLAG_SCALE,
    FLAG_ALIGN,
    FLAG_STRICT,
    FLAG_MIN_SCORE,
    FLAG_TINY_MODEL,
    FLAG_TINY_DEVICE,
    FLAG_TINY_THREADS,
    FLAG_NO_REFERENCE,
    FLAG_END,
} FlagId;

typedef struct Words {
    char **next;
    char **end;
    const char *bundle; /* the rest of a word of short flags */
} Words;

typedef struct Given {
    FlagId id; /* FLAG_END after the last one */
    const char *name;
    const char *value; /* empty if it takes none */
} Given;

VmafxStatus next_flag(Words *words, Given *given, VmafxError *error);
