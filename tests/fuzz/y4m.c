/* A file of any bytes, scored against itself. The last byte picks how it is read. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const unsigned way = size ? data[--size] : 0;
    const MemoryFile file = memory_file(data, size);
    VmafxError error = {0};
    VmafxContext *context;
    REQUIRE(vmafx_create(&context, NULL, &error) == VMAFX_OK);
    REQUIRE(vmafx_add_feature(context, way & 1 ? "motion" : "psnr", NULL, 0, &error) == VMAFX_OK);
    const VmafxSource distorted = {file.path, way >> 1 & 1};
    const VmafxFiles files = VMAFX_INIT(
        VmafxFiles, .reference = {file.path, 0}, .distorted = &distorted, .map_files = way & 4,
        .align = way & 8 ? "auto" : NULL, .first_frame = way >> 4 & 1,
        .raw_format = {way & 32 ? 5 : 0, way & 32 ? 3 : 0, way & 32 ? 10 : 0, VMAFX_CHROMA_420});
    char *receipt = NULL;
    if (succeeded(vmafx_score_files(context, &files, &error), &error))
        REQUIRE(vmafx_receipt(context, 0, &receipt, &error) == VMAFX_OK);
    vmafx_free(receipt);
    vmafx_destroy(context);
    vx_file_close(file.fd);
    return 0;
}
