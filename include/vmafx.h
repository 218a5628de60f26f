/*
 * vmafx: VMAF and its companion metrics.
 *
 * A context scores one reference against one or more distorted inputs:
 *
 *     vmafx_create -> vmafx_add_model, vmafx_add_feature
 *                  -> vmafx_score_files, or vmafx_start, vmafx_submit..., vmafx_finish
 *                  -> vmafx_pool, vmafx_read_scores -> vmafx_destroy
 *
 * One thread at a time drives a context; contexts are independent. Strings are copied. `error`
 * may be NULL, and is filled only on failure. Structures that begin with `size` can grow: fill
 * them with VMAFX_INIT.
 */
#ifndef VMAFX_H
#define VMAFX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define VMAFX_API __attribute__((visibility("default")))
#else
#define VMAFX_API
#endif

/* VmafxConfig config = VMAFX_INIT(VmafxConfig, .threads = 4); zero is each field's default. */
#define VMAFX_INIT(type, ...) ((type){.size = sizeof(type), __VA_ARGS__})

#define VMAFX_MAX_SIDE 16384
#define VMAFX_MAX_INPUTS 32

/* ---- Errors and general facts ---- */

typedef enum VmafxStatus {
    VMAFX_OK = 0,
    VMAFX_ERROR_USAGE,     /* a bad argument, or a call out of order */
    VMAFX_ERROR_NAME,      /* an unknown model, extractor, option, back end or pooling method */
    VMAFX_ERROR_OPTION,    /* a bad option value, or requests that contradict each other */
    VMAFX_ERROR_MODEL,     /* a model cannot be read or is broken */
    VMAFX_ERROR_INPUT,     /* an input cannot be opened, or the inputs do not go together */
    VMAFX_ERROR_FRAME,     /* a frame is cut, damaged, out of range, or too small for a metric */
    VMAFX_ERROR_BACKEND,   /* the chosen back end cannot run, or failed */
    VMAFX_ERROR_OUTPUT,    /* a file cannot be written */
    VMAFX_ERROR_NO_SCORE,  /* the score asked for does not exist, or not yet */
    VMAFX_ERROR_MEMORY,    /* out of memory or threads */
    VMAFX_ERROR_CANCELLED, /* stopped by the caller; the frames done so far have their scores */
} VmafxStatus;

typedef struct VmafxError {
    VmafxStatus status;
    char message[1020];
} VmafxError;

VMAFX_API const char *vmafx_version(void);

/* The cores that this process may use, by its affinity and its cgroup quota. */
VMAFX_API unsigned vmafx_core_count(void);

typedef enum VmafxTopic {
    VMAFX_TOPIC_MODELS,
    VMAFX_TOPIC_FEATURES,
    VMAFX_TOPIC_BACKENDS, /* starts each device and runs a kernel on it */
    VMAFX_TOPIC_OPTIONS,  /* those of VmafxFiles */
} VmafxTopic;

/* What this build offers, as JSON text for vmafx_free. */
VMAFX_API VmafxStatus vmafx_describe(VmafxTopic topic, char **json, VmafxError *error);
VMAFX_API void vmafx_free(void *memory);

/* Runs every kernel of a GPU back end against plain C; with NULL or "auto", of each back end. The
 * report is JSON text for vmafx_free, and is there after VMAFX_ERROR_BACKEND too. */
VMAFX_API VmafxStatus vmafx_check_device(const char *backend, unsigned device, char **json,
                                         VmafxError *error);

/* ---- Models ---- */

typedef struct VmafxModel VmafxModel;

typedef struct VmafxModelConfig {
    size_t size;

    /* A built-in model; wins over `path`. "v1" is the v1 model that suits the videos. Without
     * either: vmaf_v0.6.1, or its form for the `display` option of vmafx_score_files. */
    const char *version;
    const char *path; /* a JSON model or bootstrap collection */
    const char *name; /* the series that holds its score; default "vmaf" */
    bool disable_clip;
    bool enable_transform;
} VmafxModelConfig;

