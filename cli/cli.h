/* The `vmaf` program: what the command line asks for, and the parts that act on it. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#include "vmafx.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const VmafxStatus tried_ = (call);                                                         \
        if (tried_ != VMAFX_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)

void set_error(VmafxError *error, VmafxStatus status, const char *format, ...) PRINTF(3, 4);
#define fail(error, status, ...) (set_error(error, status, __VA_ARGS__), (status))
#define usage_error(error, ...) fail(error, VMAFX_ERROR_USAGE, __VA_ARGS__)
#define out_of_memory(error) fail(error, VMAFX_ERROR_MEMORY, "out of memory")

enum { MAX_REQUESTS = 32, MAX_OPTIONS = 32, MAX_VALUE = 4096 };

/* ---- arguments.c, requests.c ---- */

typedef struct ModelRequest {
    char *text; /* owns the strings below */
    VmafxModelConfig config;
    bool shorthand; /* given as a bare name or file */
    const char *extractors[MAX_OPTIONS];
    VmafxOption overloads[MAX_OPTIONS];
    size_t overload_count;
} ModelRequest;

typedef struct FeatureRequest {
    char *text; /* the extractor; owns the options' strings */
    VmafxOption options[MAX_OPTIONS];
    size_t option_count;
} FeatureRequest;

typedef struct Requests {
    ModelRequest models[MAX_REQUESTS];
    size_t model_count;
    FeatureRequest features[MAX_REQUESTS];
    size_t feature_count;
    const char *learned[MAX_REQUESTS];
    size_t learned_count;
} Requests;

VmafxStatus request_model(Requests *requests, const char *text, VmafxError *error);
VmafxStatus request_feature(Requests *requests, const char *text, VmafxError *error);
VmafxStatus request_aom_ctc(Requests *requests, const char *version, VmafxError *error);
VmafxStatus request_nflx_ctc(Requests *requests, const char *version, VmafxError *error);
void free_requests(Requests *requests);

/* Whether a series is that of a model given by --model. */
bool is_trained(const Requests *requests, const char *series);

/* The built-in name or the path. */
const char *model_label(const ModelRequest *model);

typedef enum Action {
    ACTION_SCORE,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST_MODELS,
    ACTION_LIST_FEATURES,
    ACTION_LIST_BACKENDS,
} Action;

typedef struct Arguments {
    Action action;
    Requests requests;
    VmafxConfig config;
    VmafxLearnedConfig learned; /* all but the path */
    VmafxFiles files;
    VmafxSource distorted[VMAFX_MAX_INPUTS];
    VmafxLogConfig log; /* its path may hold {} */
    bool format_given;
    bool no_prediction;
    bool no_reference;
    bool quiet;
    bool strict;
    bool has_min_score;
    double min_score;
    const char *summary;
    const char *report;
    char excluded_backends[32];
} Arguments;

VmafxStatus parse_arguments(Arguments *arguments, int count, char **words, VmafxError *error);
bool has_extension(const char *path, const char *extension);

/* ---- listing.c ---- */

void print_help(void);
VmafxStatus print_listing(Action action, VmafxError *error);

/* ---- terminal.c ---- */

/* Catches Ctrl-C, and SIGBUS from an input that shrinks while it is mapped. */
void watch_signals(void);
void start_progress(bool shown);
void end_progress(void);
bool on_progress(void *user, uint64_t done, uint64_t total);
void print_warning(const char *code, const char *message);

/* ---- run.c ---- */

typedef struct Run {
    const Arguments *arguments;
    VmafxModel *models[MAX_REQUESTS];
    VmafxContext *context;
    char *log_paths[VMAFX_MAX_INPUTS];
    VmafxLog *logs[VMAFX_MAX_INPUTS + 2]; /* also the summary and the report */
    size_t log_count;
    atomic_bool warned; /* about the inputs */
    bool interrupted;
} Run;

/* Scores and writes the files. The run is for free_run even after a failure. */
VmafxStatus score(Run *run, const Arguments *arguments, VmafxError *error);
void free_run(Run *run);

/* The series of trained and learned models; NULL past the last one. */
const char *model_series(const Run *run, unsigned position);

/* NaN if there is no such series. */
double mean_of(const Run *run, unsigned input, const char *series);

/* ---- outputs.c ---- */

/* Names each input's log, and checks that no output would overwrite an input or another output. */
VmafxStatus plan_outputs(Run *run, VmafxError *error);

/* ---- scores.c ---- */

/* The means of one input, or the table of several, where the logs leave room for them. */
VmafxStatus print_scores(const Run *run, VmafxError *error);
