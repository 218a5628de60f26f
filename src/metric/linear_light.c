#include "metric/linear_light.h"

#include "gpu/program.h"
#include "picture/lighting_gpu.h"

VmafxStatus vx_light_plan(Pass *pass, const LightWish *wish, LinearLight *light, VmafxError *error)
{
    VX_TRY(vx_settle_colours(pass, &wish->habit, error));
    Lighting *sides = vx_arena_alloc(&pass->arena, (size_t)(1 + pass->inputs) * sizeof *sides);
    if (!sides)
        return vx_out_of_memory(error);
    for (int side = 0; side <= pass->inputs; side++) {
        const Format format = vx_side_format(pass, side);
        sides[side] = vx_lighting(&pass->sides[side].used, &format, pass->sides[side].depth,
                                  (LightMix){wish->primaries, wish->matrix, wish->bias});
    }
    *light = (LinearLight){sides, VX_PICK_FORM(pass->isa, vx_lighting_row)};
    pass->reference_planes = pass->distorted_planes = PLANES_ALL;
    return VMAFX_OK;
}

GpuLight vx_light_on_gpu(const LinearLight *light, const Pass *pass, GpuProgram *program)
{
    GpuLight on_gpu = {.sides = vx_gpu_table(program, light->sides,
                                             (size_t)(1 + pass->inputs) * sizeof *light->sides)};
    for (int p = 0; p < 3; p++) {
        on_gpu.reference[p] = vx_gpu_reference(program, p, 0);
        on_gpu.distorted[p] = vx_gpu_distorted(program, p, 0);
    }
    return on_gpu;
}
