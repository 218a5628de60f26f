#include "comparison/decoders.h"

#include <string.h>

#define START_SECONDS 0.2 /* creating decoders, and trying their first frames */
#define RELIEF_COST 2.2   /* times the decoding of a small rung, with its thread and its upload */
#define FEEDING_CORES 2.5 /* that parse, copy and launch for the GPU */

static bool takes_hardware(const Input *input)
{
    return vx_is_coded(input) && !input->software_only;
}

/* As measured on an H100. */
double vx_engine_seconds(const Input *input)
{
    const VmafxFormat *format = &input->media.video.format;
    const double pixels_per_second = strcmp(input->media.codec, "h264") ? 2.3e9 : 1.3e9;
    return 2e-4 + (double)format->width * format->height / pixels_per_second;
}

/* Why a GPU may not decode this input; or NULL. */
static const char *own_obstacle(const Comparison *comparison, const Input *input)
{
    if (input->media.hardware_obstacle)
        return input->media.hardware_obstacle;
    if (!input->media.stream->seekable && comparison->settings.decoder == DECODER_AUTO)
        return "a pipe could not be read again if the card's frames proved wrong";
    return NULL;
}

double vx_hardware_saving(const Comparison *comparison)
{
    double seconds = 0;
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        if (comparison->settings.decoder != DECODER_SOFTWARE && vx_is_coded(input) &&
            !own_obstacle(comparison, input))
            seconds += input->media.frame_seconds;
    }
    return seconds;
}

static bool hardware_repays(const Comparison *comparison)
{
    const unsigned threads = vx_context_config(comparison->context)->threads;
    const unsigned cores = VX_CLAMP(threads, 1, vmafx_core_count());
    return !comparison->total ||
           vx_hardware_saving(comparison) * (double)comparison->total / cores > START_SECONDS;
}

/* Why no input goes to a GPU's decoder; NULL if one may. */
static const char *common_obstacle(Comparison *comparison)
{
    Devices *devices = comparison->run.devices;
    if (comparison->settings.decoder == DECODER_SOFTWARE)
        return "software was asked for";
    if (!devices->count || !devices->gpus[0].facts.native_context)
        return "only the CUDA back end has a decoder, and it does not run";
    if (comparison->settings.decoder == DECODER_AUTO && !hardware_repays(comparison))
        return "the run is too short to repay it";
    comparison->engines = vx_gpu_decoder_engines(devices->gpus);
    return comparison->engines ? NULL
                               : "the GPU has no decoder, or the driver's libnvcuvid is missing";
}

static VmafxStatus refuse(const Input *input, const char *reason, VmafxError *error)
{
    return vx_fail(error, VMAFX_ERROR_BACKEND, "a GPU cannot decode \"%s\": %s", input->media.name,
                   reason);
}

VmafxStatus vx_choose_decoders(Comparison *comparison, VmafxError *error)
{
    bool coded = false;
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        coded |= vx_is_coded(input);
    const char *common = coded ? common_obstacle(comparison) : NULL;
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        if (!vx_is_coded(input))
            continue;
        const char *own = own_obstacle(comparison, input);
        if (!own)
            own = vx_media_hardware_fault(&input->media);
        input->software_only = common ? common : own;
        if (input->software_only && comparison->settings.decoder == DECODER_HARDWARE)
            return refuse(input, own ? own : common, error);
        if (own && !common)
            input->findings.fallback = own;
    }
    return VMAFX_OK;
}

/* The input that frees the engines most for the least work of the cores. */
static int best_relief(const Comparison *comparison, uint64_t bits)
{
    int best = -1;
    double least = 0;
    for (int i = 0; i < VX_MAX_SOURCES; i++) {
        const Input *input = &comparison->inputs[i];
        const double price =
            bits >> i & 1 ? input->media.frame_seconds / vx_engine_seconds(input) : 0;
        if (bits >> i & 1 && (best < 0 || price < least)) {
            best = i;
            least = price;
        }
    }
    return best;
}

/* Idle cores take inputs over, one by one, for as long as they keep up with the engines. */
static void relieve(const Comparison *comparison, Division *division)
{
    const unsigned threads = vx_context_config(comparison->context)->threads;
    const double cores = VX_MIN(threads, vmafx_core_count()) - FEEDING_CORES;
    const double engines = (double)comparison->engines * comparison->run.devices->count;
    while (__builtin_popcountll(division->hardware_bits) > 1) {
        const int i = best_relief(comparison, division->hardware_bits);
        const double soft = division->core_seconds + comparison->inputs[i].media.frame_seconds;
        if (RELIEF_COST * soft * engines > division->engine_seconds * cores)
            break;
        division->hardware_bits &= ~((uint64_t)1 << i);
        division->engine_seconds -= vx_engine_seconds(&comparison->inputs[i]);
        division->core_seconds = soft;
    }
    const double busy = RELIEF_COST * division->core_seconds * engines / division->engine_seconds;
    division->idle_cores = (int)VX_MAX(cores - busy, 0);
}

Division vx_divide_decoding(const Comparison *comparison)
{
    Division division = {0};
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        if (takes_hardware(input)) {
            division.hardware_bits |= (uint64_t)1 << (input - comparison->inputs);
            division.engine_seconds += vx_engine_seconds(input);
        } else if (vx_is_coded(input)) {
            division.core_seconds += input->media.frame_seconds;
        }
    }
    if (comparison->settings.decoder == DECODER_AUTO && division.hardware_bits)
        relieve(comparison, &division);
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        if (division.hardware_bits >> (input - comparison->inputs) & 1)
            division.longest = VX_MAX(division.longest, vx_engine_seconds(input));
    }
    if (division.hardware_bits)
        division.rate =
            comparison->engines * comparison->run.devices->count / division.engine_seconds;
    return division;
}

bool vx_has_hardware_fault(Comparison *comparison)
{
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        if (takes_hardware(input) && vx_media_hardware_fault(&input->media))
            return true;
    }
    return false;
}

VmafxStatus vx_check_decoders(Comparison *comparison, VmafxError *error)
{
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        const Findings *findings = &input->findings;
        const char *fault = findings->on_device ? vx_media_hardware_fault(&input->media) : NULL;
        if (fault)
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "a GPU decoded \"%s\", but %s: ask for the software decoder",
                           input->media.name, fault);
        if (findings->fallback && comparison->settings.decoder == DECODER_HARDWARE)
            return refuse(input, findings->fallback, error);
    }
    return VMAFX_OK;
}
