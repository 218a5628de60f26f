/* Any bytes, as a file of the cache of compiled kernels and as a kernel. Only what was written
 * comes back, and a damaged file can be replaced. */
#include "folder.h"

#include "base/memory.h"
#include "base/sha256.h"
#include "gpu/opencl/store.h"
#include "model/file.h"
#include "os/cache.h"

enum { SUM_BYTES = STORE_KEY_BYTES - 1 };

#define KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* No bytes stand for nothing. */
static void expect(const void *data, size_t size)
{
    size_t got;
    uint8_t *binary = vx_store_read(KEY, &got);
    REQUIRE(size ? binary && got == size && !memcmp(binary, data, size) : !binary);
    vx_free(binary);
}

static void expect_key(void *user, const char *name)
{
    (void)user;
    REQUIRE(*name == '.' || !strcmp(name, KEY)); /* no draft is left */
}

static bool ends_with_its_sum(const uint8_t *data, size_t size)
{
    char sum[STORE_KEY_BYTES];
    if (size <= SUM_BYTES)
        return false;
    vx_sha256(data, size - SUM_BYTES, sum);
    return !memcmp(sum, data + size - SUM_BYTES, SUM_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[VX_PATH_BYTES];
    REQUIRE(!setenv("XDG_CACHE_HOME", own_folder(), 1) && vx_cache_folder("opencl", folder));
    const Path path = path_in(folder, KEY);
    REQUIRE(!vx_store_has(KEY) && write_file(path.text, data, size));
    expect(data, ends_with_its_sum(data, size) ? size - SUM_BYTES : 0);

    vx_store_write(KEY, data, size);
    REQUIRE(vx_store_has(KEY) && !vx_folder_list(folder, expect_key, NULL));
    expect(data, size);

    FileBytes file;
    REQUIRE(size < 2 || !vx_model_file_read(path.text, &file, NULL));
    if (size >= 2) {
        const size_t place = (size_t)(data[0] << 8 | data[1]) % file.size;
        REQUIRE(write_file(path.text, file.data, place));
        expect(data, ends_with_its_sum((uint8_t *)file.data, place) ? place - SUM_BYTES : 0);
        file.data[place] = (char)(file.data[place] ^ 1 << data[size - 1] % 8);
        REQUIRE(write_file(path.text, file.data, file.size));
        expect(NULL, 0);
        vx_free(file.data);
    }
    REQUIRE(!vx_path_remove(path.text));
    return 0;
}
