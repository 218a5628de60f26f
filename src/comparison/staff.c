#include "comparison/staff.h"

#include <inttypes.h>
#include <math.h>

#include "comparison/cuts.h"
#include "comparison/decoders.h"
#include "os/machine.h"

enum {
    SPANS_PER_LANE = 3, /* with fewer, lanes would stand idle for long at the end */
    ENOUGH_SPANS = 400, /* for even a slow core to be of use beside a GPU's decoders */
    MOST_DECODER_THREADS = 16,
    SPARING_FRAMES = 4, /* with these two, ColorVideoVDP of 10-bit 2160p60 stays under 1.5 GB */
    SPARING_DECODER_THREADS = 2,
};

/* One stream leaves an engine idle part of the time, but each takes some 70 ms to create. */
#define STREAMS_PER_ENGINE 2.0
#define STREAMS_IN_SHORT_RUN 1.3
#define SHORT_RUN_SECONDS 10
#define PACING_CORES 0.8 /* a thread with so much work holds the others back */
#define CAP_SHARE 0.85   /* the rest is for code, tables and the allocator's gaps */

static int threads_of(const Comparison *comparison)
{
    return (int)vx_context_config(comparison->context)->threads;
}

static double decoding_seconds(const Input *input)
{
    return vx_is_coded(input) || input->media.source ? input->media.frame_seconds : 0;
}

static uint64_t cap_of(const Comparison *comparison)
{
    return vx_context_config(comparison->context)->memory;
}

/* Decoders come on top of a window that is full already, and no cap says what may be taken. */
static bool must_be_sparing(const Comparison *comparison)
{
    bool coded = false;
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        coded |= vx_is_coded(input);
    return coded && !cap_of(comparison) &&
           vx_window_is_full(comparison->run.plan, comparison->run.devices);
}

/* One lane's lot. */
typedef struct Lot {
    int lanes;
    double cores;
    uint64_t hardware_bits; /* of the inputs, in their order, that a GPU decodes */
    bool lean;              /* one frame in flight, whatever it costs in time */
    int frames;             /* in flight; 0: as many as are of use */
} Lot;

static LaneShape shape_for(const Comparison *comparison, Lot lot)
{
    const Run *run = &comparison->run;
    const int threads = lot.lanes > 1 ? (int)ceil(lot.cores) : (int)lot.cores;
    const int wanted = vx_frames_wanted(run->plan, run->devices, threads, comparison->total);
    if (lot.lean || lot.frames)
        return (LaneShape){.in_flight = lot.lean ? 1 : lot.frames};
    if (must_be_sparing(comparison))
        return (LaneShape){.in_flight = SPARING_FRAMES};
    if (cap_of(comparison) && lot.lanes == 1 && vx_window_is_full(run->plan, run->devices))
        return (LaneShape){.in_flight = vx_frames_for_whole_batches(run->plan, threads)};
    if (lot.hardware_bits || (run->devices->count && lot.lanes > (int)run->devices->count))
        return (LaneShape){.in_flight = GPU_SMALL_LANE};
    return (LaneShape){.in_flight = lot.lanes > 1 ? VX_MAX(wanted, 3) : wanted};
}

/* A thread each would let many decoders take more than their `cores`. So the feeder itself does a
 * core's worth of the decoding, and sets the pace for the others. */