VMAFX_API VmafxStatus vmafx_model_load(VmafxModel **model, const VmafxModelConfig *config,
                                       VmafxError *error);

/* Sets an option on each of the model's features that `extractor` provides. It is checked when
 * the model is added to a context. */
VMAFX_API VmafxStatus vmafx_model_set_option(VmafxModel *model, const char *extractor,
                                             const char *option, const char *value,
                                             VmafxError *error);

/* The members of a bootstrap collection; 0 for a single model. */
VMAFX_API unsigned vmafx_model_member_count(const VmafxModel *model);
VMAFX_API void vmafx_model_destroy(VmafxModel *model);

/* ---- Contexts ---- */

typedef struct VmafxContext VmafxContext;

typedef struct VmafxConfig {
    size_t size;
    unsigned threads;   /* that score and decode; 0: all work happens inside the calls */
    unsigned subsample; /* score the frames whose index is a multiple of this; 0 or 1: all */
    unsigned inputs;    /* distorted; 0 means 1. More than VMAFX_MAX_INPUTS only from files */
    uint64_t cpu_mask;  /* set bits turn off instruction sets, as `vmaf --cpumask` does */

    /* "auto", "cpu", "cuda", "hip", "sycl" or "opencl". A named back end runs or fails. NULL takes
     * VMAF_FORCE_BACKEND, else VMAF_BACKEND, else `default_backend`, else "cpu". With a `cpu_mask`,
     * Rust twins or a `device_context`, "auto" is the CPU. */
    const char *backend;
    const char *default_backend;
    const char *excluded_backends; /* names, with commas between, that "auto" passes over */
    unsigned device;               /* which of the back end's devices */
    void *device_context;          /* to borrow: a CUcontext or a sycl::queue; or NULL */

    const char *feature_impl; /* "c" or "rust"; NULL takes VMAF_FEATURE_IMPL, else "c" */

    /* As libvmaf does: pass over unknown options with a warning, and score samples that exceed
     * their depth instead of refusing them. */
    bool lenient;

    /* Called once for each distinct warning, from any thread. It must not call the context.
     * `input` is -1 when the warning concerns the whole run. */
    void (*on_warning)(void *user, int input, const char *code, const char *message);
    void *user;

    /* The same for notes, which say what was done or assumed. */
    void (*on_note)(void *user, int input, const char *code, const char *message);

    /* A cap in bytes on the frames and decoders held at once; 0 suits the machine. */
    uint64_t memory;

    /* In place of `device`: numbers with commas between, or "all". They share the spans of
     * vmafx_score_files; submitted frames go to the first. */
    const char *devices;
} VmafxConfig;

/* Cheap: threads and devices start in vmafx_start. `config` may be NULL. */
VMAFX_API VmafxStatus vmafx_create(VmafxContext **context, const VmafxConfig *config,
                                   VmafxError *error);

/* At any stage: drops unfinished work and releases every frame. */
VMAFX_API void vmafx_destroy(VmafxContext *context);

/* Which of a model's scores to predict. */
enum {
    VMAFX_PREDICT_NONE = 0,
    VMAFX_PREDICT_SCORE = 1,     /* NAME */
    VMAFX_PREDICT_BOOTSTRAP = 2, /* NAME_0001..., NAME_bagging, _stddev, _ci_p95_lo, _ci_p95_hi */
    VMAFX_PREDICT_ALL = 3,
};

/* Extracts the model's features and predicts each frame as soon as they are known. The context
 * keeps its own copy of the model. */
VMAFX_API VmafxStatus vmafx_add_model(VmafxContext *context, const VmafxModel *model,
                                      unsigned predict, VmafxError *error);

typedef struct VmafxOption {
    const char *name;
    const char *value;
} VmafxOption;

VMAFX_API VmafxStatus vmafx_add_feature(VmafxContext *context, const char *extractor,
                                        const VmafxOption *options, size_t option_count,
                                        VmafxError *error);

