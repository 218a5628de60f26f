#include "comparison/staff.h"

#include <inttypes.h>
#include <math.h>

#include "comparison/cuts.h"
#include "comparison/decoders.h"
#include "os/machine.h"

enum {
    SPANS_PER_LANE = 3, /* with fewer, lanes would stand idle for long at the end */
    MOST_DECODER_THREADS = 16,
    SPARE_LANE_THREADS = 6, /* of a lane that decodes in software beside a GPU's decoders */
};

#define ENGINE_PIXELS_PER_SECOND 1.2e9 /* of one of a GPU's decoders */
#define CAP_SHARE 0.85                 /* the rest is for code, tables and the allocator's gaps */

static int input_count(const Comparison *comparison)
{
    return (int)(comparison->end - comparison->inputs);
}

static int threads_of(const Comparison *comparison)
{
    return (int)vx_context_config(comparison->context)->threads;
}

static double pixels_of(const Input *input)
{
    return (double)input->media.video.format.width * input->media.video.format.height;
}

static double decoding_seconds(const Input *input)
{
    return vx_is_coded(input) ? input->media.frame_seconds : 0;
}

/* One lane's lot. */
typedef struct Lot {
    int lanes;
    double cores;
    bool hardware;
    bool lean; /* one frame in flight, whatever it costs in time */
} Lot;

static LaneShape shape_for(const Comparison *comparison, Lot lot)
{
    const Run *run = &comparison->run;
    const int threads = lot.lanes > 1 ? (int)ceil(lot.cores) : (int)lot.cores;
    const int wanted = vx_frames_wanted(run->plan, run->devices, threads, comparison->total);
    if (lot.lean)
        return (LaneShape){.in_flight = 1};
    if (lot.hardware || (run->devices->count && lot.lanes > (int)run->devices->count))
        return (LaneShape){.in_flight = GPU_SMALL_LANE};
    return (LaneShape){.in_flight = lot.lanes > 1 ? VX_MAX(wanted, 3) : wanted};
}

/*
 * Where the threads allowed are all the cores, decoders and workers may as well compete for them.
 * Otherwise the decoders get their estimated share of the seats, and no more.
 */
static void share_cores(const Comparison *comparison, Lot lot, Post *post)
{
    const Run *run = &comparison->run;
    const int threads = threads_of(comparison);
    double decoding = 0;
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        decoding += lot.hardware && vx_takes_hardware(input) ? 0 : decoding_seconds(input);
    const double scoring = run->devices->count ? 0 : vx_plan_frame_seconds(run->plan, false);
    const bool compete = threads >= (int)vmafx_core_count();
    const double cores =
        compete || !decoding ? lot.cores : lot.cores * decoding / (decoding + scoring);
    const bool inside = lot.lean || (decoding && cores < (compete ? 2 : 1.5));
    post->seats = inside && threads      ? 1
                  : compete || !decoding ? 0
                                         : (int)VX_MIN(cores, lot.cores - 1);
    post->shape.helps = inside || !threads || lot.hardware;
    post->rate = lot.cores / (decoding + scoring + 1e-6);
    for (int i = 0; i < input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        ReaderSetup *reader = &post->readers[i];
        if (lot.hardware && vx_takes_hardware(input)) {
            reader->ahead = threads > 0;
        } else if (!vx_is_coded(input)) {
            reader->ahead = threads && !input->media.in_place;
        } else if (!inside) {
            const double share = decoding_seconds(input) / decoding * (compete ? 4 : 1);
            reader->threads =
                (unsigned)VX_CLAMP(lround(cores * VX_MIN(share, 1)), 1, MOST_DECODER_THREADS);
            reader->ahead = true;
        }
    }
}

