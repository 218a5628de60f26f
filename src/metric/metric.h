/*
 * What a metric is: one descriptor.
 *
 * A back end turns pixels into exact sums; the descriptor turns sums into scores. The engine
 * gathers the requests for a metric into passes. A pass serves several option sets (its variants)
 * and every distorted input, so that the metric can do shared work once. Per frame:
 *
 *     measure (each part, or the GPU's kernels) -> sums -> digest -> score -> settle
 */
#pragma once

#include "base/cpu.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/picture.h"
#include "base/warnings.h"

#define VX_MAX_VARIANTS 8
#define VX_MAX_OUTPUTS 32
#define VX_MAX_HISTORY 250
#define VX_MAX_BATCH 16

typedef struct Pass Pass;
typedef struct Metric Metric;
typedef struct GpuProgram GpuProgram;
typedef struct Side Side;
typedef struct Target Target;

/* The pictures of one frame. Index k of either array is the frame k earlier, within the history
 * that the pass asked for. Before the video's start stands some other valid picture. */
typedef struct Frames {
    const Picture *reference[1 + VX_MAX_HISTORY];
    const Picture *distorted[1 + VX_MAX_HISTORY]; /* each has pass->inputs pictures */
    uint32_t index;                               /* the frame's number in logs */

    /* Of each input: how many of the earlier frames are really its own; -1 if it lacks this one. */
    int32_t reach[VMAFX_MAX_INPUTS];
    uint8_t *handovers; /* of all passes: see vx_handover */
    bool *excess;       /* for vx_watch_row; NULL if nobody asks */
} Frames;

/* For kernels that treat all pictures alike: side 0 is the reference, and side 1 + i is input i. */
static inline const Picture *vx_picture_of_side(const Frames *frames, int side, int age)
{
    return side ? &frames->distorted[age][side - 1] : frames->reference[age];
}

static inline Plane vx_luma_of_side(const Frames *frames, int side)
{
    return vx_picture_of_side(frames, side, 0)->plane[0];
}

/*
 * The CPU kernel: measures one of pass->parts pieces of a frame, usually a strip of rows. `sums`
 * is zeroed; the engine adds the parts' sums as 64-bit words, so each word is either an order-free
 * sum or bits that only one part sets. `scratch` is aligned and holds stale bytes. Runs on many
 * threads at once, and stays memory-safe on samples that exceed the depth.
 */
typedef void MeasureFunction(const Pass *pass, const Frames *frames, int part, void *scratch,
                             void *sums);

/* Frames that follow each other. One that is not measured is NULL, but never the first. */
typedef struct FrameBatch {
    int count;
    const Frames *frames[VX_MAX_BATCH];
} FrameBatch;

/*
 * A step before `measure`, on the CPU, for a metric whose frames share work: does one of
 * pass->batch_parts pieces of several frames, and leaves the results in each frame's handover. They
 * must not depend on how the video is cut into batches.
 */
typedef void BatchFunction(const Pass *pass, const FrameBatch *batch, int part, void *scratch);

struct Pass {
    /* Given to plan(). */
    const Metric *metric;
    Format format;
    Isa isa;
    int inputs;
    const int *input_numbers; /* the run's number for each of them; NULL if it has only one */
    Side *sides;              /* the reference's description, then each input's: see sides.h */
    VmafxSpelling spelling;   /* of the options that messages advise */
    int variant_count;
    const void *options[VX_MAX_VARIANTS];
    int parts_wanted; /* 1 unless there are threads to keep busy */
    int threads;      /* that may work on the parts of one batch */
    bool one_frame;   /* the videos are known to have no more */
    Warnings *warnings;
    Arena arena; /* for tables; freed with the pass */
    void *plan;  /* the metric's own: metric->plan_size zeroed bytes, constant after plan() */

    /* Set by plan(). */
    MeasureFunction *measure; /* NULL if there is no pixel work; the sums are then zero */
    int parts;                /* preset to 1 */
    size_t scratch_size;      /* for measure and for digest */
    size_t sums_size;         /* for all inputs and variants; the same on every back end */
    unsigned reference_planes;
    unsigned distorted_planes;
    bool watches_reference; /* measure's parts give every row of its luma to vx_watch_row */
    bool watches_distorted;
    int reference_history; /* earlier frames that measure reads */
    int distorted_history;
    int frames_before; /* neighbours that a frame's outputs depend on, settle included */
    int frames_after;
    bool every_frame;    /* also runs on the unreported frames that settle or aggregate reads */
    double cost;         /* its time on the CPU, as a multiple of a usual metric's; preset to 1 */
    size_t device_bytes; /* of plan_gpu's buffers, if they are larger than the pictures */

    BatchFunction *measure_batch; /* or NULL */
    int batch;                    /* the most frames that it takes */
    int batch_parts;
    size_t handover_size;
    size_t handover_at; /* set by the engine */
};

/* What measure_batch leaves of one frame for `measure`. It is aligned, and holds stale bytes. */
static inline void *vx_handover(const Pass *pass, const Frames *frames)
{
    return frames->handovers + pass->handover_at;
}

/* Checks the range of a row of the present frame's luma while it is in the cache. A check of its
 * own would read the picture from memory a second time, which is a sixth of a v1 model's time. */
void vx_watch_row(const Frames *frames, const uint8_t *row, const Format *format);

/* Names one result of a frame. */
typedef struct Subject {
    int input;
    int variant;
    uint32_t age; /* frames of this input that came before; exact only up to the history */
} Subject;

