#include "gpu/opencl/build.h"

#include <string.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "base/text.h"
#include "gpu/diagnosis.h"
#include "gpu/opencl/kernels.h"
#include "gpu/opencl/store.h"

typedef struct Recipe {
    char options[600];
    char *text; /* for vx_free */
    char key[STORE_KEY_BYTES];
} Recipe;

static const OpenclKernel *kernel_named(const char *name)
{
    for (size_t i = 0;; i++) {
        const OpenclKernel *kernel = vx_opencl_kernel_at(i);
        if (!kernel || strcmp(kernel->shape.name, name) == 0)
            return kernel;
    }
}

/* A resident kernel needs many registers. On Intel's cards, fewer lanes have more each. */
static bool takes_8_lanes(const Card *card, const OpenclKernel *kernel)
{
    return kernel->resident && card->has_8_lanes;
}

static bool fits(const Card *card, const OpenclKernel *kernel)
{
    const size_t threads = (size_t)kernel->shape.threads;
    const size_t waves = threads / (takes_8_lanes(card, kernel) ? 8 : 16);
    const size_t dialect =
        waves * GPU_MAX_GROUP_SUMS * sizeof(uint64_t) + threads * sizeof(uint32_t);
    return threads <= card->most_threads && kernel->shape.local_size + dialect <= card->local_bytes;
}

static void choose_options(const Card *card, const OpenclKernel *kernel, Recipe *recipe)
{
    char registers[48] = "";
    if (kernel->resident && card->nvidia)
        vx_format(registers, sizeof registers, "-cl-nv-maxrregcount=%d",
                  VX_MIN(65536 / (kernel->resident * kernel->shape.threads) & ~7, 255));
    else if (kernel->resident && card->has_large_registers)
        vx_format(registers, sizeof registers, "-cl-intel-256-GRF-per-thread");
    vx_format(recipe->options, sizeof recipe->options, "%s %s %s",
              takes_8_lanes(card, kernel) ? "-DGPU_REQUIRED_LANES=8" : "", registers,
              card->options);
}

/* The key covers the device, the driver, the options and the source. */
static bool write_recipe(const Card *card, const OpenclKernel *kernel, Recipe *recipe)
{
    const GpuKernel *shape = &kernel->shape;
    choose_options(card, kernel, recipe);
    const size_t room = strlen(vx_opencl_prelude) + strlen(kernel->text) + 2048;
    recipe->text = vx_alloc(room);
    if (!recipe->text)
        return false;
    size_t used =
        vx_format(recipe->text, room, "%s%sGPU_ENTRY(%s, %s, %d, %zu)\n", vx_opencl_prelude,
                  kernel->text, shape->name, kernel->types, shape->threads, shape->argument_size);
    char *end = recipe->text + used;
    used += vx_format(end, room - used, "%s\n%s", card->compiler, recipe->options);
    vx_sha256(recipe->text, used, recipe->key);
    *end = '\0';
    return true;
}

static void *load_program(const Card *card, const Recipe *recipe)
{
    const OpenclApi *api = card->api;
    size_t bytes;
    uint8_t *binary = vx_store_read(recipe->key, &bytes);
    if (!binary)
        return NULL;
    void *program = api->clCreateProgramWithBinary(card->context, 1, &card->id, &bytes,
                                                   &(const uint8_t *){binary}, NULL, NULL);
    vx_free(binary);
    if (!program || !api->clBuildProgram(program, 1, &card->id, recipe->options, NULL, NULL))
        return program;
    api->clReleaseProgram(program);
    return NULL;
}

