#include "engine/request/extra.h"

#include <string.h>

#include "base/text.h"

static const Option *extra_of(const Metric *metric)
{
    for (const Option *option = metric->options; option && option->name; option++) {
        const char *ending = strrchr(option->name, '_');
        if (ending && strcmp(ending, "_extra") == 0)
            return option;
    }
    return NULL;
}

VmafxStatus vx_split_off_extra(Instance *instance, Instance *second, Arena *arena,
                               VmafxError *error)
{
    const Metric *metric = instance->metric;
    const Option *extra = extra_of(metric);
    char name[64];
    char value[32] = "0";
    if (extra)
        vx_option_text(extra, instance->options, value, sizeof value);
    if (!extra || strcmp(value, "0") == 0)
        return VMAFX_OK;
    VX_TRY(vx_option_set(metric->options, instance->options, extra->name, "0", arena, error));
    *second = *instance;
    second->options = vx_arena_alloc(arena, metric->options_size);
    if (!second->options)
        return vx_out_of_memory(error);
    memcpy(second->options, instance->options, metric->options_size);
    vx_format(name, sizeof name, "%.*s", (int)(strlen(extra->name) - strlen("_extra")),
              extra->name);
    const VmafxStatus status =
        vx_option_set(metric->options, second->options, name, value, arena, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "%s", extra->name);
    return status;
}
