/* The SYCL back end. A stream is an in-order sycl::queue and an event a sycl::event. */
#include <sycl/sycl.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "gpu/module.h"

namespace experimental = sycl::ext::oneapi::experimental;
using Recording = experimental::command_graph<experimental::graph_state::modifiable>;
using Graph = experimental::command_graph<experimental::graph_state::executable>;

struct GpuDevice {
    sycl::queue queue; /* the user's default stream, and the holder of device and context */
    std::mutex recordings_lock; /* lanes record on their own threads */
    std::map<void *, Recording> recordings;
};

namespace
{

/* Contexts share each kernel, and with it its arguments. The run time keeps launches from mixing
 * theirs, but not a graph that is being finalised, so that must happen alone. */
std::shared_mutex kernel_arguments;

/* No exception may cross into C. */
template <typename Action> VmafxStatus guarded(const char *what, VmafxError *error, Action action)
{
    try {
        if constexpr (std::is_void_v<decltype(action())>)
            return action(), VMAFX_OK;
        else
            return action();
    } catch (const std::bad_alloc &) {
        return vx_gpu_out_of_memory(what, error);
    } catch (const std::exception &failure) {
        return vx_gpu_fail(error, "%s failed: %s", what, failure.what());
    } catch (...) { /* the handler of a user's queue may throw anything */
        return vx_gpu_fail(error, "%s failed with an unknown exception", what);
    }
}

/* Without a handler, an error in a kernel would end the process. This one throws from `wait`. */
void rethrow(const sycl::exception_list &failures)
{
    if (failures.size() > 0)
        std::rethrow_exception(*failures.begin());
}

sycl::queue &queue_of(GpuDevice *device, void *stream)
{
    return stream ? *static_cast<sycl::queue *>(stream) : device->queue;
}

/* GPUs come first. Each shows up under Level Zero and again under OpenCL, which is slower. */
int rank(const sycl::device &device)
{
    return !device.is_gpu() ? 2 : device.get_backend() == sycl::backend::opencl;
}

std::vector<sycl::device> ranked_devices()
{
    std::vector<sycl::device> devices = sycl::device::get_devices();
    std::stable_sort(devices.begin(), devices.end(),
                     [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
    return devices;
}

unsigned count_best_devices()
{
    const std::vector<sycl::device> devices = ranked_devices();
    return std::count_if(devices.begin(), devices.end(),
                         [&](const auto &device) { return rank(device) == rank(devices[0]); });
}

VmafxStatus choose_queue(GpuDevice **opened, GpuRequest request, VmafxError *error)
{
    if (request.context) {
        *opened = new GpuDevice{*static_cast<sycl::queue *>(request.context), {}, {}};
        return VMAFX_OK;
    }
    const std::vector<sycl::device> devices = ranked_devices();
    if (devices.empty())
        return vx_sycl_diagnose(error);
    VX_TRY(vx_check_device_index(request.index, (int)devices.size(), error));
    const sycl::queue queue(devices[request.index], rethrow, sycl::property::queue::in_order());
    *opened = new GpuDevice{queue, {}, {}};
    return VMAFX_OK;
}

VmafxStatus sycl_open(GpuDevice **opened, GpuRequest request, GpuFacts *facts, VmafxError *error)
{
    return guarded("starting SYCL", error, [&] {
        VX_TRY(choose_queue(opened, request, error));
        const sycl::device device = (*opened)->queue.get_device();
        device.get_info<sycl::info::device::name>().copy(facts->name, sizeof facts->name - 1);
        facts->memory = device.get_info<sycl::info::device::global_mem_size>();
        facts->free_memory = facts->memory;
        facts->device_count = request.context ? 1 : count_best_devices();
        facts->is_cpu = !device.is_gpu();
        facts->compiles_at_start = true;
        facts->lacks_graphs = !device.has(sycl::aspect::ext_oneapi_limited_graph);
        if (device.has(sycl::aspect::usm_device_allocations) && device.has(sycl::aspect::atomic64))
            return VMAFX_OK;
        return vx_gpu_fail(error, GPU_NO_DEVICE "%s lacks device pointers or 64-bit atomics",
                           facts->name);
    });
}

void sycl_close(GpuDevice *device)
{
    delete device;
}

VmafxStatus sycl_create(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                        VmafxError *error)
{
    return guarded("allocating", error, [&] {
        const sycl::queue &queue = device->queue;
        if (kind == GPU_MEMORY)
            *object = sycl::aligned_alloc_device(256, bytes, queue);
        else if (kind == GPU_PINNED)
            *object = sycl::aligned_alloc_host(256, bytes, queue);
        else if (kind == GPU_STREAM)
            *object = new sycl::queue(queue.get_context(), queue.get_device(), rethrow,
                                      sycl::property::queue::in_order());
        else
            *object = new sycl::event;
        if (!*object)
            throw std::bad_alloc();
    });
}

VmafxStatus sycl_pin(GpuDevice *device, void *pages, size_t bytes, VmafxError *error)
{
    return guarded("pinning", error,
                   [&] { experimental::prepare_for_device_copy(pages, bytes, device->queue); });
}

struct Imported {
    const sycl::queue &queue;
    GpuDescriptor copy;
    std::optional<experimental::external_mem> memory = {};
    void *address = nullptr;

    ~Imported()
    {
        guarded("releasing memory", nullptr, [&] {
            if (address)
                experimental::unmap_external_linear_memory(address, queue);
            if (memory)
                experimental::release_external_memory(*memory, queue);
        });
        vx_descriptor_drop(copy);
    }
};

experimental::external_mem import_memory(GpuImport import, GpuDescriptor copy,
                                         const sycl::queue &queue)
{
    using namespace experimental;
    using Type = external_mem_handle_type;
    if (import.type == VMAFX_HANDLE_WIN32)
        return import_external_memory(
            external_mem_descriptor<resource_win32_handle>{
                {(void *)(intptr_t)import.fd}, Type::win32_nt_handle, import.bytes},
            queue);
    const Type type = import.type == VMAFX_HANDLE_DMA_BUF ? Type::dma_buf : Type::opaque_fd;
    return import_external_memory(
        external_mem_descriptor<resource_fd>{{copy.fd}, type, import.bytes}, queue);
}

VmafxStatus sycl_import(GpuDevice *device, GpuImport import, void **object, void **address,
                        VmafxError *error)
{
    return guarded("importing the descriptor", error, [&] {
        const sycl::queue &queue = device->queue;
        if (!queue.get_device().has(sycl::aspect::ext_oneapi_external_memory_import))
            return vx_gpu_fail(error,
                               "this SYCL device imports no memory by descriptor, dma-buf or "
                               "other; only GPUs under Level Zero do");
        const bool win32 = import.type == VMAFX_HANDLE_WIN32;
        std::unique_ptr<Imported> imported(
            new Imported{queue, vx_descriptor_copy(win32 ? VX_NO_FILE : import.fd)});
        imported->memory = import_memory(import, imported->copy, queue);
        *address = imported->address =
            experimental::map_external_linear_memory(*imported->memory, 0, import.bytes, queue);
        *object = imported.release();
        return VMAFX_OK;
    });
}

void sycl_destroy(GpuDevice *device, GpuObject kind, void *object)
{
    guarded("releasing", nullptr, [&] {
        if (kind == GPU_STREAM)
            std::unique_ptr<sycl::queue>(static_cast<sycl::queue *>(object))->wait_and_throw();
        else if (kind == GPU_EVENT || kind == GPU_SLEEPING_EVENT)
            delete static_cast<sycl::event *>(object);
        else if (kind == GPU_GRAPH)
            delete static_cast<Graph *>(object);
        else if (kind == GPU_PAGES)
            experimental::release_from_device_copy(object, device->queue);
        else if (kind == GPU_IMPORTED)
            delete static_cast<Imported *>(object);
        else
            sycl::free(object, device->queue);
    });
}

VmafxStatus sycl_copy(GpuDevice *device, void *stream, GpuDirection, void *to, const void *from,
                      size_t bytes, VmafxError *error)
{
    return guarded("a copy", error, [&] { queue_of(device, stream).memcpy(to, from, bytes); });
}

VmafxStatus sycl_clear(GpuDevice *device, void *stream, void *memory, size_t bytes,
                       VmafxError *error)
{
    return guarded("a fill", error, [&] { queue_of(device, stream).memset(memory, 0, bytes); });
}

VmafxStatus sycl_launch(GpuDevice *device, void *stream, const GpuKernel *kernel, GpuGrid grid,
                        const void *arguments, VmafxError *error)
{
    return guarded(kernel->name, error, [&] {
        const sycl::range<3> groups(grid.z, grid.y, grid.x);
        const std::shared_lock lock(kernel_arguments);
        reinterpret_cast<SyclKernel *>(kernel->code)(queue_of(device, stream), groups, arguments);
    });
}

VmafxStatus sycl_begin_recording(GpuDevice *device, void *stream, VmafxError *error)
{
    return guarded("recording a graph", error, [&] {
        sycl::queue &queue = queue_of(device, stream);
        Recording recording(queue.get_context(), queue.get_device());
        const std::lock_guard lock(device->recordings_lock);
        device->recordings.insert_or_assign(stream, recording);
        recording.begin_recording(queue);
    });
}

Recording take_recording(GpuDevice *device, void *stream)
{
    const std::lock_guard lock(device->recordings_lock);
    Recording recording = device->recordings.at(stream);
    device->recordings.erase(stream);
    return recording;
}

VmafxStatus sycl_end_recording(GpuDevice *device, void *stream, void **graph, VmafxError *error)
{
    return guarded("finishing a graph", error, [&] {
        Recording recording = take_recording(device, stream);
        recording.end_recording();
        const std::unique_lock lock(kernel_arguments);
        *graph = new Graph(recording.finalize());
    });
}

VmafxStatus sycl_replay(GpuDevice *device, void *stream, void *graph, VmafxError *error)
{
    return guarded("replaying a graph", error, [&] {
        queue_of(device, stream).ext_oneapi_graph(*static_cast<Graph *>(graph));
    });
}

VmafxStatus sycl_signal(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return guarded("marking a queue", error, [&] {
        *static_cast<sycl::event *>(event) = queue_of(device, stream).ext_oneapi_submit_barrier();
    });
}

VmafxStatus sycl_follow(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return guarded("joining queues", error, [&] {
        queue_of(device, stream).ext_oneapi_submit_barrier({*static_cast<sycl::event *>(event)});
    });
}

VmafxStatus sycl_wait(GpuDevice *, void *event, VmafxError *error)
{
    return guarded("the device's work", error,
                   [&] { static_cast<sycl::event *>(event)->wait_and_throw(); });
}

} // namespace

GPU_DEFINE_MODULE(sycl)
