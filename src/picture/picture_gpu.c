/* Conversions and patch sums as the steps of a GPU's program. */
#include "picture/picture_gpu.h"

#include "gpu/program.h"
#include "picture/convert.h"
#include "picture/patches.h"
#include "picture/reformat/reformat.h"
#include "picture/signature.h"

/* Planes of one size and step, which share their launches. */
typedef struct PlaneSet {
    const Conversion *conversion;
    const Picture *stored;
    int first;
    int count;
} PlaneSet;

static void gather(const PlaneSet *set, Gathering gathering, OutputPlanes to, GpuProgram *program)
{
    GatherArguments arguments = {.gathering = gathering, .to = to};
    const bool colours = gathering == GATHER_COLOURS;
    for (int i = 0; gathering != GATHER_NEUTRAL && i < (colours ? 3 : set->count); i++) {
        const PlaneWalk walk =
            vx_walk_of(set->conversion, set->stored, colours ? i : set->first + i);
        arguments.from[i] = walk.rows.data;
        arguments.stride[i] = (int)walk.rows.stride;
        arguments.step[i] = (int)walk.step;
    }
    for (int i = 0; i < set->count; i++)
        arguments.mix[i] = set->conversion->mix[set->first + i];
    VX_GPU_LAUNCH(program, "gather_plane", arguments, VX_CEIL_DIV(to.width, GATHER_TILE_WIDTH),
                  VX_CEIL_DIV(to.height, GATHER_TILE_HEIGHT), set->count);
}

static void recolour(const PlaneSet *set, OutputPlanes to, GpuProgram *program)
{
    const RecolourArguments arguments = {set->conversion->recolouring,
                                         vx_shown_picture(set->conversion, set->stored), set->first,
                                         set->count, to};
    const bool mixes = arguments.how.reach > REACH_RANGE;
    VX_GPU_LAUNCH(program, mixes ? "recolour_planes" : "change_range", arguments,
                  VX_CEIL_DIV(to.width, GATHER_TILE_WIDTH),
                  VX_CEIL_DIV(to.height, GATHER_TILE_HEIGHT), mixes ? 1 : set->count);
}

/* Crop, turn, colour and depth. */
static void show(const PlaneSet *set, OutputPlanes to, GpuProgram *program)
{
    if (vx_recolours(set->conversion, set->first))
        recolour(set, to, program);
    else
        gather(set, set->conversion->video.rgb ? GATHER_COLOURS : GATHER_SAMPLES, to, program);
}

/* The scaler reads pairs of samples from left to right. Other planes are gathered for it. */
static void find_input(const PlaneSet *set, ScaleArguments *arguments, GpuProgram *program)
{
    const Conversion *conversion = set->conversion;
    if (!conversion->video.rgb && !vx_recolours(conversion, set->first) &&
        !vx_has_to_turn(conversion) && conversion->crop[set->first > 0].left % 2 == 0) {
        for (int i = 0; i < set->count; i++) {
            const Plane rows = vx_walk_of(conversion, set->stored, set->first + i).rows;
            arguments->from[i] = rows.data;
            arguments->stride[i] = (int)rows.stride;
        }
        return;
    }
    OutputPlanes shown = {.width = vx_shown_width(conversion, set->first),
                          .height = vx_shown_height(conversion, set->first),
                          .depth = arguments->to.depth};
    const int stride = VX_ROUND_UP(shown.width << (shown.depth > 8), GPU_ROW_ALIGNMENT);
    for (int i = 0; i < set->count; i++) {
        arguments->from[i] = shown.data[i] = vx_gpu_buffer(program, (size_t)stride * shown.height);
        arguments->stride[i] = shown.stride[i] = stride;
    }
    show(set, shown, program);
}

static GpuTaps upload_taps(const ScaleTaps *taps, GpuProgram *program)
{
    const size_t outputs = (size_t)taps->outputs;
    GpuTaps uploaded = {.inputs = taps->inputs, .count = taps->count};
    uploaded.first = vx_gpu_table(program, taps->first, outputs * sizeof *taps->first);
    uploaded.weight =
        vx_gpu_table(program, taps->weight, outputs * taps->count * sizeof *taps->weight);
    return uploaded;
}

