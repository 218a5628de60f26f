#include "gpu/module.h"

#include <fcntl.h>
#include <sys/stat.h>

const GpuDriver *vmafx_gpu_driver(const char *version)
{
    return strcmp(version, VX_VERSION) == 0 ? vx_module_driver() : NULL;
}

GpuDescriptor vx_descriptor_copy(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return (GpuDescriptor){.fd = -1};
    return (GpuDescriptor){fcntl(fd, F_DUPFD_CLOEXEC, 0), file.st_dev, file.st_ino};
}

void vx_descriptor_drop(GpuDescriptor copy)
{
    struct stat file;
    if (fstat(copy.fd, &file) == 0 && file.st_dev == copy.device && file.st_ino == copy.inode)
        close(copy.fd);
}