typedef struct VmafxLearnedConfig {
    size_t size;
    const char *path;   /* FILE.onnx, with its sidecar FILE.json beside it */
    const char *device; /* "cpu" (NULL), "cuda", "tensorrt", "openvino" or "rocm"; runs or fails */
    unsigned threads;   /* ONNX Runtime's own for one frame; 0 means 1 */
} VmafxLearnedConfig;

/* Adds a network on luma planes, or on features, which are then extracted. Loads ONNX Runtime. */
VMAFX_API VmafxStatus vmafx_add_learned_model(VmafxContext *context,
                                              const VmafxLearnedConfig *config, VmafxError *error);

/* ---- Models and features as text: the values of the program's --model and --feature ---- */

/* One block, with its strings, for vmafx_free. */
typedef struct VmafxRequest {
    const char *subject; /* the extractor; or the built-in model, else the model's file */

    /* In the text's order. A feature's are for vmafx_add_feature. A model's are version, path and
     * name; disable_clip and enable_transform, as "true" or "false"; and EXTRACTOR.OPTION. */
    const VmafxOption *items;
    size_t item_count;

    const char *series; /* of a model: its name, else "vmaf", or `subject` if that is taken */
    bool shorthand;     /* the first item, a version or a path, was given without its key */
} VmafxRequest;

/* These check the form, but not whether the names exist. `taken` lists earlier models' series. */
VMAFX_API VmafxStatus vmafx_parse_model(VmafxRequest **request, const char *text,
                                        const char *const *taken, size_t taken_count,
                                        VmafxError *error);
VMAFX_API VmafxStatus vmafx_parse_feature(VmafxRequest **request, const char *text,
                                          VmafxError *error);

/* Loads what vmafx_parse_model read, and sets its options. */
VMAFX_API VmafxStatus vmafx_model_load_request(VmafxModel **model, const VmafxRequest *request,
                                               VmafxError *error);

/* ---- Scoring frames ---- */

typedef enum VmafxChroma {
    VMAFX_CHROMA_420,
    VMAFX_CHROMA_422,
    VMAFX_CHROMA_444,
    VMAFX_CHROMA_400,
    VMAFX_CHROMA_411, /* only in a VmafxVideo, at 8 bits; it is scored as 4:2:2 */
} VmafxChroma;

/* Subsampled chroma planes are measured at half the size, rounded down. */
typedef struct VmafxFormat {
    unsigned width;
    unsigned height;
    unsigned depth; /* 8 to 16; above 8 a sample is a uint16_t, which need not be aligned */
    VmafxChroma chroma;
} VmafxFormat;

typedef enum VmafxRange { VMAFX_RANGE_UNKNOWN, VMAFX_RANGE_LIMITED, VMAFX_RANGE_FULL } VmafxRange;

typedef struct VmafxRatio {
    unsigned numerator; /* 0: unknown */
    unsigned denominator;
} VmafxRatio;

typedef struct VmafxArea {
    unsigned left;
    unsigned top;
    unsigned width; /* 0: the whole picture */
    unsigned height;
} VmafxArea;

enum { VMAFX_FLIP_X = 1, VMAFX_FLIP_Y = 2, VMAFX_TRANSPOSE = 4 };

/* A video as its frames are stored. It is shown cropped, then transposed, then flipped. */
typedef struct VmafxVideo {
    size_t size;
    VmafxFormat format;
    unsigned chroma_width; /* of the stored planes; 0: the format's, rounded up */
    unsigned chroma_height;
    bool rgb; /* the planes are G, B and R, at 4:4:4 */
    bool interlaced;

    VmafxRange range;
    unsigned matrix; /* these three are H.273's numbers; 0: unknown */
    unsigned transfer;
    unsigned primaries;
    unsigned siting; /* H.273's Chroma420SampleLocType plus 1; 0: unknown */

    VmafxArea crop;
    unsigned orientation; /* VMAFX_FLIP_ and VMAFX_TRANSPOSE bits */
    VmafxRatio sample_aspect;
    VmafxRatio frame_rate;
} VmafxVideo;

enum { VMAFX_PLANE_Y = 1, VMAFX_PLANE_CB = 2, VMAFX_PLANE_CR = 4 };

