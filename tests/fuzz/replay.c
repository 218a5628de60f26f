/* In place of libFuzzer: runs a fuzzer on each file of a folder, so that what it found stays a
 * test. */
#include "fuzz.h"

#include "base/memory.h"
#include "model/file.h"

static int replayed;
static const char *seed;

bool seed_is(const char *prefix)
{
    return strncmp(seed, prefix, strlen(prefix)) == 0;
}

static void replay(void *folder, const char *name)
{
    char path[VX_PATH_BYTES];
    FileBytes bytes;
    if (*name == '.')
        return;
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    fprintf(stderr, "%s\n", path);
    REQUIRE(vx_model_file_read(path, &bytes, NULL) == VMAFX_OK);
    seed = name;
    LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.size);
    vx_free(bytes.data);
    replayed++;
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1 && vx_folder_list(argv[1], replay, argv[1]) == 0 && replayed);
    return 0;
}