static Post post_for(const Comparison *comparison, Lot lot)
{
    const Run *run = &comparison->run;
    Post post = {.shape = shape_for(comparison, lot)};
    share_cores(comparison, lot, &post);
    bool all_on_device = lot.hardware;
    double largest = 1;
    for (int i = 0; i < input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        ReaderSetup *reader = &post.readers[i];
        reader->map = comparison->files.map_files && !run->devices->count;
        reader->held =
            (unsigned)(post.shape.in_flight + run->plan->sources[vx_source_of(input)].history + 1);
        if (lot.hardware && vx_takes_hardware(input))
            reader->cuda_context = run->devices->gpus[0].facts.native_context;
        all_on_device &= reader->cuda_context != NULL;
        largest = VX_MAX(largest, pixels_of(input));
    }
    post.shape.alone =
        all_on_device && run->devices->measurements_taken == run->plan->measurement_count;
    if (lot.hardware)
        post.rate = VX_MIN(post.rate, ENGINE_PIXELS_PER_SECOND / 2 / largest);
    return post;
}

typedef struct Bytes {
    double host;
    double device;
} Bytes;

static Bytes bytes_of(const Comparison *comparison, const Post *post)
{
    const Run *run = &comparison->run;
    Bytes bytes = {0};
    uint64_t fetched = 0;
    for (int i = 0; i < input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        const ReaderSetup *reader = &post->readers[i];
        const bool copied =
            run->devices->count ? !reader->cuda_context : input->media.in_place && !reader->map;
        fetched |= (uint64_t)copied << vx_source_of(input);
        *(reader->cuda_context ? &bytes.device : &bytes.host) +=
            (double)vx_reader_bytes(&input->media, reader);
    }
    bytes.host += (double)vx_lane_bytes(run->plan, run->devices, post->shape.in_flight, fetched);
    /* The metrics' own buffers take about as much again. */
    if (run->devices->count)
        bytes.device += 2.0 * (double)vx_gpu_slot_bytes(run->plan) *
                        (post->shape.in_flight + run->plan->history);
    return bytes;
}

static Bytes budget_of(const Comparison *comparison)
{
    const Run *run = &comparison->run;
    const uint64_t cap = vx_context_config(comparison->context)->memory;
    Bytes budget = {.host = cap ? CAP_SHARE * (double)cap : (double)vx_memory_available() / 3};
    budget.host -= (double)threads_of(comparison) * (double)run->plan->scratch_size;
    for (unsigned i = 0; i < run->devices->count; i++)
        budget.device += (double)run->devices->gpus[i].facts.free_memory * 0.7;
    if (cap)
        budget.device = VX_MIN(budget.device, (double)cap);
    return budget;
}

static bool take_from(Bytes *budget, const Comparison *comparison, const Post *post, int lanes)
{
    const Bytes each = bytes_of(comparison, post);
    const Bytes left = {budget->host - lanes * each.host, budget->device - lanes * each.device};
    if (left.host >= 0 && left.device >= 0)
        *budget = left;
    return left.host >= 0 && left.device >= 0;
}

/* As many cores as the memory can keep busy, in as many lanes as it can hold. */
static int fit_lanes(const Comparison *comparison, int threads, int most_lanes, Bytes *budget,
                     Post *post)
{
    for (int cores = threads; cores >= !!threads; cores -= 1 + cores / 8) {
        for (int lanes = VX_CLAMP(cores, 1, most_lanes); lanes; lanes -= 1 + lanes / 8) {
            *post = post_for(comparison, (Lot){lanes, .cores = (double)cores / lanes});
            if (take_from(budget, comparison, post, lanes))
                return lanes;
        }
    }
    return 0;
}

/* One stream keeps one engine about half busy. */
static int hardware_lanes_wanted(const Comparison *comparison)
{
    double pixels = 0;
    double largest = 0;
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        pixels += vx_takes_hardware(input) ? pixels_of(input) : 0;
        largest = VX_MAX(largest, vx_takes_hardware(input) ? pixels_of(input) : 0);
    }
    if (!pixels)
        return 0;
    return (int)ceil(2 * comparison->engines * largest / pixels) *
           (int)comparison->run.devices->count;
}

