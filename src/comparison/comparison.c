#include "comparison/comparison.h"

#include <limits.h>

#include "media/filtered.h"
#include "media/marks.h"
#include "media/origin.h"

/* The caller hears of each frame once, however many lanes have been at work meanwhile. */
static bool go_on(void *user)
{
    Comparison *comparison = user;
    const uint64_t others = comparison->done_before + comparison->total_after;
    const uint64_t total = comparison->total ? others + comparison->total : 0;
    const uint64_t done = comparison->done_before + comparison->done;
    do {
        comparison->reported += comparison->reported < done;
        if (!comparison->files.on_progress(comparison->files.user, comparison->reported, total))
            return false;
    } while (comparison->reported < done);
    return true;
}

VmafxStatus vx_given_input(const VmafxFiles *files, int number, VmafxInput *given,
                           VmafxError *error)
{
    if (number < 0 ? files->reference_input != NULL : files->distorted_inputs != NULL)
        return vx_take_struct(given, sizeof *given,
                              number < 0 ? files->reference_input : files->distorted_inputs[number],
                              error);
    if (number >= 0 && !files->distorted)
        return vx_fail(error, VMAFX_ERROR_USAGE, "no distorted input is given");
    const VmafxSource *source = number < 0 ? &files->reference : &files->distorted[number];
    *given = VMAFX_INIT(VmafxInput, .path = source->path, .skip_frames = source->skip_frames);
    return VMAFX_OK;
}

static VmafxFormat raw_format_of(const Comparison *comparison, const SideSettings *side)
{
    VmafxFormat format = comparison->files.raw_format;
    format.width = side->width ? side->width : format.width;
    format.height = side->height ? side->height : format.height;
    return format;
}

static VmafxStatus check_raw_format(const Comparison *comparison, const SideSettings *side,
                                    VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    const VmafxFormat raw = raw_format_of(comparison, side);
    const bool is_reference = side == &settings->reference;
    if ((side->width || side->height) && !(raw.width && raw.height))
        return vx_fail(error, VMAFX_ERROR_USAGE, "raw video needs both %s and %s",
                       vx_spell(settings, is_reference ? "width_ref" : "width_dist", NULL).text,
                       vx_spell(settings, is_reference ? "height_ref" : "height_dist", NULL).text);
    if (raw.width && (raw.depth < 8 || raw.depth > 16 || (unsigned)raw.chroma > VMAFX_CHROMA_400))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "raw video needs a depth of 8 to 16 bits and a known chroma format");
    return VMAFX_OK;
}

static VmafxStatus take_files(Comparison *comparison, const VmafxFiles *given, VmafxError *error)
{
    VmafxFiles *files = &comparison->files;
    Settings *settings = &comparison->settings;
    VX_TRY(vx_take_struct(files, sizeof *files, given, error));
    if (files->end_frame && files->end_frame <= files->first_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the range of frames %u:%u is empty",
                       files->first_frame, files->end_frame);
    VX_TRY(vx_settings_parse(settings, files, error));
    VX_TRY(check_raw_format(comparison, &settings->reference, error));
    VX_TRY(check_raw_format(comparison, &settings->distorted, error));
    VmafxInput reference;
    VX_TRY(vx_given_input(files, VX_WHOLE_RUN, &reference, error));
    if (reference.path) {
        comparison->reference = comparison->inputs;
        *comparison->end++ = (Input){.number = VX_WHOLE_RUN, .place = -1, .given = reference};
    } else if (settings->segments.kind == SEGMENTS_SHOTS) {
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "%s needs a reference: give the video itself as that",
                       vx_spell(settings, "segments", "shots").text);
    } else {
        settings->align = ALIGN_OFF;
        settings->reference.crop.automatic = false;
        settings->deinterlace = DEINTERLACE_OFF;
        settings->fps = FPS_ORDER;
        settings->colour_mode = COLOUR_OFF;
    }
    comparison->distorted = comparison->end;
    return VMAFX_OK;
}