static void scale(const PlaneSet *set, OutputPlanes to, GpuProgram *program)
{
    const Scaler *scaler = &set->conversion->scaler[set->first > 0];
    ScaleArguments arguments = {.squeeze = set->conversion->squeeze[set->first > 0], .to = to};
    arguments.across = upload_taps(&scaler->across, program);
    arguments.down = upload_taps(&scaler->down, program);
    find_input(set, &arguments, program);
    VX_GPU_LAUNCH(program, to.depth > 8 ? "scale_plane_deep" : "scale_plane_8", arguments,
                  VX_CEIL_DIV(to.width, SCALE_TILE_WIDTH),
                  VX_CEIL_DIV(to.height, SCALE_TILE_HEIGHT), set->count);
}

static void convert_planes(const PlaneSet *set, const Picture *to, GpuProgram *program)
{
    const Conversion *conversion = set->conversion;
    const int depth = (int)conversion->video.format.depth;
    OutputPlanes planes = {.width = conversion->to.width[set->first],
                           .height = conversion->to.height[set->first],
                           .depth = depth,
                           .shift = conversion->to.depth - depth};
    for (int i = 0; i < set->count; i++) {
        planes.data[i] = (uint8_t *)to->plane[set->first + i].data;
        planes.stride[i] = (int)to->plane[set->first + i].stride;
    }
    const Step step = conversion->step[set->first];
    if (step == STEP_SCALE || step == STEP_WIDEN)
        scale(set, planes, program);
    else if (step == STEP_NEUTRAL)
        gather(set, GATHER_NEUTRAL, planes, program);
    else
        show(set, planes, program);
}

static void convert_picture(const Conversion *conversion, const Picture *stored, const Picture *to,
                            GpuProgram *program)
{
    const unsigned chroma = conversion->planes & PLANES_CHROMA;
    if (conversion->planes & PLANES_LUMA)
        convert_planes(&(PlaneSet){conversion, stored, 0, 1}, to, program);
    if (chroma)
        convert_planes(
            &(PlaneSet){conversion, stored, __builtin_ctz(chroma), __builtin_popcount(chroma)}, to,
            program);
}

/* The picture after its crop and turn, with the alignment that a reformatting needs. */
static Picture shown_picture(const Conversion *showing, const Picture *stored, GpuProgram *program)
{
    if (showing->in_place && showing->crop[0].left % 8 == 0)
        return vx_converted_in_place(showing, stored);
    Picture shown = {0};
    for (int plane = 0; plane < 3; plane++) {
        const size_t stride = VX_ROUND_UP(vx_row_bytes(&showing->to, plane), GPU_ROW_ALIGNMENT);
        if (showing->planes >> plane & 1)
            shown.plane[plane] = (Plane){vx_gpu_buffer(program, stride * showing->to.height[plane]),
                                         (ptrdiff_t)stride};
    }
    convert_picture(showing, stored, &shown, program);
    return shown;
}

void vx_convert_on_gpu(const Conversion *conversion, const Picture *stored, const Picture *to,
                       GpuProgram *program)
{
    if (conversion->showing) {
        const Picture shown = shown_picture(conversion->showing, stored, program);
        vx_reformat_on_gpu(conversion->reformatting, &shown, to, program);
    } else {
        convert_picture(conversion, stored, to, program);
    }
}

void vx_sum_patches_on_gpu(Patches *patches, Plane luma, size_t step, int count,
                           const Format *format, GpuProgram *program)
{
    const PatchArguments arguments = {{luma.data, step, (int)luma.stride},
                                      (int32_t *)patches,
                                      format->width[0],
                                      format->height[0],
                                      format->depth};
    VX_GPU_LAUNCH(program, "sum_patches", arguments, count, PATCH_BANDS, 1);
}
