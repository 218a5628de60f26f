#include "job.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct Run {
    const Job *job;
    Format format;
    VmafxContext *context;
    VmafxError *error;
    Arena arena;
    atomic_int unreleased;
    uint8_t *imported;
    uint8_t *reused[1 + JOB_INPUTS];
} Run;

typedef struct Loan {
    Run *run;
    unsigned frame, picture;
    uint8_t *memory; /* on the host, spoilt on release */
    size_t bytes;
} Loan;

/* Moving ramps and texture, with more noise for each further input. */
static unsigned sample_of(const Loan *loan, int plane, int x, int y)
{
    const Job *job = loan->run->job;
    if (job->bad_sample && loan->frame == job->bad_frame && loan->picture == 1 && x == 5 && y == 3)
        return job->bad_sample;
    uint32_t noise = (x * 7919u + y * 104729u + plane * 31u + loan->frame * 613u) * 2654435761u;
    noise = (noise ^ noise >> 15) * (2246822519u + 2 * loan->picture);
    const unsigned moved = x + loan->frame * loan->frame % 7;
    const unsigned texture = y % 64 < 24 ? 0 : (moved * moved + y * y * (plane + 3)) % 89 * 256;
    const unsigned value = 9000 + (moved * 37 + y * 23) % 20000 + texture +
                           (texture ? (noise >> 22) * (1 + 3 * loan->picture) : 0);
    return value >> (16 - job->format.depth);
}

static void draw_plane(const Loan *loan, int plane, uint8_t *data, ptrdiff_t stride, int step,
                       int shift)
{
    const Format *format = &loan->run->format;
    const size_t size = format->depth > 8 ? 2 : 1;
    for (int y = 0; y < format->height[plane]; y++) {
        for (int x = 0; x < format->width[plane]; x++) {
            const uint16_t value = (uint16_t)(sample_of(loan, plane, x, y) << shift);
            memcpy(data + y * stride + x * step * size, &value, size);
        }
    }
}

static VmafxStatus read_frame(void *user, void *const data[3], const ptrdiff_t stride[3],
                              VmafxError *error)
{
    const Loan *loan = user;
    const Job *job = loan->run->job;
    if (job->bad_frame && loan->frame == job->bad_frame && !job->bad_sample)
        return vx_fail(error, VMAFX_ERROR_FRAME, "the reader failed");
    for (int p = 0; p < 3; p++) {
        if (data[p])
            draw_plane(loan, p, data[p], stride[p], 1, 0);
    }
    return VMAFX_OK;
}

static void release_frame(void *user)
{
    Loan *loan = user;
    if (loan->memory)
        memset(loan->memory, 0, loan->bytes);
    loan->run->unreleased--;
}

/* Draws into new host memory, and leaves offsets into it in frame->data. */
static uint8_t *draw_frame(Loan *loan, VmafxFrame *frame)
{
    const Job *job = loan->run->job;
    const Format *format = &loan->run->format;
    const int planes = format->width[1] == 0 ? 1 : job->semiplanar ? 2 : 3;
    size_t offsets[3] = {0};
    loan->bytes = job->misaligned;
    for (int p = 0; p < planes; p++) {
        const size_t row = vx_row_bytes(format, p) << (job->semiplanar && p == 1);
        frame->stride[p] = (ptrdiff_t)(job->misaligned ? row + 3 : VX_ROUND_UP(row, 32));
        frame->data[p] = (void *)(offsets[p] = loan->bytes);
        loan->bytes += frame->stride[p] * format->height[p];
    }
    uint8_t *memory = vx_arena_alloc(&loan->run->arena, loan->bytes);
    const int shift = job->semiplanar && format->depth > 8 ? 16 - format->depth : 0;
    for (int p = 0; p < 3; p++) {
        const bool paired = job->semiplanar && p > 0;
        const int second = paired && p == 2 ? 1 + (format->depth > 8) : 0;
        draw_plane(loan, p, memory + offsets[paired ? 1 : p] + second,
                   frame->stride[paired ? 1 : p], 1 + paired, shift);
    }
    return memory;
}

/* Queues the copy and does not wait for it. */
static VmafxStatus move_to_device(Run *run, const Loan *loan, uint8_t **memory, VmafxFrame *frame)
{
    const Job *job = run->job;
    Gpu *gpu = job->gpu;
    uint8_t *pinned, *target = run->reused[loan->picture];
    VX_TRY(vx_gpu_create(gpu, GPU_PINNED, loan->bytes, &pinned, run->error));
    memcpy(pinned, *memory, loan->bytes);
    const size_t offset = (loan->frame * (1 + JOB_INPUTS) + loan->picture) * loan->bytes;
    if (job->supply == SUPPLY_IMPORTED)
        target = job->exported + offset;
    else if (!target)
        VX_TRY(vx_gpu_create(gpu, GPU_MEMORY, loan->bytes, &target, run->error));
    if (job->supply == SUPPLY_DEVICE_REUSED)
        run->reused[loan->picture] = target;
    *memory = job->supply == SUPPLY_IMPORTED ? run->imported + offset : target;
    frame->on_device = true;
    VX_TRY(
        GPU_CALL(gpu, copy, gpu->stream, GPU_TO_DEVICE, target, pinned, loan->bytes, run->error));
    if (job->supply != SUPPLY_DEVICE_EVENT) {
        frame->stream = gpu->stream;
        return VMAFX_OK;
    }
    VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &frame->event, run->error));
    return GPU_CALL(gpu, signal, gpu->stream, frame->event, run->error);
}