/* ---- Streams ---- */

static bool is_left_out(const Recipe *recipe)
{
    return recipe->steps_done == INT_MAX;
}

void vx_leave_out(Comparison *comparison, unsigned number)
{
    comparison->recipes->list[number].steps_done = INT_MAX;
}

/* Then only a group's streams are open, where otherwise all are, from first to last. */
static bool are_many(const Comparison *comparison)
{
    return comparison->recipes->count > VMAFX_MAX_INPUTS;
}

static bool may_read_again(const Comparison *comparison)
{
    const Settings *settings = &comparison->settings;
    return vx_looks_at_pictures(settings) || settings->deinterlace == DEINTERLACE_AUTO ||
           (settings->fps == FPS_MATCH && comparison->recipes->count > 1) || are_many(comparison);
}

bool vx_can_read_again(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->streams.count; i++) {
        if (!comparison->streams.list[i].seekable)
            return false;
    }
    return true;
}

static VmafxStatus add_stream(Comparison *comparison, int number, VmafxError *error)
{
    VmafxInput given;
    VX_TRY(vx_given_input(&comparison->files, number, &given, error));
    return vx_streams_add_any(&comparison->streams, given.path, comparison->files.plain_files,
                              error);
}

/* Before probing, only the size of compressed files tells. */
static bool looks_long(Comparison *comparison)
{
    const uint64_t many_bytes = (uint64_t)256 << 20;
    Streams *streams = &comparison->streams;
    uint64_t bytes = 0;
    for (Stream *stream = streams->list; stream < streams->list + streams->count; stream++) {
        if (stream->seekable && vx_stream_read_head(stream, NULL) == VMAFX_OK &&
            (vx_has_container_mark(stream) || vx_has_sync_bytes(stream)))
            bytes += stream->size;
    }
    return bytes > many_bytes && !comparison->files.frame_limit && !comparison->files.end_frame;
}

static VmafxStatus open_streams(Comparison *comparison, VmafxError *error)
{
    if (comparison->reference)
        VX_TRY(add_stream(comparison, VX_WHOLE_RUN, error));
    for (unsigned i = 0; i < comparison->recipes->count && !are_many(comparison); i++) {
        if (!is_left_out(&comparison->recipes->list[i]))
            VX_TRY(add_stream(comparison, (int)i, error));
    }
    vx_run_warm_up(comparison->context, looks_long(comparison));
    return may_read_again(comparison) ? vx_streams_spool(&comparison->streams, error) : VMAFX_OK;
}

static VmafxStatus find_stream(Comparison *comparison, Input *input, VmafxError *error)
{
    Streams *streams = &comparison->streams;
    if (!are_many(comparison)) {
        input->stream = &streams->list[comparison->reference != NULL];
        for (int i = 0; i < input->number; i++)
            input->stream += !is_left_out(&comparison->recipes->list[i]);
        return VMAFX_OK;
    }
    VX_TRY(add_stream(comparison, input->number, error));
    input->stream = &streams->list[streams->count - 1];
    if (!input->stream->seekable)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "\"%s\" is a pipe, but more than %d inputs must all be files",
                       input->stream->name, VMAFX_MAX_INPUTS);
    return VMAFX_OK;
}

/* ---- Groups ---- */

/* Probing decodes a frame, so files are probed side by side. */
typedef struct Probing {
    Comparison *comparison;
    size_t count;
    atomic_size_t next;
    VmafxError outcomes[VX_MAX_SOURCES];
} Probing;

static void probe(Probing *probing, size_t i)
{
    Comparison *comparison = probing->comparison;
    Input *input = &comparison->inputs[i];
    VmafxError *outcome = &probing->outcomes[i];
    const SideSettings *side = vx_settings_of(comparison, input);
    const MediaSetup setup = {
        .raw = raw_format_of(comparison, side),
        .threads = vx_context_config(comparison->context)->threads,
        .stream = input->given.stream ? input->given.stream : side->stream,
        .rate = comparison->settings.rate,
        .filter = side->filter,
        .deinterlacer = input == comparison->reference ? comparison->deinterlacer : NULL,
        .plain_files = comparison->files.plain_files,
    };
    outcome->status = vx_filtered_open(&input->media, input->stream, &setup, outcome);
}

