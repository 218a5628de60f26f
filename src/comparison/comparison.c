#include "comparison/comparison.h"

#include <string.h>

#include "base/text.h"
#include "engine/request/pair.h"

const char *const vx_scale_names[] = {"bicubic", "bilinear", "lanczos", "none", NULL};
const char *const vx_align_names[] = {"check", "auto", "off", NULL};
static const char *const decoder_names[] = {"auto", "software", "hardware", NULL};

static bool go_on(void *user)
{
    const Comparison *comparison = user;
    return comparison->files.on_progress(comparison->files.user, comparison->done,
                                         comparison->total);
}

static VmafxStatus choose(const char *what, const char *const *names, const char *given,
                          int *choice, VmafxError *error)
{
    Nearest nearest = {.typed = given};
    for (*choice = 0; given && names[*choice] && strcmp(given, names[*choice]) != 0; ++*choice)
        vx_nearest_offer(&nearest, names[*choice]);
    if (!names[*choice])
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown %s \"%s\"; the nearest is \"%s\"", what,
                       given, nearest.name);
    return VMAFX_OK;
}

static VmafxStatus take_files(Comparison *comparison, const VmafxFiles *given, VmafxError *error)
{
    VmafxFiles *files = &comparison->files;
    VX_TRY(vx_take_struct(files, sizeof *files, given, error));
    const VmafxFormat *raw = &files->raw_format;
    if (!files->distorted)
        return vx_fail(error, VMAFX_ERROR_USAGE, "no distorted input is given");
    if (raw->width &&
        (raw->depth < 8 || raw->depth > 16 || (unsigned)raw->chroma > VMAFX_CHROMA_400))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "raw video needs a depth of 8 to 16 bits and a known chroma format");
    if (files->end_frame && files->end_frame <= files->first_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the range of frames %u:%u is empty",
                       files->first_frame, files->end_frame);
    int scale;
    int align;
    int decoder;
    VX_TRY(choose("scaling method", vx_scale_names, files->scale, &scale, error));
    VX_TRY(choose("alignment", vx_align_names, files->align, &align, error));
    VX_TRY(choose("decoder", decoder_names, files->decoder, &decoder, error));
    comparison->scale = (ScaleMethod)scale;
    comparison->align = files->reference.path ? (AlignMode)align : ALIGN_OFF;
    comparison->decoder = (DecoderChoice)decoder;
    return VMAFX_OK;
}

static VmafxStatus open_streams(Comparison *comparison, uint32_t input_bits, VmafxError *error)
{
    const VmafxFiles *files = &comparison->files;
    comparison->reference = files->reference.path ? comparison->inputs : NULL;
    comparison->distorted = comparison->inputs + (comparison->reference != NULL);
    for (int number = comparison->reference ? VX_WHOLE_RUN : 0;
         number < (int)vx_context_config(comparison->context)->inputs; number++) {
        if (number >= 0 && !(input_bits >> number & 1))
            continue;
        const VmafxSource *given = number < 0 ? &files->reference : &files->distorted[number];
        *comparison->end++ = (Input){.number = number, .skip = given->skip_frames};
        VX_TRY(vx_streams_add(&comparison->streams, given->path, error));
    }
    return comparison->align == ALIGN_AUTO ? vx_streams_spool(&comparison->streams, error)
                                           : VMAFX_OK;
}

/* Probing decodes a frame, so files are probed side by side. */
typedef struct Probing {
    Comparison *comparison;
    atomic_size_t next;
    VmafxError outcomes[VX_MAX_SOURCES];
} Probing;

static void probe(Probing *probing, size_t i)
{
    Comparison *comparison = probing->comparison;
    VmafxError *outcome = &probing->outcomes[i];
    outcome->status = vx_media_open(&comparison->inputs[i].media, &comparison->streams.list[i],
                                    &comparison->files.raw_format, outcome);
}

