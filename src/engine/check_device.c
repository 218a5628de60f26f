/*
 * vmafx_check_device: small jobs, of which every frame is checked against plain C.
 *
 * There is no list of them to keep. Each metric is planned for several videos, with each option at
 * its ends, and a job runs if it would launch a kernel that none has launched yet.
 */
#include <string.h>

#include "base/text.h"
#include "engine/lane/gpu_survey.h"
#include "engine/lane/intake.h"
#include "engine/request/pair.h"
#include "engine/run.h"
#include "engine/state.h"
#include "gpu/backends.h"
#include "gpu/opencl/kernels.h"
#include "model/model.h"

enum { FRAMES = 3 };

typedef struct Job {
    const char *metric;
    VmafxOption options[2]; /* those with a name */
    VmafxVideo reference, distorted;
    Colours matched;  /* see Target */
    unsigned display; /* see ModelTarget */
    const char *remark;
} Job;

typedef struct Inspection {
    VmafxConfig config;
    Gpu gpu;
    GpuSurvey launched;
    json_t *jobs;
    int failures;
} Inspection;

static VmafxVideo video_of(unsigned width, unsigned height, unsigned depth)
{
    const bool hdr = depth > 8;
    return VMAFX_INIT(VmafxVideo, .format = {width, height, depth, VMAFX_CHROMA_420},
                      .range = VMAFX_RANGE_LIMITED, .matrix = hdr ? MATRIX_BT2020 : MATRIX_BT709,
                      .transfer = hdr ? TRANSFER_PQ : TRANSFER_BT709,
                      .primaries = hdr ? PRIMARIES_BT2020 : PRIMARIES_BT709, .frame_rate = {24, 1});
}

/* Bands, then texture, then the extremes. All move, and the distorted side adds its own noise. */
static unsigned sample_of(const Format *format, int x, int y, unsigned frame, unsigned side)
{
    uint32_t noise = ((unsigned)(x * 7919 + y * 104729) + frame * 613) * 2654435761U;
    noise ^= noise >> 15;
    const uint32_t own = noise * (2246822519U + 2 * side);
    const unsigned ramp = 5000 + (unsigned)(x * 11 + y * 5) % 30000 + frame * 300;
    const int band = y / 40 % 4;
    const unsigned value = band < 2    ? ramp + 256 * side
                           : band == 2 ? ramp + noise % 20000 + side * (own >> 20)
                           : (noise % 16 ? noise : own) >> 31 ? UINT16_MAX
                                                              : 0;
    return value >> (16 - format->depth);
}

static VmafxFrame draw(const Source *source, unsigned index, unsigned side, uint8_t *buffer)
{
    const Format *format = &source->stored;
    const Picture picture = vx_buffer_picture(format, source->planes, buffer);
    VmafxFrame frame = {.size = sizeof frame};
    for (int p = 0; p < 3; p++) {
        frame.data[p] = picture.plane[p].data;
        frame.stride[p] = picture.plane[p].stride;
        for (int y = 0; frame.data[p] && y < format->height[p]; y++) {
            uint8_t *row = (uint8_t *)vx_row(picture.plane[p], y);
            for (int x = 0; x < format->width[p]; x++) {
                const unsigned sample = sample_of(format, x + 100 * p, y, index, side);
                if (format->depth > 8)
                    ((DeepSample *)row)[x] = (uint16_t)sample;
                else
                    row[x] = (uint8_t)sample;
            }
        }
    }
    return frame;
}

static VmafxStatus feed(VmafxContext *context, VmafxError *error)
{
    context->devices.trusts[0].policy = CHECK_ALL;
    VX_TRY(vx_run_open_lane(context, (LaneShape){2, .helps = true}, &context->lane, error));
    context->span = (Span){.ledger = &context->ledger, .open = true};
    vx_lane_begin(context->lane, &context->span);
    uint8_t *buffers[2];
    const Source *sources = context->plan.sources;
    for (int side = 0; side < 2; side++) {
        const size_t bytes = vx_buffer_size(&sources[side].stored, sources[side].planes);
        if (!(buffers[side] = vx_arena_alloc(&context->arena, bytes)))
            return vx_out_of_memory(error);
    }
    for (unsigned index = 0; index < FRAMES; index++) {
        const VmafxFrame frames[] = {draw(&sources[0], index, 0, buffers[0]),
                                     draw(&sources[1], index, 1, buffers[1])};
        VX_TRY(vx_lane_submit(context->lane, index, frames, PURPOSE_SCORE, error));
    }
    return vx_lane_wait(context->lane, error);
}