/* What the plan asks of whoever supplies the frames. */
typedef struct VmafxNeeds {
    size_t size;
    unsigned reference_planes; /* VMAFX_PLANE_ bits; the other planes are never touched */
    unsigned distorted_planes;
    unsigned frames_before; /* neighbours that a range needs to score as in the whole video */
    unsigned frames_after;
    unsigned frames_held; /* most frames of one input that the context holds unreleased */
    bool on_device;       /* a GPU does the work, so frames with `read` save a copy */
} VmafxNeeds;

/* Plans the run. `frame_count` is a hint for the "auto" back end, 0 if unknown. `needs` may be
 * NULL. Nothing can be added afterwards. */
VMAFX_API VmafxStatus vmafx_start(VmafxContext *context, const VmafxFormat *format,
                                  uint64_t frame_count, VmafxNeeds *needs, VmafxError *error);

/* The same for videos that differ: each pair is converted as by vmafx_score_files, and frames are
 * submitted as stored. `reference` may be NULL if no metric reads it. */
VMAFX_API VmafxStatus vmafx_start_videos(VmafxContext *context, const VmafxVideo *reference,
                                         const VmafxVideo *const *distorted, uint64_t frame_count,
                                         VmafxNeeds *needs, VmafxError *error);

typedef struct VmafxFrame {
    size_t size;
    const void *data[3];
    ptrdiff_t stride[3]; /* in bytes */

    /* NV12, P010 and their kin: data[1] holds Cb and Cr in turn, and deep samples lie in the
     * high bits of their words. */
    bool semiplanar;

    /* The pointers are the device's. Work on them waits for `event`, if given, else for what is
     * queued on `stream` now (NULL: the default stream). */
    bool on_device;
    void *stream;
    void *event;

    /* A distorted frame that serves only as a neighbour of others: it gets no scores. */
    bool unscored;

    /* In place of `data`: fills each plane that is not NULL, planar and at the measured size, or
     * after vmafx_start_videos at the stored one. It is called at most once, from any thread, for
     * several frames at a time. Needs `release`. */
    VmafxStatus (*read)(void *user, void *const data[3], const ptrdiff_t stride[3],
                        VmafxError *error);

    /* Lends the frame, so that it is not copied. Called exactly once, from any thread, whether or
     * not vmafx_submit succeeds. NULL: the frame is the caller's again when vmafx_submit returns.
     */
    void (*release)(void *user);
    void *user;

    /* Planar, with deep samples in the high bits of their words. */
    bool high_bits;
} VmafxFrame;

/* Submits a reference frame, which may be NULL if no metric reads it, and one frame for each input.
 * A NULL entry is an input that has not begun or has ended; at least one must be there. Indices
 * rise, by one within an input if a metric reads neighbouring frames. Blocks while the pipeline is
 * full; a failure on a worker surfaces in a later call. */
VMAFX_API VmafxStatus vmafx_submit(VmafxContext *context, uint32_t index,
                                   const VmafxFrame *reference, const VmafxFrame *const *distorted,
                                   VmafxError *error);

/* Waits until every score that the submitted frames determine can be read. */
VMAFX_API VmafxStatus vmafx_wait(VmafxContext *context, VmafxError *error);

/* Ends the video: waits, writes the last scores, and releases all frames even if it fails. */
VMAFX_API VmafxStatus vmafx_finish(VmafxContext *context, VmafxError *error);

typedef enum VmafxHandleType {
    VMAFX_HANDLE_OPAQUE_FD, /* Linux */
    VMAFX_HANDLE_DMA_BUF,   /* Linux */
    VMAFX_HANDLE_WIN32,     /* Windows: an opaque NT handle, as HandleToLong gives it */
} VmafxHandleType;

/* After vmafx_start: maps memory that another API or process exported, for frames `on_device`.
 * The descriptor stays the caller's, and the mapping lasts as long as the context. */
VMAFX_API VmafxStatus vmafx_import_memory(VmafxContext *context, VmafxHandleType type, int fd,
                                          size_t bytes, void **device_pointer, VmafxError *error);

