#include "gpu/opencl/cards.h"

#include <string.h>

#include "base/environment.h"
#include "base/text.h"
#include "gpu/diagnosis.h"
#include "os/devices.h"
#include "os/library.h"
#include "os/path.h"

enum { MOST_CARDS = 32, LAST_RANK = 3 };

static struct {
    Once once;
    VmafxError failure;
    OpenclApi api;
    Card cards[MOST_CARDS];
    unsigned count;
} machine = {.once = VX_ONCE};

VmafxStatus vx_opencl_status(int32_t result, const char *call, VmafxError *error)
{
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        return vx_gpu_out_of_memory(call, error);
    return result == CL_SUCCESS ? VMAFX_OK
                                : vx_gpu_fail(error, "%s failed with error %d", call, (int)result);
}

static VmafxStatus load(OpenclApi *api, VmafxError *error)
{
    Library *library = vx_library_open(VX_OPENCL_LOADER);
    if (!library)
        return vx_gpu_fail(error, GPU_NO_LIBRARY "%s; install the card's driver with its OpenCL",
                           vx_library_failure());
#define OPENCL_ENTRY(Result, function, ...) {#function, offsetof(OpenclApi, function)},
    static const struct {
        const char *name;
        size_t offset;
    } entries[] = {OPENCL_FUNCTIONS(OPENCL_ENTRY)};
    for (size_t i = 0; i < VX_COUNT(entries); i++) {
        void *function = vx_library_find(library, entries[i].name);
        if (!function)
            return vx_gpu_fail(error, GPU_MISMATCH VX_OPENCL_LOADER " lacks %s; update it",
                               entries[i].name);
        memcpy((char *)api + entries[i].offset, &function, sizeof function);
    }
    return VMAFX_OK;
}

/* 0 if the device does not know the question. Narrower answers fill the low bytes. */
static uint64_t number_of(const Card *card, uint32_t name)
{
    uint64_t value = 0;
    return card->api->clGetDeviceInfo(card->id, name, sizeof value, &value, NULL) ? 0 : value;
}

static const char *text_of(const Card *card, uint32_t name, Arena *arena)
{
    size_t size = 0;
    if (card->api->clGetDeviceInfo(card->id, name, 0, NULL, &size) != CL_SUCCESS)
        return "";
    char *text = vx_arena_alloc(arena, size + 1);
    return text && !card->api->clGetDeviceInfo(card->id, name, size, text, NULL) ? text : "";
}

static unsigned vendor_bit_of(const Card *card)
{
    static const uint64_t numbers[] = {
        [VENDOR_AMD] = 0x1002, [VENDOR_INTEL] = 0x8086, [VENDOR_NVIDIA] = 0x10DE};
    unsigned bits = 0;
    for (unsigned vendor = 0; vendor < VX_COUNT(numbers); vendor++)
        bits |= (unsigned)(numbers[vendor] == number_of(card, CL_DEVICE_VENDOR_ID)) << vendor;
    return bits;
}

static bool has_8_lanes(const Card *card)
{
    size_t sizes[16] = {0};
    card->api->clGetDeviceInfo(card->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes,
                               NULL);
    bool found = false;
    for (size_t i = 0; i < VX_COUNT(sizes); i++)
        found |= sizes[i] == 8;
    return found;
}