/* Destroy the context even if this fails. */
static VmafxStatus begin(VmafxContext **context, const VmafxConfig *config, const Job *job,
                         VmafxError *error)
{
    VX_TRY(vmafx_create(context, config, error));
    const size_t count = (size_t) !!job->options[0].name + !!job->options[1].name;
    VX_TRY(vmafx_add_feature(*context, job->metric, job->options, count, error));
    (*context)->requests.instances->target = job->display;
    Target target = vx_pair_target(&job->reference, &job->distorted, SCALE_BICUBIC);
    target.matched = job->matched;
    const RunSetup setup = {.inputs = 1,
                            .videos = {&job->reference, &job->distorted},
                            .targets = {&target},
                            .signs = true,
                            .frame_count = FRAMES};
    return vx_run_begin(*context, &setup, &(Run){0}, error);
}

/* A job that the metric refuses launches nothing. */
static json_t *new_kernels(Inspection *inspection, const Job *job)
{
    GpuSurvey *launched = &inspection->launched;
    const int before = launched->count;
    VmafxContext *context;
    const VmafxConfig config = VMAFX_INIT(VmafxConfig, .backend = "cpu", .cpu_mask = UINT64_MAX);
    if (begin(&context, &config, job, &(VmafxError){0}) == VMAFX_OK) {
        vx_survey_measurement(context->plan.measurements, &inspection->gpu, launched);
        vx_survey_pictures(&context->plan, &inspection->gpu, launched);
    }
    vmafx_destroy(context);
    json_t *names = json_array();
    for (int i = before; i < launched->count; i++)
        names = vx_json_append(names, json_string(launched->names[i]));
    return names;
}

static json_t *title_of(const Job *job)
{
    char title[256];
    size_t used = vx_format(title, sizeof title, "%s", job->metric);
    for (size_t i = 0; i < VX_COUNT(job->options) && job->options[i].name; i++)
        used += vx_format(title + used, sizeof title - used, "%c%s=%s", i ? ':' : '=',
                          job->options[i].name, job->options[i].value);
    const VmafxFormat *format = &job->reference.format;
    vx_format(title + used, sizeof title - used, ", %ux%u, %u bits%s%s", format->width,
              format->height, format->depth, job->remark ? ", " : "",
              job->remark ? job->remark : "");
    return json_string(title);
}

static void try_job(Inspection *inspection, const Job *job)
{
    json_t *kernels = new_kernels(inspection, job);
    if (!json_array_size(kernels)) {
        json_decref(kernels);
        return;
    }
    VmafxContext *context;
    VmafxError error;
    const char *result = error.message;
    if (begin(&context, &inspection->config, job, &error) == VMAFX_OK &&
        feed(context, &error) == VMAFX_OK)
        result = context->devices.measurements_taken ? "equal" : "too large: the CPU runs it";
    vmafx_destroy(context);
    inspection->failures += result == error.message;
    inspection->jobs =
        vx_json_append(inspection->jobs, json_pack("{s:o,s:o,s:o}", "job", title_of(job), "kernels",
                                                   kernels, "result", vx_json_string(result)));
}

static void try_option(Inspection *inspection, Job job, const Option *option)
{
    job.options[0].name = option->name;
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        job.options[0].value = *choice;
        try_job(inspection, &job);
    }
    if (option->type == OPTION_BOOL) {
        job.options[0].value = option->initial ? "false" : "true";
        try_job(inspection, &job);
        return;
    }
    const double values[] = {option->initial / 2, option->initial * 2, option->min, option->max};
    char text[32];
    job.options[0].value = text;
    for (size_t i = 0; option->type != OPTION_STRING && i < VX_COUNT(values); i++) {
        vx_format(text, sizeof text, "%.9g", values[i]);
        try_job(inspection, &job);
    }
}

static void try_metric(Inspection *inspection, const Metric *metric)
{
    const VmafxVideo videos[] = {video_of(330, 246, 8), video_of(330, 246, 10),
                                 video_of(1920, 1080, 8), video_of(2560, 1440, 8),
                                 video_of(2560, 1440, 10)};
    for (size_t i = 0; i < VX_COUNT(videos); i++) {
        const Job job = {metric->name, .reference = videos[i], .distorted = videos[i]};
        try_job(inspection, &job);
        const bool large = videos[i].format.width > 1920;
        for (const Option *option = metric->options; !large && option && option->name; option++)
            try_option(inspection, job, option);
    }
}