/* ---- Scoring files ---- */

typedef struct VmafxSource {
    const char *path;     /* "-" is standard input */
    uint32_t skip_frames; /* dropped before numbering starts */
} VmafxSource;

typedef struct VmafxInput {
    size_t size;
    const char *path;
    const char *label; /* its name in tables and reports; NULL: the path */
    uint32_t skip_frames;
    unsigned stream; /* among the video streams, plus 1; 0: by the options */
} VmafxInput;

/* The inputs that a path stands for: one for each video rendition of an HLS playlist or a DASH
 * manifest, and one for anything else. Each has a label that is fit to be shown: a URL's lacks the
 * password and the query. One vmafx_free of `*inputs` frees them all. */
VMAFX_API VmafxStatus vmafx_list_inputs(const char *path, VmafxInput ***inputs, size_t *count,
                                        VmafxError *error);

/* How messages write an option that they advise. */
typedef enum VmafxSpelling {
    VMAFX_SPELL_FLAG,    /* --crop auto */
    VMAFX_SPELL_KEYWORD, /* crop="auto" */
    VMAFX_SPELL_JSON,    /* "crop": "auto" */
    VMAFX_SPELL_COLUMN,  /* option.crop=auto */
} VmafxSpelling;

typedef struct VmafxFiles {
    size_t size;
    VmafxSource reference;        /* without a path, for measures that read none */
    const VmafxSource *distorted; /* one for each input of the context */
    VmafxFormat raw_format;       /* for inputs that are neither Y4M nor in a container */
    uint32_t frame_limit;         /* the videos end after this many frames; 0: no limit */
    uint32_t first_frame;         /* scores first_frame to end_frame - 1 as in the whole run */
    uint32_t end_frame;           /* 0: to the end */
    const char *scale;            /* "bicubic" (NULL), "bilinear", "lanczos" or "none" */
    const char *align;            /* "check" (NULL), "auto" or "off" */

    /* Score Y4M and raw files where they lie instead of copying them. That is faster, but a file
     * that shrinks meanwhile raises SIGBUS, which the caller must then handle. */
    bool map_files;

    /* Called on the caller's thread for each frame, and now and then while waiting for one.
     * `total` is 0 if unknown. False cancels. */
    bool (*on_progress)(void *user, uint64_t done, uint64_t total);
    void *user;

    /* "auto" (NULL) takes the GPU's decoder where it gives the same samples and saves time;
     * "software" never does; "hardware" runs or fails. */
    const char *decoder;

    /* In place of `reference` and of `distorted`, where they are not NULL. */
    const VmafxInput *reference_input;
    const VmafxInput *const *distorted_inputs;

    /* How pairs are made comparable: the program's flags without their dashes, such as
     * {"crop", "auto"} and {"match", "true"}. VMAFX_TOPIC_OPTIONS lists them. */
    const VmafxOption *options;
    size_t option_count;
    VmafxSpelling spelling;

    /* Refuses filters, playlists, image sequences and URLs, so that only the named files open. */
    bool plain_files;
} VmafxFiles;

/* Reads Y4M, raw video, containers or still images, and starts, feeds and finishes the context,
 * which must not have started. Inputs that cannot share one reading of the reference are scored in
 * further rounds, and have no series until theirs begins. */
VMAFX_API VmafxStatus vmafx_score_files(VmafxContext *context, const VmafxFiles *files,
                                        VmafxError *error);

typedef struct VmafxStill {
    unsigned input;
    uint32_t frame;
    unsigned max_side; /* a larger picture is shrunk by a whole factor; 0: no limit */
    bool crop;         /* do not shrink, but cut out the area that differs most */

    /* Results. The images are the reference, then the distorted frame, each for vmafx_free. */
    void *png[2];
    size_t png_bytes[2];
    unsigned left; /* of the area shown */
    unsigned top;
} VmafxStill;

/* Reads frames again, as PNG images of the pairs that vmafx_score_files made or would make of
 * `files`; with `align` "auto", only of those that it made. One call decodes each file once. A pair
 * that involves a pipe, or has no reference, gets no images. */
