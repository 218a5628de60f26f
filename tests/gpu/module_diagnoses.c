/* The HIP and SYCL modules' diagnoses, on a mock system. They need neither toolchain. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

#include "../support/unit.h"
#include "os/file.h"
#include "os/library.h"
#include "os/path.h"

static struct System {
    int kfd_errno;
    const char *vendor; /* of the GPU behind renderD129, if there is one */
    bool hidden;        /* as in a container without /dev/dri */
    bool forbidden;
    bool has_level_zero;
    int level_zero_result;
    const char *tbb_error;
} mock_system;

static int mock_open(const char *path, int *fd)
{
    assert_string_equal(path, "/dev/kfd");
    *fd = VX_NO_FILE;
    return mock_system.kfd_errno;
}

static FILE *mock_fopen(const char *path)
{
    const char *vendor = strstr(path, "renderD129") ? mock_system.vendor : NULL;
    return vendor ? fmemopen((void *)vendor, strlen(vendor), "r") : NULL;
}

static int mock_ze_init(unsigned flags)
{
    return mock_system.level_zero_result;
}

static void *mock_library(const char *name)
{
    const bool found = strstr(name, "libze") ? mock_system.has_level_zero : !mock_system.tbb_error;
    return found ? &mock_system : NULL;
}

#define vx_file_open(path, mode, fd) mock_open(path, fd)
#define fopen(path, mode) mock_fopen(path)
#define vx_path_exists(path) (strstr(path, "renderD129") && !mock_system.hidden)
#define vx_is_forbidden(path) mock_system.forbidden
#define vx_library_open(name) mock_library(name)
#define vx_library_find(library, name) mock_ze_init
#define vx_library_failure() mock_system.tbb_error
#define VX_SYCL_LIBRARIES "/sycl/lib"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "gpu/hip/diagnose.c"
#include "gpu/sycl/diagnose.c"
#include "os/posix/devices.c"
// NOLINTEND(bugprone-suspicious-include)

typedef struct Case {
    struct System system;
    const char *kind, *cause, *remedy;
} Case;

static void check(const Case *cases, size_t count, bool sycl)
{
    for (size_t i = 0; i < count; i++) {
        mock_system = cases[i].system;
        VmafxError error;
        assert_int_equal(sycl ? vx_sycl_diagnose(&error) : vx_hip_diagnose("no device", &error),
                         VMAFX_ERROR_BACKEND);
        assert_memory_equal(error.message, cases[i].kind, strlen(cases[i].kind));
        assert_contains(error.message, cases[i].cause);
        assert_contains(error.message, cases[i].remedy);
    }
}

UNIT_TEST(hip_names_cause_and_remedy)
{
    const Case cases[] = {
        {{.kfd_errno = EINVAL}, "version mismatch", "older than the kernel", "update ROCm"},
        {{.kfd_errno = EACCES}, "no permission", "/dev/kfd", "render"},
        {{.kfd_errno = ENOENT}, "no device", "/dev/kfd", "amdgpu"},
        {{.kfd_errno = 0}, "no device", "no GPU that it supports", "rocminfo"},
    };
    check(cases, VX_COUNT(cases), false);
}

UNIT_TEST(sycl_names_cause_and_remedy)
{
    const char *intel = "0x8086\n";
    const Case cases[] = {
        {{.vendor = intel, .has_level_zero = true, .level_zero_result = 0x78000001},
         "version mismatch",
         "Level Zero is uninitialised",
         "update"},
        {{.vendor = intel, .forbidden = true}, "no permission", "renderD129", "render"},
        {{.vendor = intel}, "library missing", "Level Zero", "install"},
        {{.vendor = intel, .has_level_zero = true}, "no device", "Intel GPU", "sycl-ls"},
        {{.tbb_error = "libstdc++.so.6: version `CXXABI_1.3.15' not found"},
         "version mismatch",
         "libstdc++ that is too old",
         "LD_PRELOAD=/sycl/lib/libstdc++.so.6"},
        {{.tbb_error = "libtbb.so.12: cannot open shared object file"},
         "library missing",
         "TBB",
         "/sycl/lib"},
        {{.vendor = intel, .hidden = true}, "no device", "no Intel GPU", "/dev/dri"},
        {{.vendor = "0x10de\n"}, "no device", "no Intel GPU", "sycl-ls"},
    };
    check(cases, VX_COUNT(cases), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hip_names_cause_and_remedy),
                                       cmocka_unit_test(sycl_names_cause_and_remedy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
