/* A sidecar of any bytes, and the requests that its feature names become. */
#include "fuzz.h"

#include "engine/request/requests.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    VmafxError error = {0};
    Learned *learned = vx_alloc(sizeof *learned);
    learned->path = "net.onnx";
    if (!succeeded(
            vx_sidecar_parse(&learned->sidecar, (const char *)data, size, &learned->arena, &error),
            &error) ||
        learned->sidecar.kind != LEARNED_ON_FEATURES) {
        vx_learned_free(learned);
        return 0;
    }
    Warnings warnings;
    vx_warnings_init(&warnings);
    Requests requests = {.warnings = &warnings};
    if (succeeded(vx_request_learned(&requests, learned, &error), &error))
        REQUIRE(requests.instances);
    vx_requests_free(&requests);
    vx_warnings_free(&warnings);
    return 0;
}
