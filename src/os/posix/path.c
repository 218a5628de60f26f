#include "os/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(VX_PATH_BYTES >= PATH_MAX, "realpath fills PATH_MAX");

bool vx_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool vx_is_regular_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool vx_is_forbidden(const char *path)
{
    return access(path, R_OK | W_OK) != 0 && (errno == EACCES || errno == EPERM);
}

int vx_path_check_writable(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return errno;
    if (!S_ISCHR(facts.st_mode))
        return 0;
    const int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const int cause = fd < 0 || write(fd, "", 0) < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    return cause;
}

int vx_path_resolve(const char *path, char resolved[VX_PATH_BYTES])
{
    return realpath(path, resolved) ? 0 : errno;
}

void vx_path_follow_links(const char *path, char followed[VX_PATH_BYTES])
{
    enum { MOST_LINKS = 40 };
    char link[VX_PATH_BYTES];
    snprintf(followed, VX_PATH_BYTES, "%s", path);
    for (int i = 0; i < MOST_LINKS; i++) {
        const ssize_t length = readlink(followed, link, sizeof link);
        if (length <= 0)
            return;
        const size_t kept = link[0] == '/' ? 0 : (size_t)(vx_path_name(followed) - followed);
        if (kept + (size_t)length >= VX_PATH_BYTES)
            return;
        memcpy(followed + kept, link, (size_t)length);
        followed[kept + (size_t)length] = '\0';
    }
}

const char *vx_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t vx_path_drive_length(const char *text)
{
    (void)text;
    return 0;
}

bool vx_is_absolute_path(const char *path)
{
    return *path == '/';
}

bool vx_is_network_path(const char *path)
{
    (void)path;
    return false;
}

void *vx_path_for_system(const char *path)
{
    return strdup(path);
}

const char *vx_authorities_file(void)
{
    static const char *const usual[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Red Hat, Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem", NULL};
    const char *const *path = usual;
    while (*path && !vx_path_exists(*path))
        path++;
    return *path;
}

int vx_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        visit(user, entry->d_name);
    const int cause = errno;
    closedir(folder);
    return cause;
}

int vx_folder_create(const char *path)
{
    return mkdir(path, 0770) == 0 || errno == EEXIST ? 0 : errno;
}

int vx_path_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

int vx_path_replace(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}