static void *probe_files(void *argument)
{
    Probing *probing = argument;
    for (size_t i; (i = probing->next++) < probing->count;)
        probe(probing, i);
    return NULL;
}

static VmafxStatus open_media(Comparison *comparison, VmafxError *error)
{
    const size_t count = (size_t)vx_open_input_count(comparison);
    Probing *probing = vx_alloc(sizeof *probing);
    if (!probing)
        return vx_out_of_memory(error);
    probing->comparison = comparison;
    probing->count = count;
    const size_t wanted = vx_can_read_again(comparison)
                              ? VX_MIN(vx_context_config(comparison->context)->threads, count)
                              : 0;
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
    for (size_t i = 0; i < count && status == VMAFX_OK; i++) {
        if (!started)
            probe(probing, i);
        status = probing->outcomes[i].status;
        if (status != VMAFX_OK && error)
            *error = probing->outcomes[i];
    }
    vx_free(probing);
    return status;
}

void vx_shrink_group(Comparison *comparison, int count)
{
    while (comparison->end > comparison->distorted + count)
        vx_media_close(&(--comparison->end)->media);
}

static void close_group(Comparison *comparison)
{
    vx_shrink_group(comparison, 0);
    if (comparison->reference)
        vx_media_close(&comparison->reference->media);
}

static bool is_open(const Comparison *comparison, const int *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        if (i == vx_group_size(comparison) || comparison->distorted[i].number != numbers[i])
            return false;
    }
    return count == vx_group_size(comparison) &&
           comparison->deinterlacer == comparison->distorted->recipe->reference.deinterlacer;
}

static VmafxStatus refuse_to_reopen(const Comparison *comparison, VmafxError *error)
{
    const Stream *pipe = comparison->streams.list;
    while (pipe->seekable)
        pipe++;
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "these pairs need the reference in different forms, but the pipe \"%s\" can be "
                   "read only once: save it to a file, or score the inputs one by one",
                   pipe->name);
}

static VmafxStatus open_group(Comparison *comparison, const int *numbers, int count,
                              VmafxError *error)
{
    if (vx_group_size(comparison) && !vx_can_read_again(comparison))
        return refuse_to_reopen(comparison, error);
    close_group(comparison);
    if (!comparison->streams.count)
        VX_TRY(open_streams(comparison, error));
    if (are_many(comparison))
        vx_streams_close_from(&comparison->streams, comparison->reference != NULL);
    for (int place = 0; place < count; place++) {
        Recipe *recipe = &comparison->recipes->list[numbers[place]];
        Input *input = comparison->end++;
        *input = (Input){numbers[place], place, .recipe = recipe, .treatment = &recipe->distorted};
        VX_TRY(vx_given_input(&comparison->files, input->number, &input->given, error));
        VX_TRY(find_stream(comparison, input, error));
    }
    Input *reference = comparison->reference;
    Recipe *first = comparison->distorted->recipe;
    comparison->deinterlacer = first->reference.deinterlacer;
    if (reference)
        *reference = (Input){VX_WHOLE_RUN,      -1,
                             reference->given,  first,
                             &first->reference, .stream = comparison->streams.list};
    for (Input *input = comparison->inputs; input < comparison->end; input++)
        input->opposite = input == reference ? comparison->distorted : reference;
    return open_media(comparison, error);
}