static VmafxStatus make_frame(Run *run, unsigned index, unsigned picture, VmafxFrame *frame)
{
    const Job *job = run->job;
    Loan *loan = vx_arena_alloc(&run->arena, sizeof *loan);
    *loan = (Loan){.run = run, .frame = index, .picture = picture};
    *frame = VMAFX_INIT(VmafxFrame, .user = loan, .semiplanar = job->semiplanar);
    if (job->supply != SUPPLY_COPIED && job->supply != SUPPLY_DEVICE_REUSED)
        frame->release = release_frame;
    if (job->supply == SUPPLY_READ) {
        frame->read = read_frame;
        return VMAFX_OK;
    }
    uint8_t *memory = draw_frame(loan, frame);
    if (job->supply >= SUPPLY_DEVICE)
        VX_TRY(move_to_device(run, loan, &memory, frame));
    else
        loan->memory = memory;
    for (int p = 0; p < 3; p++)
        frame->data[p] = frame->stride[p] ? memory + (uintptr_t)frame->data[p] : NULL;
    return VMAFX_OK;
}

static unsigned input_count(const Job *job)
{
    return job->last_alone ? 1 : VX_MAX(job->inputs, 1);
}

static VmafxStatus submit(Run *run, unsigned index)
{
    const Job *job = run->job;
    const bool absent = job->ragged && (index < 2 || index + 3 > job->frames);
    const unsigned pictures = 1 + input_count(job) - absent;
    if (pictures == 1)
        return VMAFX_OK;
    VmafxFrame frames[1 + JOB_INPUTS] = {0};
    const VmafxFrame *given[1 + JOB_INPUTS] = {0};
    for (unsigned i = 0; i < pictures; i++) {
        VX_TRY(make_frame(run, index, i && job->last_alone ? job->inputs : i, &frames[i]));
        given[i] = &frames[i];
    }
    run->unreleased += frames[0].release ? (int)pictures : 0;
    VX_TRY(vmafx_submit(run->context, index, given[0], given + 1, run->error));
    for (unsigned i = 0; i < pictures && job->supply == SUPPLY_COPIED; i++)
        memset(((Loan *)frames[i].user)->memory, 0, ((Loan *)frames[i].user)->bytes);
    return job->waits ? vmafx_wait(run->context, run->error) : VMAFX_OK;
}

static VmafxStatus add_feature(Run *run, const char *text)
{
    char *rest = vx_arena_string(&run->arena, text);
    const char *name = strsep(&rest, "=");
    VmafxOption option = {.name = strsep(&rest, "=")};
    option.value = rest;
    return vmafx_add_feature(run->context, name, &option, option.name != NULL, run->error);
}

static VmafxStatus collect(Run *run, unsigned input, Outcome *outcome)
{
    const unsigned frames = run->job->frames;
    VmafxSeries series = {.size = sizeof series};
    bool *present = vx_arena_alloc(&run->arena, frames);
    for (unsigned i = 0; vmafx_series(run->context, input, i, &series); i++) {
        if (outcome->count + frames > VX_COUNT(outcome->values))
            return vx_out_of_memory(run->error);
        if (series.kind == VMAFX_SERIES_AGGREGATE) {
            outcome->values[outcome->count++] = series.aggregate;
            continue;
        }
        VX_TRY(vmafx_read_scores(run->context, input, series.key, 0, frames,
                                 outcome->values + outcome->count, present, run->error));
        outcome->count += frames;
    }
    return VMAFX_OK;
}

static VmafxStatus score(Run *run, Outcome *outcome)
{
    const Job *job = run->job;
    const VmafxConfig config =
        VMAFX_INIT(VmafxConfig, .backend = job->backend, .threads = job->threads,
                   .subsample = job->subsample, .inputs = input_count(job));
    VX_TRY(vmafx_create(&run->context, &config, run->error));
    for (const char *const *feature = job->features; *feature; feature++)
        VX_TRY(add_feature(run, *feature));
    VX_TRY(vmafx_start(run->context, &job->format, job->frames, NULL, run->error));
    if (job->supply == SUPPLY_IMPORTED) {
        VX_TRY(vmafx_import_memory(run->context, VMAFX_HANDLE_OPAQUE_FD, job->fd,
                                   job->exported_bytes, (void **)&run->imported, run->error));
    }
    for (unsigned index = 0; index < job->frames; index++)
        VX_TRY(submit(run, index));
    VX_TRY(vmafx_finish(run->context, run->error));
    for (unsigned input = 0; input < input_count(job); input++)
        VX_TRY(collect(run, input, outcome));
    char *receipt;
    VX_TRY(vmafx_receipt(run->context, 0, &receipt, run->error));
    snprintf(outcome->receipt, sizeof outcome->receipt, "%s", receipt);
    vmafx_free(receipt);
    return VMAFX_OK;
}

VmafxStatus job_run(const Job *job, Outcome *outcome)
{
    memset(outcome, 0, sizeof *outcome);
    const VmafxFormat *format = &job->format;
    Run run = {job, vx_format_of(format->width, format->height, format->depth, format->chroma),
               .error = &outcome->error};
    const VmafxStatus status = score(&run, outcome);
    vmafx_destroy(run.context);
    outcome->unreleased = run.unreleased;
    vx_arena_free(&run.arena);
    return status;
}

bool outcomes_equal(const Outcome *a, const Outcome *b)
{
    return a->count > 0 && a->count == b->count &&
           memcmp(a->values, b->values, a->count * sizeof *a->values) == 0;
}