static const char *lack_of(const Card *card, const char *extensions)
{
    if (!(number_of(card, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return "shared virtual memory";
    if (!strstr(extensions, "cl_khr_int64_base_atomics"))
        return "64-bit atomics";
    if (card->nvidia)
        return card->nvidia < 7 ? "compute capability 7" : NULL;
    const bool has_waves =
        strstr(extensions, "cl_khr_subgroups") || number_of(card, CL_DEVICE_MAX_NUM_SUB_GROUPS);
    return has_waves ? NULL : "sub-groups";
}

/* NVIDIA's compiler has the generic address space only when it is asked for OpenCL C 2.0. */
static void choose_options(Card *card, const char *version, const char *more)
{
    const unsigned nvidia = card->nvidia;
    char vendor[32] = "";
    if (nvidia)
        vx_format(vendor, sizeof vendor, " -DGPU_NVIDIA=%u0", nvidia);
    const bool second = nvidia || strncmp(version, "OpenCL 2", strlen("OpenCL 2")) == 0;
    vx_format(card->options, sizeof card->options,
              "-cl-std=CL%d.0 -cl-fp32-correctly-rounded-divide-sqrt -w%s %s", second ? 2 : 3,
              vendor, more ? more : "");
}

static void describe(Card *card, const Environment *environment, Arena *arena)
{
    const char *name = text_of(card, CL_DEVICE_NAME, arena);
    const char *board = text_of(card, CL_DEVICE_BOARD_NAME_AMD, arena); /* its name is gfx1100 */
    const char *version = text_of(card, CL_DEVICE_VERSION, arena);
    const char *driver = text_of(card, CL_DRIVER_VERSION, arena);
    const char *extensions = text_of(card, CL_DEVICE_EXTENSIONS, arena);
    GpuFacts *facts = &card->facts;
    vx_format(facts->name, sizeof facts->name, "%s", *board ? board : name);
    vx_format(facts->driver, sizeof facts->driver, "%s, %s", version, driver);
    vx_format(card->compiler, sizeof card->compiler, "%s, %s, %s", name, version, driver);
    facts->memory = facts->free_memory = (size_t)number_of(card, CL_DEVICE_GLOBAL_MEM_SIZE);
    facts->is_cpu = !(number_of(card, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU);
    facts->lacks_graphs = facts->lacks_pinning = facts->is_private = true;
    card->vendor_bit = vendor_bit_of(card);
    card->nvidia = (unsigned)number_of(card, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    card->has_8_lanes = has_8_lanes(card);
    card->has_large_registers =
        !facts->is_cpu && strstr(extensions, "cl_intel_subgroup_matrix_multiply_accumulate");
    card->is_integrated = number_of(card, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    card->most_threads = (size_t)number_of(card, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    card->local_bytes = number_of(card, CL_DEVICE_LOCAL_MEM_SIZE);
    card->lack = lack_of(card, extensions);
    card->building = VX_MUTEX;
    card->lock = VX_MUTEX;
    choose_options(card, version, environment->opencl_options);
}

static void add_platform(void *platform, const Environment *environment, Arena *arena)
{
    void *ids[MOST_CARDS];
    uint32_t count = 0;
    if (machine.api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, MOST_CARDS,
                                   ids, &count) != CL_SUCCESS)
        return;
    for (uint32_t i = 0; i < count && machine.count < MOST_CARDS; i++) {
        Card *card = &machine.cards[machine.count++];
        *card = (Card){.api = &machine.api, .platform = platform, .id = ids[i]};
        describe(card, environment, arena);
    }
}

static void find_cards(void)
{
    void *platforms[MOST_CARDS];
    uint32_t count = 0;
    if (load(&machine.api, &machine.failure) != VMAFX_OK ||
        machine.api.clGetPlatformIDs(MOST_CARDS, platforms, &count) != CL_SUCCESS)
        return;
    Arena arena = {0};
    Environment environment;
    if (!vx_environment_read(&environment, &arena))
        (void)vx_out_of_memory(&machine.failure);
    for (uint32_t i = 0; i < VX_MIN(count, MOST_CARDS); i++)
        add_platform(platforms[i], &environment, &arena);
    vx_arena_free(&arena);
}

/* The best come first. */
static int rank_of(const Card *card)
{
    return card->lack ? LAST_RANK : card->facts.is_cpu ? 2 : card->is_integrated;
}

/* An integrated GPU is seldom faster than the cores beside it, so it has to be asked for. */
static bool may_take(const Card *card, GpuRequest request)
{
    return !request.only_gpus || (!card->facts.is_cpu && !card->is_integrated &&
                                  !(card->vendor_bit & request.excluded_vendors));
}

static VmafxStatus explain_absence(VmafxError *error)
{
    static const GpuVendor vendors[] = {VENDOR_AMD, VENDOR_INTEL, VENDOR_NVIDIA};
    for (size_t i = 0; i < VX_COUNT(vendors); i++) {
        DeviceFile file;
        if (vx_find_gpu(vendors[i], &file) && vx_is_forbidden(file.path))
            return vx_gpu_fail(
                error, GPU_NO_PERMISSION "this user may not open %s; join the group that owns it",
                file.path);
    }
    return vx_gpu_fail(error, GPU_NO_DEVICE "no OpenCL driver offers one; install the card's "
                                            "driver with its OpenCL, and check with clinfo");
}

static VmafxStatus choose(Card **chosen, GpuRequest request, GpuFacts *facts, VmafxError *error)
{
    Card *cards[MOST_CARDS];
    int count = 0;
    unsigned alike = 0;
    for (int rank = 0; rank <= LAST_RANK; rank++) {
        for (Card *card = machine.cards; card < machine.cards + machine.count; card++) {
            if (rank_of(card) != rank || !may_take(card, request))
                continue;
            cards[count++] = card;
            alike += rank == rank_of(cards[0]);
        }
    }
    if (!machine.count)
        return explain_absence(error);
    VX_TRY(vx_check_device_index(request.index, count, error));
    *chosen = cards[request.index];
    *facts = (*chosen)->facts;
    facts->device_count = alike;
    return VMAFX_OK;
}

static VmafxStatus start(Card *card, VmafxError *error)
{
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)card->platform, 0};
    int32_t result = CL_SUCCESS;
    if (!card->context)
        card->context = card->api->clCreateContext(properties, 1, &card->id, NULL, NULL, &result);
    VX_TRY(vx_opencl_status(result, "clCreateContext", error));
    if (!card->queue)
        card->queue =
            card->api->clCreateCommandQueueWithProperties(card->context, card->id, NULL, &result);
    return vx_opencl_status(result, "clCreateCommandQueueWithProperties", error);
}

VmafxStatus vx_opencl_open(Card **card, GpuRequest request, GpuFacts *facts, VmafxError *error)
{
    if (request.context)
        return vx_gpu_fail(error, "OpenCL cannot borrow a context; pass frames in host memory");
    vx_once(&machine.once, find_cards);
    if (machine.failure.status != VMAFX_OK)
        return vx_fail(error, machine.failure.status, "%s", machine.failure.message);
    VX_TRY(choose(card, request, facts, error));
    if ((*card)->lack)
        return vx_gpu_fail(error, GPU_MISMATCH "the OpenCL of %s lacks %s; update the driver",
                           facts->name, (*card)->lack);
    vx_lock(&(*card)->building);
    const VmafxStatus status = start(*card, error);
    vx_unlock(&(*card)->building);
    return status;
}