/* As far as the options make use of them. */
static VmafxStatus read_times(Comparison *comparison, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        /* Soft telecine states the rate at which a player shows frames or fields. */
        if (input->treatment->soft_telecine)
            input->media.video.frame_rate = (VmafxRatio){24000, 1001};
        int64_t until = vx_settings_of(comparison, input)->start.nanoseconds;
        if (input == comparison->inputs)
            until = VX_MAX(until, VX_MAX(settings->start.nanoseconds, settings->end.nanoseconds));
        if (settings->fps != FPS_ORDER || (input == comparison->inputs && settings->segments.kind))
            until = INT64_MAX;
        VX_TRY(vx_media_read_times(&input->media, until, error));
    }
    return VMAFX_OK;
}

/* The first input that waits for the step, and those that can go with it. */
static int next_group(const Comparison *comparison, int numbers[VMAFX_MAX_INPUTS])
{
    const Recipe *list = comparison->recipes->list;
    int count = 0;
    for (unsigned i = 0; i < comparison->recipes->count && count < VMAFX_MAX_INPUTS; i++) {
        if (list[i].steps_done <= comparison->steps_done &&
            (!count || vx_share_reference(&list[numbers[0]], &list[i])))
            numbers[count++] = (int)i;
    }
    return count;
}

unsigned vx_inputs_waiting(const Comparison *comparison)
{
    unsigned count = 0;
    for (unsigned i = 0; i < comparison->recipes->count; i++)
        count += comparison->recipes->list[i].steps_done <= comparison->steps_done;
    return count - (unsigned)vx_group_size(comparison);
}

VmafxStatus vx_for_each_group(Comparison *comparison, GroupStep *step, VmafxError *error)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    int numbers[VMAFX_MAX_INPUTS];
    for (int count; (count = next_group(comparison, numbers));) {
        if (!is_open(comparison, numbers, count))
            VX_TRY(open_group(comparison, numbers, count, error));
        VX_TRY(read_times(comparison, error));
        vx_warnings_address(warnings, numbers, count);
        const VmafxStatus status = step(comparison, error);
        vx_warnings_address(warnings, NULL, 0);
        VX_TRY(status);
        for (const Input *input = comparison->distorted; input < comparison->end; input++)
            input->recipe->steps_done = comparison->steps_done + 1;
    }
    comparison->steps_done++;
    return VMAFX_OK;
}

VmafxStatus vx_comparison_open(Comparison **opened, VmafxContext *context, const VmafxFiles *files,
                               VmafxError *error)
{
    Comparison *comparison = *opened = vx_alloc(sizeof *comparison);
    if (!comparison)
        return vx_out_of_memory(error);
    comparison->distorted = comparison->end = comparison->inputs;
    vx_streams_init(&comparison->streams);
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    comparison->context = context;
    VX_TRY(take_files(comparison, files, error));
    comparison->streams.backlog_folder = vx_temporary_folder(vx_context_environment(context));
    comparison->streams.certificates = vx_context_environment(context)->certificates;
    comparison->streams.go_on = comparison->files.on_progress ? go_on : NULL;
    comparison->streams.user = comparison;
    comparison->recipes = vx_recipes_make(vx_context_config(context)->inputs);
    return comparison->recipes ? VMAFX_OK : vx_out_of_memory(error);
}

void vx_comparison_close(Comparison *comparison)
{
    if (!comparison)
        return;
    comparison->streams.stopped = true;
    close_group(comparison);
    vx_streams_close_from(&comparison->streams, 0);
    vx_recipes_free(comparison->recipes);
    vx_free(comparison);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a && b ? VX_MIN(a, b) : a | b;
}

void vx_findings_add(Findings *findings, const Findings *later)
{
    findings->first_damaged = earlier(findings->first_damaged, later->first_damaged);
    findings->first_reshaped = earlier(findings->first_reshaped, later->first_reshaped);
    findings->first_retagged = earlier(findings->first_retagged, later->first_retagged);
    findings->frames = findings->ended ? findings->frames : later->frames;
    findings->ended |= later->ended;
    findings->shorter = findings->shorter ? findings->shorter : later->shorter;
    findings->on_device |= later->on_device;
    findings->fallback = findings->fallback ? findings->fallback : later->fallback;
}