static void try_pictures(Inspection *inspection, unsigned depth)
{
    const VmafxVideo video = video_of(330, 246, depth);
    const Colours own = {video.range, video.matrix, video.transfer, video.primaries};
    Job job = {"psnr", .reference = video, .distorted = video_of(202, 150, depth)};
    job.remark = "scaled";
    try_job(inspection, &job);

    job.remark = "flipped";
    job.distorted = video;
    job.distorted.orientation = VMAFX_FLIP_X;
    try_job(inspection, &job);

    job.remark = "from full range";
    job.matched = own;
    job.distorted = video;
    job.distorted.range = VMAFX_RANGE_FULL;
    try_job(inspection, &job);

    job.remark = "from other colours";
    job.distorted.matrix = video.matrix == MATRIX_BT709 ? MATRIX_BT2020 : MATRIX_BT709;
    try_job(inspection, &job);

    job = (Job){"psnr", .reference = video, .display = TARGET_UNSCALED};
    job.remark = "as an HDR model reads it";
    const VmafxVideo encodes[] = {video_of(166, 124, depth), video, video_of(660, 492, depth)};
    for (size_t i = 0; i < VX_COUNT(encodes); i++) {
        job.distorted = encodes[i];
        try_job(inspection, &job);
    }

    /* It takes two options together. */
    try_job(
        inspection,
        &(Job){
            "cambi", {{"enc_width", "300"}, {"enc_height", "220"}}, video, video, .remark = NULL});
}

/* OpenCL's table has every kernel that all devices share. */
static json_t *kernels_left(GpuSurvey *launched)
{
    json_t *names = json_array();
    for (size_t i = 0; vx_opencl_kernel_at(i); i++) {
        const int before = launched->count;
        vx_gpu_survey_add(launched, vx_opencl_kernel_at(i)->shape.name);
        if (launched->count > before)
            names = vx_json_append(names, json_string(launched->names[before]));
    }
    return names;
}

static void run_jobs(Inspection *inspection)
{
    inspection->jobs = json_array();
    vx_gpu_survey_add(&inspection->launched, "self_test");
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        if ((*metric)->plan_gpu)
            try_metric(inspection, *metric);
    }
    try_pictures(inspection, 8);
    try_pictures(inspection, 10);
}

typedef struct Tally {
    int passed, failed;
} Tally;

static json_t *inspect(const char *backend, unsigned device, Tally *tally)
{
    Inspection inspection = {.config = VMAFX_INIT(VmafxConfig, .backend = backend, .device = device,
                                                  .cpu_mask = UINT64_MAX)};
    const GpuFacts *facts = &inspection.gpu.facts;
    VmafxError error;
    const bool usable =
        vx_gpu_start(&inspection.gpu, backend, (GpuRequest){.index = device}, &error) == VMAFX_OK;
    if (usable)
        run_jobs(&inspection);
    const bool passed = usable && !inspection.failures;
    tally->passed += passed;
    tally->failed += !passed && (usable || facts->is_unusable);
    json_t *entry =
        json_pack("{s:s,s:o*,s:o*,s:b,s:o*,s:o*,s:o*}", "name", backend, "device",
                  *facts->name ? vx_json_string(facts->name) : NULL, "driver",
                  *facts->driver ? vx_json_string(facts->driver) : NULL, "passed", passed, "reason",
                  usable ? NULL : vx_json_string(error.message), "jobs", inspection.jobs, "not_run",
                  usable ? kernels_left(&inspection.launched) : NULL);
    vx_gpu_close(&inspection.gpu);
    return entry;
}

VmafxStatus vmafx_check_device(const char *backend, unsigned device, char **json, VmafxError *error)
{
    if (!json)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the report is NULL");
    *json = NULL;
    Nearest nearest = {.typed = backend ? backend : "auto"};
    vx_nearest_offer(&nearest, "auto");
    const bool all = !nearest.distance;
    for (const char *const *name = vx_gpu_backends; *name; name++)
        vx_nearest_offer(&nearest, *name);
    if (nearest.distance)
        return vx_fail(error, VMAFX_ERROR_NAME, "'%s' is no GPU back end; did you mean '%s'?",
                       backend, nearest.name);
    Tally tally = {0};
    json_t *list = json_array();
    for (const char *const *name = vx_gpu_backends; *name; name++) {
        if (all || *name == nearest.name)
            list = vx_json_append(list, inspect(*name, device, &tally));
    }
    VX_TRY(vx_json_text(json_pack("{s:s,s:o}", "version", vmafx_version(), "backends", list), json,
                        error));
    if (tally.failed || !tally.passed)
        return vx_fail(error, VMAFX_ERROR_BACKEND, "%s; the report says why",
                       tally.failed ? "a device failed the check" : "no device could be checked");
    return VMAFX_OK;
}
