/* Copies of file descriptors for the HIP and SYCL run times to import. */
#include "gpu/module.h"

GpuDescriptor vx_descriptor_copy(int fd)
{
    GpuDescriptor copy = {.fd = VX_NO_FILE};
    if (vx_file_facts(fd, &copy.facts) == 0)
        vx_file_duplicate(fd, &copy.fd);
    return copy;
}

void vx_descriptor_drop(GpuDescriptor copy)
{
    FileFacts now;
    if (vx_file_facts(copy.fd, &now) == 0 && vx_same_file(&now, &copy.facts))
        vx_file_close(copy.fd);
}