static void save_program(const Card *card, void *program, const char *key)
{
    const OpenclApi *api = card->api;
    size_t bytes = 0;
    api->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    uint8_t *binary = bytes ? vx_alloc(bytes) : NULL;
    if (binary &&
        !api->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        vx_store_write(key, binary, bytes);
    vx_free(binary);
}

static VmafxStatus quote_compiler(const Card *card, void *program, const char *name,
                                  VmafxError *error)
{
    const OpenclApi *api = card->api;
    size_t bytes = 0;
    api->clGetProgramBuildInfo(program, card->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = vx_alloc(bytes + 1);
    if (!log)
        return vx_out_of_memory(error);
    api->clGetProgramBuildInfo(program, card->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    const char *line = strstr(log, "error") ? strstr(log, "error") : log + strspn(log, "\r\n");
    vx_set_error(error, VMAFX_ERROR_BACKEND,
                 GPU_MISMATCH "the driver of %s cannot compile %s (%.*s); update the driver",
                 card->facts.name, name, (int)VX_MIN(strcspn(line, "\r\n"), 200), line);
    vx_free(log);
    return VMAFX_ERROR_BACKEND;
}

static VmafxStatus compile_program(const Card *card, const Recipe *recipe, const char *name,
                                   void **program, VmafxError *error)
{
    int32_t result = CL_SUCCESS;
    *program = card->api->clCreateProgramWithSource(card->context, 1, &(const char *){recipe->text},
                                                    NULL, &result);
    VX_TRY(vx_opencl_status(result, "clCreateProgramWithSource", error));
    result = card->api->clBuildProgram(*program, 1, &card->id, recipe->options, NULL, NULL);
    if (result == CL_BUILD_PROGRAM_FAILURE)
        return quote_compiler(card, *program, name, error);
    VX_TRY(vx_opencl_status(result, "clBuildProgram", error));
    save_program(card, *program, recipe->key);
    return VMAFX_OK;
}

static VmafxStatus create_kernel(const Card *card, const OpenclKernel *kernel, void **handle,
                                 VmafxError *error)
{
    Recipe recipe;
    if (!write_recipe(card, kernel, &recipe))
        return vx_out_of_memory(error);
    void *program = load_program(card, &recipe);
    VmafxStatus status =
        program ? VMAFX_OK : compile_program(card, &recipe, kernel->shape.name, &program, error);
    vx_free(recipe.text);
    if (status == VMAFX_OK) {
        char symbol[128];
        int32_t result = CL_SUCCESS;
        vx_format(symbol, sizeof symbol, "vx_%s", kernel->shape.name);
        *handle = card->api->clCreateKernel(program, symbol, &result);
        status = vx_opencl_status(result, "clCreateKernel", error);
    }
    if (program)
        card->api->clReleaseProgram(program);
    return status;
}

static BuiltKernel *built_already(const Card *card, const char *name)
{
    BuiltKernel *built = card->built;
    while (built && strcmp(built->shape.name, name) != 0)
        built = built->next;
    return built;
}

static VmafxStatus build(Card *card, const OpenclKernel *kernel, VmafxError *error)
{
    if (!fits(card, kernel))
        return vx_gpu_fail(error, "the kernel %s needs more local memory or threads than %s has",
                           kernel->shape.name, card->facts.name);
    BuiltKernel *built = vx_alloc(sizeof *built);
    if (!built)
        return vx_out_of_memory(error);
    *built = (BuiltKernel){kernel->shape, card->built, NULL, VX_MUTEX};
    const VmafxStatus status = create_kernel(card, kernel, &built->handle, error);
    if (status == VMAFX_OK)
        card->built = built;
    else
        vx_free(built);
    return status;
}

VmafxStatus vx_opencl_find(Card *card, const char *name, const GpuKernel **kernel,
                           VmafxError *error)
{
    vx_lock(&card->building);
    const OpenclKernel *wanted = built_already(card, name) ? NULL : kernel_named(name);
    const VmafxStatus status = wanted ? build(card, wanted, error) : VMAFX_OK;
    *kernel = (const GpuKernel *)built_already(card, name);
    vx_unlock(&card->building);
    return status;
}

GpuPrice vx_opencl_price(Card *card, const char *name)
{
    vx_lock(&card->building);
    const OpenclKernel *kernel = built_already(card, name) ? NULL : kernel_named(name);
    vx_unlock(&card->building);
    Recipe recipe;
    if (!kernel || !write_recipe(card, kernel, &recipe))
        return PRICE_READY;
    vx_free(recipe.text);
    if (!fits(card, kernel))
        return PRICE_TOO_LARGE;
    return vx_store_has(recipe.key) ? PRICE_READY : PRICE_COMPILE;
}
