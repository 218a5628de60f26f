/* The inputs of one call to vmafx_score_files, and what was found out about them. */
#pragma once

#include "comparison/path.h"
#include "engine/context.h"
#include "engine/run.h"
#include "media/media.h"

typedef enum AlignMode { ALIGN_CHECK, ALIGN_AUTO, ALIGN_OFF } AlignMode;
typedef enum DecoderChoice { DECODER_AUTO, DECODER_SOFTWARE, DECODER_HARDWARE } DecoderChoice;

extern const char *const vx_scale_names[];
extern const char *const vx_align_names[];

/* What reading an input showed. */
typedef struct Findings {
    uint64_t first_damaged; /* the file's frame numbers plus 1; 0: none */
    uint64_t first_reshaped;
    bool ended;
    uint64_t frames;             /* in the file, once it has ended */
    const struct Input *shorter; /* of this input and the reference, if one ended first */
    bool on_device;              /* a GPU decoded frames of it */
    const char *fallback;        /* why software took over from the GPU */
} Findings;

/* The reference or a distorted input. Its frames count from the first that is not skipped. */
typedef struct Input {
    int number; /* VX_WHOLE_RUN for the reference */
    uint32_t skip;
    Media media;
    Path path; /* how its frames pair with the reference's */
    Findings findings;
    const char *software_only; /* why a GPU that could decode does not; or NULL */
} Input;

typedef struct Comparison {
    VmafxContext *context;
    VmafxFiles files;
    ScaleMethod scale;
    AlignMode align;
    DecoderChoice decoder;
    Streams streams;
    Input inputs[VX_MAX_SOURCES]; /* the reference first, if there is one */
    Input *reference;             /* or NULL */
    Input *distorted;             /* the first of them */
    Input *end;
    Run run;
    unsigned engines;          /* that decode, in each GPU */
    atomic_uint_fast64_t done; /* frames, for the caller */
    uint64_t total;
} Comparison;

/* Opens the reference and the inputs whose bit is set. Close it even if this fails. */
VmafxStatus vx_comparison_open(Comparison **opened, VmafxContext *context, const VmafxFiles *files,
                               uint32_t input_bits, VmafxError *error);
void vx_comparison_close(Comparison *comparison);

/* The engine's number for an input. */
static inline int vx_source_of(const Input *input)
{
    return 1 + input->number;
}

static inline bool vx_is_coded(const Input *input)
{
    return *input->media.codec;
}

/* So far, those that subsampling drops included. */
static inline uint64_t vx_frames_compared(const Comparison *comparison, const Input *input)
{
    return comparison->run.ledger->books[input->number].frames_summed;
}

/* The form in which a distorted input is compared. */
Target vx_target_of(const Comparison *comparison, const Input *input);

/* Adds what a later part of the input showed. */
void vx_findings_add(Findings *findings, const Findings *later);
