#include "metric/butteraugli/butteraugli_gpu.h"

#include "gpu/program.h"
#include "metric/butteraugli/butteraugli.h"

static size_t size_bytes(const ButteraugliPlan *plan, int s)
{
    return sizeof(float) * PLANE_COUNT * plan->columns[s].pitch * plan->rows[s].length;
}

size_t vx_butteraugli_device_bytes(const ButteraugliPlan *plan)
{
    return size_bytes(plan, 0) + size_bytes(plan, 1);
}

static Axis axis_on_gpu(GpuProgram *program, Axis axis)
{
    axis.weights = vx_gpu_table(program, axis.weights, sizeof(float) * WEIGHTS * axis.pitch);
    return axis;
}

/* Tiles over one size. With layers for both, the halved size leaves some groups idle. */
static void launch(GpuProgram *program, const char *kernel, const ButteraugliArguments *args,
                   int size, int tile_width, int tile_height, int layers)
{
    VX_GPU_LAUNCH(program, kernel, *args, VX_CEIL_DIV(args->sizes[size].columns.length, tile_width),
                  VX_CEIL_DIV(args->sizes[size].rows.length, tile_height), layers);
}

VmafxStatus vx_butteraugli_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const ButteraugliPlan *plan = pass->plan;
    const int sizes = plan->size_count;
    ButteraugliArguments args = {.cones = vx_light_on_gpu(&plan->cones, pass, program),
                                 .size_count = sizes};
    for (int s = 0; s < sizes; s++) {
        args.sizes[s].columns = axis_on_gpu(program, plan->columns[s]);
        args.sizes[s].rows = axis_on_gpu(program, plan->rows[s]);
        args.sizes[s].planes = vx_gpu_buffer(program, size_bytes(plan, s));
    }
    for (args.side = 0; args.side <= pass->inputs; args.side++) {
        launch(program, "butteraugli_cones", &args, 0, CONE_TILE_WIDTH, CONE_TILE_HEIGHT, 1);
        launch(program, "butteraugli_channels", &args, 0, BLUR_TILE_WIDTH, HELD_ROWS / 3, sizes);
        launch(program, "butteraugli_low", &args, 0, LOW_TILE_WIDTH, HELD_ROWS,
               sizes * (args.side ? CHANNELS : CHANNEL_B));
        launch(program, "butteraugli_mid", &args, 0, BLUR_TILE_WIDTH, HELD_ROWS / 3, sizes);
        launch(program, "butteraugli_fine", &args, 0, BLUR_TILE_WIDTH, HELD_ROWS / 2, sizes);
        launch(program, "butteraugli_activity", &args, 0, BLUR_TILE_WIDTH, HELD_ROWS, sizes);
        if (args.side == 0)
            continue;
        args.sums =
            (uint64_t *)vx_gpu_sums(program) + (args.side - 1) * sum_words(plan->rows[0].length);
        if (sizes > 1)
            launch(program, "butteraugli_halved_map", &args, 1, MAP_TILE_WIDTH, BAND_ROWS, 1);
        launch(program, "butteraugli_sums", &args, 0, MAP_TILE_WIDTH, BAND_ROWS, 1);
    }
    return VMAFX_OK;
}