static void pace_decoders(const Comparison *comparison, double cores_per_second, Post *post)
{
    for (int i = 0; i < vx_open_input_count(comparison); i++) {
        if (cores_per_second * decoding_seconds(&comparison->inputs[i]) > PACING_CORES)
            return; /* this one does */
    }
    double taken = 0;
    for (int i = 0; i < vx_open_input_count(comparison); i++) {
        const double cores = cores_per_second * decoding_seconds(&comparison->inputs[i]);
        if (cores && taken + cores / 2 < 1) {
            post->readers[i].ahead = false;
            taken += cores;
        }
    }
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
    for (int i = 0; i < vx_open_input_count(comparison); i++)
        decoding += lot.hardware_bits >> i & 1 ? 0 : decoding_seconds(&comparison->inputs[i]);
    const double scoring = run->devices->count ? 0 : vx_plan_frame_seconds(run->plan, false);
    const bool compete = threads >= (int)vmafx_core_count();
    const double cores =
        compete || !decoding ? lot.cores : lot.cores * decoding / (decoding + scoring);
    /* A lack of memory can leave cores over, and then a thread for each decoder costs least. */
    const bool cores_left =
        lot.lanes * VX_MAX(2 * lot.cores, vx_open_input_count(comparison)) <= threads;
    const bool inside =
        lot.lean || !threads ||
        (decoding && cores < (compete ? 2 : 1.5) && !cores_left && !lot.hardware_bits);
    if (inside)
        post->seats = threads > 0;
    else if (decoding && !compete && !lot.hardware_bits)
        post->seats = (int)VX_MIN(cores, lot.cores - 1);
    post->shape.helps = inside || lot.hardware_bits;
    post->rate = VX_MAX(lot.cores, 1) / (decoding + scoring + 1e-6);
    for (int i = 0; i < vx_open_input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        ReaderSetup *reader = &post->readers[i];
        if (lot.hardware_bits >> i & 1) {
            reader->ahead = threads > 0;
        } else if (!vx_is_coded(input) && !input->media.source) {
            reader->ahead = threads && !input->media.in_place;
        } else if (!inside) {
            const double share =
                decoding_seconds(input) / decoding * (compete && !lot.hardware_bits ? 4 : 1);
            /* Each thread holds a frame, and beside a batch's window there is no memory for more
             * threads than keep up with the scoring. */
            const double most =
                run->plan->batch > 1 && scoring
                    ? ceil(lot.cores * decoding_seconds(input) / (decoding + scoring))
                    : MOST_DECODER_THREADS;
            reader->threads = (unsigned)VX_CLAMP(
                lround(VX_MIN(cores * VX_MIN(share, 1), most)), 1,
                must_be_sparing(comparison) ? SPARING_DECODER_THREADS : MOST_DECODER_THREADS);
            /* A decoder's own threads work ahead too, and a reader would queue more frames. */
            reader->ahead = reader->threads < 2 || !must_be_sparing(comparison);
        }
    }
    if (decoding && !compete && !inside && !cores_left && !lot.hardware_bits)
        pace_decoders(comparison, cores / decoding, post);
}

static Post post_for(const Comparison *comparison, Lot lot)
{
    const Run *run = &comparison->run;
    Post post = {.shape = shape_for(comparison, lot)};
    share_cores(comparison, lot, &post);
    bool all_coded = true;
    for (int i = 0; i < vx_open_input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        ReaderSetup *reader = &post.readers[i];
        reader->map = comparison->files.map_files;
        reader->held =
            (unsigned)(post.shape.in_flight + run->plan->sources[vx_source_of(input)].history + 1);
        all_coded &= vx_is_coded(input);
        if (lot.hardware_bits >> i & 1) {
            reader->cuda_context = run->devices->gpus[0].facts.native_context;
            post.rate = VX_MIN(post.rate, 1 / vx_engine_seconds(input));
        }
    }
    post.shape.alone = lot.hardware_bits && all_coded &&
                       run->devices->measurements_taken == run->plan->measurement_count;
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
    for (int i = 0; i < vx_open_input_count(comparison); i++) {
        const Input *input = &comparison->inputs[i];
        const ReaderSetup *reader = &post->readers[i];
        const bool copied =
            run->devices->count ? !reader->cuda_context : input->media.in_place && !reader->map;
        fetched |= (uint64_t)copied << vx_source_of(input);
        *(reader->cuda_context ? &bytes.device : &bytes.host) +=
            (double)vx_reader_bytes(&input->media, reader);
    }
    bytes.host += (double)vx_lane_bytes(run->plan, run->devices, post->shape.in_flight, fetched);
    if (run->devices->count)
        bytes.device += (double)vx_gpu_lane_bytes(run->plan, post->shape.in_flight);
    return bytes;
}

static Bytes budget_of(const Comparison *comparison)
{
    const Run *run = &comparison->run;
    const uint64_t cap = cap_of(comparison);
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
        /* Shorter batches cost less time than fewer cores do. */
        const bool batches = comparison->run.plan->batch && !comparison->run.devices->count;
        for (int frames = post->shape.in_flight - 1; batches && frames > 1; frames--) {
            *post = post_for(comparison, (Lot){1, .cores = cores, .frames = frames});
            if (take_from(budget, comparison, post, 1))
                return 1;
        }
    }
    return 0;
}

