#include "metric/ssimulacra2/ssimulacra2_gpu.h"

#include "gpu/program.h"
#include "metric/ssimulacra2/ssimulacra2.h"

static S2Layout layout_of(const S2Pyramid *pyramid)
{
    S2Layout layout = {.pyramid = *pyramid};
    for (int s = 0; s < pyramid->scales; s++) {
        layout.pitch[s] = VX_ROUND_UP(pyramid->width[s], 32);
        layout.start[s + 1] =
            layout.start[s] + (size_t)S2_CHANNELS * layout.pitch[s] * pyramid->height[s];
    }
    return layout;
}

size_t vx_ssimulacra2_side_bytes(const S2Pyramid *pyramid)
{
    return layout_of(pyramid).start[pyramid->scales] * sizeof(float);
}

/* The reference's channels are made once. The inputs take turns in a second buffer. */
VmafxStatus vx_ssimulacra2_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const S2Plan *plan = pass->plan;
    const S2Pyramid *pyramid = &plan->pyramid;
    S2ChannelArguments channels = {.cones = vx_light_on_gpu(&plan->cones, pass, program),
                                   .layout = layout_of(pyramid)};
    channels.reference = vx_gpu_buffer(program, vx_ssimulacra2_side_bytes(pyramid));
    channels.distorted = vx_gpu_buffer(program, vx_ssimulacra2_side_bytes(pyramid));
    S2MapArguments maps = {.layout = channels.layout,
                           .reference = channels.reference,
                           .distorted = channels.distorted};
    for (int s = 0; s < pyramid->scales; s++) {
        maps.first_stack[s + 1] =
            maps.first_stack[s] + VX_CEIL_DIV(pyramid->width[s], S2_CELL_WIDTH) *
                                      VX_CEIL_DIV(pyramid->height[s], S2_STACK_HEIGHT);
    }
    for (int input = 0; input < pass->inputs; input++) {
        channels.first_side = input ? 1 + input : 0;
        VX_GPU_LAUNCH(program, "ssimulacra2_channels", channels,
                      VX_CEIL_DIV(pyramid->width[0], S2_TILE_WIDTH),
                      VX_CEIL_DIV(pyramid->height[0], S2_TILE_HEIGHT), input ? 1 : 2);
        maps.sums = (uint64_t *)vx_gpu_sums(program) + s2_sum_at(input, 0, 0, 0);
        VX_GPU_LAUNCH(program, "ssimulacra2_maps", maps, maps.first_stack[pyramid->scales],
                      S2_CHANNELS, 1);
    }
    return VMAFX_OK;
}
