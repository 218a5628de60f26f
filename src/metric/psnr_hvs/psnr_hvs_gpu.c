#include "metric/psnr_hvs/psnr_hvs_gpu.h"

#include "gpu/program.h"
#include "metric/psnr_hvs/psnr_hvs.h"

VmafxStatus vx_psnr_hvs_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const HvsPlan *plan = pass->plan;
    HvsArguments args = {.depth = pass->format.depth,
                         .inputs = pass->inputs,
                         .weights = vx_gpu_table(program, plan->weights, sizeof plan->weights),
                         .sums = vx_gpu_sums(program)};
    for (int p = 0; p < 3; p++) {
        args.reference[p] = vx_gpu_reference(program, p, 0);
        args.distorted[p] = vx_gpu_distorted(program, p, 0);
        args.across[p] = plan->across[p];
        args.blocks[p] = plan->across[p] * plan->down[p];
        args.terms[p] =
            vx_gpu_buffer(program, sizeof(float) * HVS_TERMS * args.blocks[p] * pass->inputs);
    }
    VX_GPU_LAUNCH(program, "psnr_hvs_terms", args, VX_CEIL_DIV(args.blocks[0], HVS_TERM_THREADS), 3,
                  1);
    VX_GPU_LAUNCH(program, "psnr_hvs_sum", args, 1, 3, pass->inputs);
    return VMAFX_OK;
}
