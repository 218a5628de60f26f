/* The `vmaf` program: what the command line asks for, and the parts that act on it. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/common.h"
#include "base/error.h"
#include "vmafx.h"

#define DIGITS "0123456789"

enum { MAX_REQUESTS = 32, MAX_OPTIONS = 64, MAX_VALUE = 4096 };

/* ---- text.c ---- */

#define usage_error(error, ...) vx_fail(error, VMAFX_ERROR_USAGE, __VA_ARGS__)

/* For every line that holds a name: whatever its bytes, it stays one line of text. */
void print_line(FILE *file, const char *format, ...) VX_PRINTF(2, 3);

/* For free(); NULL if out of memory. */
char *new_text(const char *format, ...) VX_PRINTF(1, 2);

bool is_url(const char *text);

/* Takes the password and the query out of each URL in the text. print_line does so too. */
void hide_secrets(char *text);

/* These two ignore the case of their first argument. */
bool same_word(const char *text, const char *lower_case);
bool has_extension(const char *path, const char *extension);

/* ---- requests.c ---- */

typedef struct Selection {
    VmafxRequest *models[MAX_REQUESTS];
    size_t model_count;
    VmafxRequest *features[MAX_REQUESTS];
    size_t feature_count;
    const char *learned[MAX_REQUESTS];
    size_t learned_count;
} Selection;

VmafxStatus request_model(Selection *requests, const char *text, VmafxError *error);
VmafxStatus request_default_model(Selection *requests, VmafxError *error);
VmafxStatus request_feature(Selection *requests, const char *text, VmafxError *error);
VmafxStatus request_learned_model(Selection *requests, const char *path, VmafxError *error);
VmafxStatus request_aom_ctc(Selection *requests, int version, VmafxError *error);
VmafxStatus request_nflx_ctc(Selection *requests, VmafxError *error);
void free_requests(Selection *requests);

/* The value that counts; NULL if there is none. */
const char *item_of(const VmafxRequest *request, const char *name);

/* Whether a series is that of a model given by --model. */
bool is_trained(const Selection *requests, const char *series);

/* ---- arguments.c ---- */

typedef enum Action {
    ACTION_SCORE,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST_MODELS,
    ACTION_LIST_FEATURES,
    ACTION_LIST_BACKENDS,
    ACTION_CHECK_DEVICE,
} Action;

enum { GPU_CUDA, GPU_HIP, GPU_SYCL, GPU_OPENCL, GPU_COUNT };

typedef struct Arguments {
    Action action;
    Selection requests;
    VmafxConfig config;
    VmafxLearnedConfig learned; /* all but the path */
    VmafxFiles files;           /* all but the inputs */
    VmafxInput reference;
    VmafxInput *distorted;
    unsigned distorted_count;
    VmafxOption options[MAX_OPTIONS]; /* of `files`; each flag has at most one */
    VmafxLogConfig log;               /* its path may hold {} */
    bool no_prediction;
    bool no_reference;
    bool quiet;
    bool strict;
    double min_score; /* NaN: none */
    const char *summary;
    const char *report;
    const char *ladder;
    const char *table;
    VmafxQuestions questions;
    char excluded_backends[32];

    /* These go into the fields above after the last flag. */
    VmafxInput *last_input;
    const char *pixel_format;
    unsigned skip_distorted;
    unsigned gpu_mask;
    bool excluded[GPU_COUNT];
    const char *implied_backend;
    char rules[MAX_VALUE]; /* of every --require */
} Arguments;

VmafxStatus parse_arguments(Arguments *arguments, int count, char **words, VmafxError *error);
void free_arguments(Arguments *arguments);

/* Whether what is printed on that standard stream also lists features and poolings. */
bool shows_all(const Arguments *arguments, int stream);

/* The steps of parse_arguments that a search takes too. */
void default_arguments(Arguments *arguments);
VmafxStatus settle_raw_format(Arguments *arguments, VmafxError *error);
VmafxStatus settle_backend(Arguments *arguments, VmafxError *error);

/* ---- values.c ---- */

/* Those of `files`. NULL if it is not set. */
const char *option_of(const Arguments *arguments, const char *name);
void set_option(Arguments *arguments, const char *name, const char *value);

/* ---- help.c, listing.c ---- */

void print_help(void);
VmafxStatus print_listing(Action action, VmafxError *error);
VmafxStatus print_device_check(const Arguments *arguments, VmafxError *error);

/* ---- terminal.c ---- */

/* Catches interruptions, and SIGBUS from an input that shrinks while it is mapped. */
void watch_signals(void);
void start_progress(bool shown);
void begin_step(const char *label); /* the bar starts again, with the label before it */
void clear_progress(void);
void end_progress(void);
bool on_progress(void *user, uint64_t done, uint64_t total);
void print_warning(const char *code, const char *message);
void print_note(const char *code, const char *message);

/* ---- run.c ---- */

typedef struct Distorted {
    VmafxInput source;
    char *label; /* of a playlist's rendition */
    char *stem;  /* for {} */
    char *log_path;
} Distorted;

typedef struct Invocation {
    const Arguments *arguments;
    VmafxModel *models[MAX_REQUESTS];
    VmafxContext *context;
    VmafxFiles files;
    unsigned input_count;
    Distorted *inputs;
    const VmafxInput **sources; /* theirs, as `files` wants them */
    VmafxLog **logs;            /* one for each, the summary, the ladder and the report */
    size_t log_count;
    bool incomplete; /* interrupted before the last frame */
} Invocation;

/* Scores and writes the files. The run is for free_run even after a failure. */
VmafxStatus score(Invocation *run, const Arguments *arguments, VmafxError *error);
void free_run(Invocation *run);

/* Gives a run that has only its arguments a context with their models and features. */
VmafxStatus create_context(Invocation *run, const VmafxConfig *config, VmafxError *error);

/* That of the first input. */
VmafxStatus read_receipt(VmafxContext *context, json_t **receipt, VmafxError *error);

/* The series of trained and learned models; NULL past the last one. */
const char *model_series(const Invocation *run, unsigned position);

/* Or the aggregate that stands for it; NaN if there is no such series. */
double mean_of(const Invocation *run, unsigned input, const char *series);

/* ---- inputs.c ---- */

/* Fills the run's inputs and those of its `files`. A playlist gives one for each rendition. */
VmafxStatus list_inputs(Invocation *run, VmafxError *error);
const char *name_of(const Distorted *input);
char *stem_of_path(const char *path); /* for free() */
void free_inputs(Invocation *run);

/* ---- outputs.c ---- */

/* Names each input's log, and checks that no output would overwrite an input or another output. */
VmafxStatus plan_outputs(Invocation *run, VmafxError *error);

/* ---- scores.c ---- */

/* The means of one input, or the table of several, where the logs leave room for them. */
VmafxStatus print_scores(const Invocation *run, VmafxError *error);

/* ---- search/ ---- */

/* `vmaf search`, with the words after those two. `missed`: a target cannot be reached. */
VmafxStatus search_for_setting(int count, char **words, bool *missed, VmafxError *error);
