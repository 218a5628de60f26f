/* A model file of any bytes. One that loads is registered, and predicts from written scores. */
#include "fuzz.h"

#include "engine/request/requests.h"

static void predict(VmafxContext *context, const VmafxModel *model)
{
    VmafxError error = {0};
    for (const ModelEntry *entry = model->entries; entry < model->entries + model->entry_count;
         entry++) {
        for (size_t i = 0; i < entry->feature_count; i++) {
            char key[VX_KEY_SIZE];
            if (!succeeded(vx_feature_key(model, &entry->features[i], key, &error), &error))
                return;
            vmafx_write_score(context, 0, key, 0, 0.25 * (double)i, NULL);
        }
    }
    REQUIRE(vmafx_predict(context, 0, model, VMAFX_PREDICT_ALL, 0, 0, &error) == VMAFX_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const MemoryFile file = memory_file(data, size);
    VmafxError error = {0};
    VmafxModel *model;
    const VmafxModelConfig config =
        VMAFX_INIT(VmafxModelConfig, .path = file.path, .enable_transform = size & 1);
    if (succeeded(vmafx_model_load(&model, &config, &error), &error)) {
        VmafxContext *context;
        REQUIRE(vmafx_create(&context, NULL, &error) == VMAFX_OK);
        succeeded(vmafx_add_model(context, model, VMAFX_PREDICT_ALL, &error), &error);
        predict(context, model);
        vmafx_destroy(context);
        vmafx_model_destroy(model);
    }
    vx_file_close(file.fd);
    return 0;
}