VMAFX_API VmafxStatus vmafx_read_stills(VmafxContext *context, const VmafxFiles *files,
                                        VmafxStill *stills, size_t count, VmafxError *error);

/* ---- Results. `input` numbers the distorted inputs from 0. None waits for frames. ---- */

typedef enum VmafxSeriesKind {
    VMAFX_SERIES_FEATURE,
    VMAFX_SERIES_MODEL,
    VMAFX_SERIES_BOOTSTRAP,
    VMAFX_SERIES_AGGREGATE, /* one value for the whole video */
} VmafxSeriesKind;

/* Whether tables list a feature beside the models. */
typedef enum VmafxListing {
    VMAFX_LISTED_NEVER,   /* only a model asked for it */
    VMAFX_LISTED_IN_FULL, /* see VmafxLogConfig */
    VMAFX_LISTED_ALWAYS,
} VmafxListing;

typedef struct VmafxSeries {
    size_t size;
    const char *name; /* in logs; both strings live as long as the context */
    const char *key;  /* in model files. Either one finds the series */
    VmafxSeriesKind kind;
    uint32_t first_frame; /* its values lie in first_frame to end_frame - 1 */
    uint64_t end_frame;

    /* After vmafx_finish: the value of VMAFX_SERIES_AGGREGATE; or that of the aggregate with this
     * series' name, which stands for its mean. Else NaN. */
    double aggregate;
    bool lower_is_better;
    VmafxListing listing;
} VmafxSeries;

/* The series at `position` in log order; false past the last one. A run's own series exist from
 * vmafx_start on. */
VMAFX_API bool vmafx_series(VmafxContext *context, unsigned input, unsigned position,
                            VmafxSeries *series);

/* Reads `count` frames. With `present`, a frame that has no value reads as NaN and false; without
 * it, that is VMAFX_ERROR_NO_SCORE. */
VMAFX_API VmafxStatus vmafx_read_scores(VmafxContext *context, unsigned input, const char *series,
                                        uint32_t first_frame, size_t count, double *values,
                                        bool *present, VmafxError *error);

#define VMAFX_ALL_FRAMES 0, UINT32_MAX

/* Pools the frames first to last, inclusive, each of which must have a value unless subsampling
 * drops it; or with VMAFX_ALL_FRAMES whichever have one. The methods are "min", "max", "mean",
 * "harmonic_mean", "median", "stddev" and "percN" for N from 0 to 100. */
VMAFX_API VmafxStatus vmafx_pool(VmafxContext *context, unsigned input, const char *series,
                                 const char *method, uint32_t first_frame, uint32_t last_frame,
                                 double *value, VmafxError *error);

/* Stores a value of the caller's. A cell is written once. */
VMAFX_API VmafxStatus vmafx_write_score(VmafxContext *context, unsigned input, const char *key,
                                        uint32_t frame, double value, VmafxError *error);

/* Predicts frames first to last, inclusive, where not done already. The table must have their
 * features. A range of more than one frame leaves out those that subsampling drops. */
VMAFX_API VmafxStatus vmafx_predict(VmafxContext *context, unsigned input, const VmafxModel *model,
                                    unsigned predict, uint32_t first_frame, uint32_t last_frame,
                                    VmafxError *error);

/* What ran, the warnings and the provenance, as JSON text for vmafx_free. */
VMAFX_API VmafxStatus vmafx_receipt(VmafxContext *context, unsigned input, char **json,
                                    VmafxError *error);

/* ---- Decisions ---- */

typedef struct VmafxSegment {
    size_t size;
    uint32_t first_frame;
    uint64_t end_frame;
    double start;    /* in seconds, by the reference's clock; NaN if unknown */
    double bit_rate; /* of the distorted input; NaN if unknown */
} VmafxSegment;

/* What the option "segments" of vmafx_score_files made, in order; false past the last one. */
VMAFX_API bool vmafx_segment(VmafxContext *context, unsigned input, unsigned position,
                             VmafxSegment *segment);