static void *probe_files(void *argument)
{
    Probing *probing = argument;
    const Streams *streams = &probing->comparison->streams;
    for (size_t i; (i = probing->next++) < streams->count;)
        probe(probing, i);
    return NULL;
}

static VmafxStatus open_media(Comparison *comparison, VmafxError *error)
{
    const Streams *streams = &comparison->streams;
    Probing *probing = vx_alloc(sizeof *probing);
    if (!probing)
        return vx_out_of_memory(error);
    probing->comparison = comparison;
    size_t wanted = VX_MIN(vx_context_config(comparison->context)->threads, streams->count);
    for (size_t i = 0; i < streams->count; i++)
        wanted = streams->list[i].seekable ? wanted : 0;
    Thread threads[VX_MAX_SOURCES];
    size_t started = 0;
    while (started + 1 < wanted && !vx_thread_start(&threads[started], probe_files, probing))
        started++;
    if (started)
        probe_files(probing);
    for (size_t i = 0; i < started; i++)
        vx_thread_join(threads[i]);

    /* A pipe is not waited for once another input has failed. */
    VmafxStatus status = VMAFX_OK;
    for (size_t i = 0; i < streams->count && status == VMAFX_OK; i++) {
        if (!started)
            probe(probing, i);
        status = probing->outcomes[i].status;
        if (status != VMAFX_OK && error)
            *error = probing->outcomes[i];
    }
    vx_free(probing);
    return status;
}

static VmafxStatus refuse_other_sizes(const Comparison *comparison, VmafxError *error)
{
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        const VmafxFormat own = vx_shown_format(&input->media.video);
        const VmafxFormat wanted = vx_target_of(comparison, input).format;
        if (own.width != wanted.width || own.height != wanted.height)
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "\"%s\" is %ux%u and the reference is %ux%u: scale it, or leave out "
                           "--scale none",
                           input->media.name, own.width, own.height, wanted.width, wanted.height);
    }
    return VMAFX_OK;
}

VmafxStatus vx_comparison_open(Comparison **opened, VmafxContext *context, const VmafxFiles *files,
                               uint32_t input_bits, VmafxError *error)
{
    Comparison *comparison = *opened = vx_alloc(sizeof *comparison);
    if (!comparison)
        return vx_out_of_memory(error);
    comparison->end = comparison->inputs;
    vx_streams_init(&comparison->streams);
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    comparison->context = context;
    VX_TRY(take_files(comparison, files, error));
    comparison->streams.backlog_folder = vx_context_temporary_folder(context);
    comparison->streams.go_on = comparison->files.on_progress ? go_on : NULL;
    comparison->streams.user = comparison;
    VX_TRY(open_streams(comparison, input_bits, error));
    VX_TRY(open_media(comparison, error));
    return comparison->scale == SCALE_NONE ? refuse_other_sizes(comparison, error) : VMAFX_OK;
}

void vx_comparison_close(Comparison *comparison)
{
    if (!comparison)
        return;
    comparison->streams.stopped = true;
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        vx_media_close(&input->media);
        vx_free(input->path.segments);
    }
    vx_streams_close(&comparison->streams);
    vx_free(comparison);
}

Target vx_target_of(const Comparison *comparison, const Input *input)
{
    return vx_pair_target(comparison->reference ? &comparison->reference->media.video : NULL,
                          &input->media.video, comparison->scale);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a && b ? VX_MIN(a, b) : a | b;
}

void vx_findings_add(Findings *findings, const Findings *later)
{
    findings->first_damaged = earlier(findings->first_damaged, later->first_damaged);
    findings->first_reshaped = earlier(findings->first_reshaped, later->first_reshaped);
    findings->frames = findings->ended ? findings->frames : later->frames;
    findings->ended |= later->ended;
    findings->shorter = findings->shorter ? findings->shorter : later->shorter;
    findings->on_device |= later->on_device;
    findings->fallback = findings->fallback ? findings->fallback : later->fallback;
}
