/* In place of libFuzzer: runs a fuzzer on each file of a folder, so that what it found stays a
 * test. */
#include "fuzz.h"

#include <glob.h>

#include "base/memory.h"
#include "model/file.h"

int main(int argc, char **argv)
{
    char pattern[4096];
    glob_t files;
    snprintf(pattern, sizeof pattern, "%s/*", argc > 1 ? argv[1] : ".");
    REQUIRE(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FileBytes bytes;
        fprintf(stderr, "%s\n", files.gl_pathv[i]);
        REQUIRE(vx_model_file_read(files.gl_pathv[i], &bytes, NULL) == VMAFX_OK);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.size);
        vx_free(bytes.data);
    }
    globfree(&files);
    return 0;
}