static int hardware_lanes_wanted(const Comparison *comparison, const Division *division)
{
    if (!division->hardware_bits)
        return 0;
    const bool is_short =
        comparison->total && (double)comparison->total < SHORT_RUN_SECONDS * division->rate;
    const double streams = is_short ? STREAMS_IN_SHORT_RUN : STREAMS_PER_ENGINE;
    return VX_MAX((int)lround(streams * division->longest * division->rate),
                  (int)comparison->run.devices->count);
}

static bool staff_hardware(const Comparison *comparison, const Division *division, int lanes,
                           int spans, Bytes budget, Staff *staff)
{
    const Lot lot = {lanes, (double)threads_of(comparison) / lanes,
                     .hardware_bits = division->hardware_bits};
    *staff = (Staff){lanes, post_for(comparison, lot), .on_hardware = true};
    if (!take_from(&budget, comparison, &staff->usual, lanes))
        return false;
    staff->usual.rate = VX_MIN(staff->usual.rate, division->rate / lanes);
    staff->spare = post_for(comparison, (Lot){threads_of(comparison), .cores = 1});
    staff->spare.is_spare = true;
    staff->spare.shape.alone = staff->usual.shape.alone;
    /* A core must get through a span before the engines are through with all the others. */
    const bool keeps_up = staff->spare.rate * spans > 1.5 * division->rate;
    while (keeps_up && staff->spare_lanes < division->idle_cores &&
           take_from(&budget, comparison, &staff->spare, 1)) {
        staff->spare_lanes++;
        staff->lanes++;
    }
    return true;
}

static VmafxStatus staff_leanly(const Comparison *comparison, uint64_t hardware_bits, Staff *staff,
                                VmafxError *error)
{
    const uint64_t cap = cap_of(comparison);
    *staff = (Staff){1, post_for(comparison, (Lot){1, 1, hardware_bits, .lean = true}),
                     .on_hardware = hardware_bits != 0};
    const Bytes bytes = bytes_of(comparison, &staff->usual);
    const uint64_t needed = (uint64_t)VX_MAX(bytes.host, bytes.device);
    if (cap && needed > cap)
        return vx_fail(error, VMAFX_ERROR_MEMORY,
                       "the frames and decoders of these inputs need %" PRIu64 " MB even one at a "
                       "time, which is above the memory cap: raise it",
                       VX_CEIL_DIV(needed, 1 << 20));
    return VMAFX_OK;
}

VmafxStatus vx_staff(Comparison *comparison, uint64_t first, uint64_t end, bool alone, Staff *staff,
                     VmafxError *error)
{
    const int threads = threads_of(comparison);
    const Division division = vx_divide_decoding(comparison);
    const int hardware = hardware_lanes_wanted(comparison, &division);
    bool coded = false;
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        coded |= vx_is_coded(input);
    /* Frames that need no decoding already run side by side in one lane. */
    const int useful = coded ? VX_MAX(threads, hardware) : (int)comparison->run.devices->count;
    const int enough = hardware ? ENOUGH_SPANS : SPANS_PER_LANE * useful;
    const int spans =
        alone || !threads || useful < 2 ? 1 : vx_count_spans(comparison, first, end, enough);
    Bytes budget = budget_of(comparison);
    for (int lanes = VX_MIN(hardware, spans); lanes; lanes--) {
        if (staff_hardware(comparison, &division, lanes, spans, budget, staff))
            return VMAFX_OK;
    }
    const bool insists = hardware && comparison->settings.decoder == DECODER_HARDWARE;
    *staff = (Staff){0};
    const int most = vx_most_lanes(comparison->run.plan, comparison->run.devices, threads);
    if (!insists)
        staff->lanes = fit_lanes(comparison, threads, VX_CLAMP(spans / SPANS_PER_LANE, 1, most),
                                 &budget, &staff->usual);
    return staff->lanes
               ? VMAFX_OK
               : staff_leanly(comparison, insists ? division.hardware_bits : 0, staff, error);
}

Post vx_post_of(const Comparison *comparison, const Staff *staff, int lane)
{
    Post post = lane < staff->lanes - staff->spare_lanes ? staff->usual : staff->spare;
    post.shape.device = (unsigned)lane % VX_MAX(comparison->run.devices->count, 1);
    return post;
}