static void staff_hardware(const Comparison *comparison, int wanted, int spans, Bytes *budget,
                           Staff *staff)
{
    const int threads = threads_of(comparison);
    for (int lanes = VX_MIN(wanted, spans); lanes && !staff->hardware_lanes; lanes--) {
        staff->hardware =
            post_for(comparison, (Lot){lanes, (double)threads / lanes, .hardware = true});
        staff->hardware_lanes = take_from(budget, comparison, &staff->hardware, lanes) ? lanes : 0;
    }
    /* Cores that only wait for the decoders take spans of their own. */
    const int idle = VX_MIN(threads, (int)vmafx_core_count()) - VX_CEIL_DIV(wanted, 2);
    const int spare =
        VX_MIN(VX_CEIL_DIV(idle, SPARE_LANE_THREADS), spans / SPANS_PER_LANE - wanted);
    if (staff->hardware.shape.alone && staff->hardware_lanes && spare > 0 && idle > 0 &&
        comparison->settings.decoder == DECODER_AUTO) {
        const Lot lot = {staff->hardware_lanes + spare, .cores = (double)idle / spare};
        staff->software = post_for(comparison, lot);
        staff->software_lanes = take_from(budget, comparison, &staff->software, spare) ? spare : 0;
    }
}

static VmafxStatus staff_leanly(const Comparison *comparison, bool hardware, Staff *staff,
                                VmafxError *error)
{
    const uint64_t cap = vx_context_config(comparison->context)->memory;
    Post *post = hardware ? &staff->hardware : &staff->software;
    *post = post_for(comparison, (Lot){1, 1, hardware, .lean = true});
    *(hardware ? &staff->hardware_lanes : &staff->software_lanes) = 1;
    const Bytes bytes = bytes_of(comparison, post);
    const uint64_t needed = (uint64_t)VX_MAX(bytes.host, bytes.device);
    if (cap && needed > cap)
        return vx_fail(error, VMAFX_ERROR_MEMORY,
                       "the frames and decoders of these inputs need %" PRIu64 " MB even one at a "
                       "time, and the memory cap is %" PRIu64
                       " MB: raise it, or score fewer inputs "
                       "at once",
                       VX_CEIL_DIV(needed, 1 << 20), cap >> 20);
    return VMAFX_OK;
}

VmafxStatus vx_staff(Comparison *comparison, uint64_t first, uint64_t end, bool alone, Staff *staff,
                     VmafxError *error)
{
    const int threads = threads_of(comparison);
    const int hardware = hardware_lanes_wanted(comparison);
    bool coded = false;
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        coded |= vx_is_coded(input);
    /* Frames that need no decoding already run side by side in one lane. */
    const int useful = coded ? threads + hardware : (int)comparison->run.devices->count;
    const int spans = alone || !threads || useful < 2
                          ? 1
                          : vx_count_spans(comparison, first, end, SPANS_PER_LANE * useful);
    Bytes budget = budget_of(comparison);
    *staff = (Staff){0};
    if (hardware)
        staff_hardware(comparison, hardware, spans, &budget, staff);
    const bool insists = hardware && comparison->settings.decoder == DECODER_HARDWARE;
    if (!staff->hardware_lanes && !insists)
        staff->software_lanes = fit_lanes(comparison, threads, VX_MAX(spans / SPANS_PER_LANE, 1),
                                          &budget, &staff->software);
    if (staff->hardware_lanes || staff->software_lanes)
        return VMAFX_OK;
    return staff_leanly(comparison, insists, staff, error);
}

Post vx_post_of(const Comparison *comparison, const Staff *staff, int lane)
{
    Post post = lane < staff->hardware_lanes ? staff->hardware : staff->software;
    post.shape.device = (unsigned)lane % VX_MAX(comparison->run.devices->count, 1);
    return post;
}