/* The values so far of the output marked OUTPUT_BASE. */
typedef struct Timeline {
    /* around[k] is k frames later, for reference_history - frames_before <= k <= later. */
    const double *around;
    uint32_t age;
    int later;  /* later frames that are in, at most pass->frames_after */
    bool ended; /* the input has no frame beyond those */
    const Pass *pass;
} Timeline;

enum {
    OUTPUT_SETTLED = 1,   /* written by settle, not by score */
    OUTPUT_AGGREGATE = 2, /* written by aggregate or conclude: one value for the video */
    OUTPUT_BASE = 4,      /* the series that settle reads */
    OUTPUT_HIDDEN = 8,    /* never reported */
    OUTPUT_NO_SUFFIX = 16,
    OUTPUT_VERDICT = 32, /* a model's score, not a feature */
    OUTPUT_LOWER_IS_BETTER = 64,
};

/* A table ends with {0}. Its order is the logs', and a row's position is its index in `values`. */
typedef struct Output {
    const char *name; /* in logs */
    const char *key;  /* in models and libvmaf's API; NULL: the name */
    unsigned flags;
    int log_rank; /* logs list all outputs of rank 0, then of rank 1, then 2 */
    bool (*wanted)(const void *options, const Format *format); /* NULL: always */
} Output;

struct Metric {
    const char *name;
    const char *summary;
    const Option *options; /* or NULL */
    size_t options_size;
    const Output *outputs;
    size_t plan_size;

    /* It reads each side by that side's own colours (linear_light.h). So RGB stays RGB, no colours
     * are matched, and each side keeps its chroma format. */
    bool reads_light;

    /* Optional: refuses option values that do not go together (VMAFX_ERROR_OPTION). */
    VmafxStatus (*check)(const void *options, VmafxError *error);

    /* Optional: the view that it reads, as a change to the pair's own code values. */
    void (*view)(const void *options, Target *target);

    /* Optional: whether two option sets can be variants of one pass. */
    bool (*shares)(const void *options, const void *other_options);

    /* Refuses a format that it cannot measure (VMAFX_ERROR_FRAME, naming the minimum). */
    VmafxStatus (*plan)(Pass *pass, VmafxError *error);

    /* Optional: after plan(), lists the kernels that make the same sums on a GPU. */
    VmafxStatus (*plan_gpu)(const Pass *pass, GpuProgram *program, VmafxError *error);

    /* Optional: host work on a frame's whole sums, in place, once for all inputs and variants. */
    VmafxStatus (*digest)(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                          VmafxError *error);

    /* Sums to values. Like digest, it runs on any thread and in any order of frames. */
    void (*score)(const Pass *pass, const void *sums, Subject subject, double *values);

    /* Optional: outputs that depend on neighbouring frames. False if it needs a later frame. */
    bool (*settle)(const void *options, const Timeline *timeline, double *values);

    /* Optional: totals[i] is word i of the sums, added over the input's `frames` frames. */
    void (*aggregate)(const Pass *pass, const unsigned __int128 *totals, uint64_t frames,
                      Subject subject, double *values);

    /* Optional, instead of aggregate: `score` writes a term for each OUTPUT_AGGREGATE, and `values`
     * arrives with their sums, in order, over the reported frames, or all with every_frame. */
    void (*conclude)(const Pass *pass, uint64_t frames, Subject subject, double *values);

    /* Optional, with reads_light: a new JSON object of further facts for the receipt. */
    struct json_t *(*describe)(const Pass *pass);

    /* Optional: frees what plan() holds outside the arena, also after it failed. */
    void (*close)(Pass *pass);
};

/* For warnings and file names: the run's number of one of the pass's inputs. */
static inline int vx_input_number(const Pass *pass, int input)
{
    return pass->input_numbers ? pass->input_numbers[input] : input;
}

/* The first of `rows` rows that belongs to `part`; part == parts gives the end. */
static inline int vx_part_start(int rows, int part, int parts)
{
    return (int)((int64_t)rows * part / parts);
}

/* As many strips as are wanted, each at least `least_rows` high. */
static inline int vx_strip_count(const Pass *pass, int rows, int least_rows)
{
    return VX_CLAMP(rows / least_rows, 1, pass->parts_wanted);
}

/* Elements from one scratch row to the next: an odd number of cache lines, so that the rows of a
 * column do not compete for one cache set. */
static inline int vx_row_pitch(int count, size_t element_size)
{
    const int line = (int)(VX_ALIGNMENT / element_size);
    return (VX_CEIL_DIV(count, line) | 1) * line;
}

/* The usual refusal of a frame whose luma is below width x height. */
VmafxStatus vx_require_size(const Pass *pass, int width, int height, VmafxError *error);

/* The same for a metric that needs least x least samples of luma, or of chroma. */
VmafxStatus vx_require_plane_size(const Pass *pass, bool chroma, int least, VmafxError *error);

/* `shares` for a metric whose option sets all have work in common. */
bool vx_always_shares(const void *options, const void *other_options);

/* `wanted` for an output of a chroma plane. */
bool vx_wanted_with_chroma(const void *options, const Format *format);

/* Plans a pass whose "given" fields are filled, but for `plan`. Close it even if this fails. */
VmafxStatus vx_pass_plan(Pass *pass, VmafxError *error);
void vx_pass_close(Pass *pass);

/* All steps and parts of one frame, on this thread and in memory of its own. `sums` is zeroed. */
VmafxStatus vx_pass_measure(const Pass *pass, const Frames *frames, void *sums, VmafxError *error);

/* Every metric of this build, ending with NULL. */
extern const Metric *const vx_metrics[];
const Metric *vx_metric_named(const char *name);