/* The values of the program's flags; each may be NULL. */
typedef struct VmafxQuestions {
    size_t size;
    const char *require; /* rules such as "mean>=93,psnr_y.min>=30,coverage>=100" */
    const char *group;   /* "codec", "size", or a regular expression for the labels */
    const char *anchor;  /* the group against which BD-rates are taken */
} VmafxQuestions;

/* The answers, as JSON text for vmafx_free: {"inputs": [{"pass", "failures", "group", "hull"}],
 * "groups": {NAME: {"hull", "bd_rate"}}}. Before scoring, it only checks the questions. */
VMAFX_API VmafxStatus vmafx_decide(VmafxContext *context, const VmafxQuestions *questions,
                                   char **json, VmafxError *error);

typedef struct VmafxPoint {
    double rate;
    double score; /* higher is better */
} VmafxPoint;

/* By how many percent the test ladder's rate exceeds the anchor's at equal scores. `method` is
 * "pchip" (NULL) or "cubic". */
VMAFX_API VmafxStatus vmafx_bd_rate(const VmafxPoint *anchor, size_t anchor_count,
                                    const VmafxPoint *test, size_t test_count, const char *method,
                                    double *percent, VmafxError *error);

/* What vmafx_score_files learned beside the scores, as JSON text for vmafx_free: the frames' times,
 * types and sizes, the cuts, and the segments. */
VMAFX_API VmafxStatus vmafx_timeline(VmafxContext *context, unsigned input, char **json,
                                     VmafxError *error);

/* Replaces an input's scores, timeline and receipt by those of a result that the Python package
 * saved, for decisions and logs. The context can score nothing afterwards. */
VMAFX_API VmafxStatus vmafx_restore(VmafxContext *context, unsigned input, const char *json,
                                    VmafxError *error);

/* ---- Logs ---- */

typedef struct VmafxLog VmafxLog;

typedef enum VmafxLogFormat {
    VMAFX_LOG_XML,
    VMAFX_LOG_JSON,
    VMAFX_LOG_CSV,
    VMAFX_LOG_SUB,
    VMAFX_LOG_NDJSON, /* written frame by frame while scoring, so open it before */

    /* These cover all inputs, with the models' scores or, without any, the features. */
    VMAFX_LOG_TABLE, /* for people: size, bit rate, mean, low percentiles and minimum */
    VMAFX_LOG_TABLE_CSV,
    VMAFX_LOG_TABLE_JSON,
    VMAFX_LOG_HTML,   /* one page with charts, which needs no other file */
    VMAFX_LOG_LADDER, /* JSON: the "groups" of vmafx_decide */
} VmafxLogFormat;

typedef struct VmafxLogConfig {
    size_t size;
    const char *path; /* "-" is standard output */
    VmafxLogFormat format;
    unsigned input;
    unsigned precision; /* significant digits, 1 to 17; 0: libvmaf's format */
    const char *pool;   /* further pooling methods, with commas between */

    /* What was scored, for the worst frames in HTML; or NULL. It must last until the log is
     * written. */
    const VmafxFiles *files;

    /* What tables, the page and the ladder answer; or NULL. It must last as long. */
    const VmafxQuestions *questions;
    bool full_table; /* tables also list the features that were asked for, and `pool` */
} VmafxLogConfig;

/* Checks that the log can be written. An existing file is untouched until vmafx_log_write, or
 * NDJSON's first frame. */
VMAFX_API VmafxStatus vmafx_log_open(VmafxLog **log, VmafxContext *context,
                                     const VmafxLogConfig *config, VmafxError *error);

/* Writes the scores as they stand, or NDJSON's last line. Once for each log. Any other file is
 * replaced whole or not at all, where its folder is writable. */
VMAFX_API VmafxStatus vmafx_log_write(VmafxLog *log, VmafxError *error);

/* Call it before the context is destroyed. */
VMAFX_API void vmafx_log_destroy(VmafxLog *log);

#ifdef __cplusplus
}
#endif

#endif
