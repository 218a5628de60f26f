#include "report/overview.h"

#include <math.h>

#include "report/sheet.h"

VmafxStatus vx_overview_init(Overview *overview, VmafxContext *context,
                             const VmafxLogConfig *config, VmafxError *error)
{
    *overview = (Overview){
        .context = context, .config = config, .inputs = vx_context_config(context)->inputs};
    overview->receipts = vx_alloc(overview->inputs * sizeof(json_t *));
    if (!overview->receipts)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < overview->inputs; i++) {
        overview->receipts[i] = vx_context_receipt(context, i);
        if (!overview->receipts[i])
            return vx_out_of_memory(error);
        overview->incomplete |= vx_is_incomplete(overview->receipts[i]);
    }
    return VMAFX_OK;
}

void vx_overview_free(Overview *overview)
{
    for (unsigned i = 0; overview->receipts && i < overview->inputs; i++)
        json_decref(overview->receipts[i]);
    vx_free((void *)overview->receipts);
}

static const char *series_of_kind(const Overview *overview, VmafxSeriesKind kind, unsigned position)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(overview->context, 0, i, &series); i++) {
        if (series.kind == kind && !position--)
            return series.name;
    }
    return NULL;
}

const char *vx_headline(const Overview *overview, unsigned position)
{
    const bool models = series_of_kind(overview, VMAFX_SERIES_MODEL, 0);
    return series_of_kind(overview, models ? VMAFX_SERIES_MODEL : VMAFX_SERIES_FEATURE, position);
}

double vx_overview_pool(const Overview *overview, unsigned input, const char *series,
                        const char *method)
{
    double value;
    const VmafxStatus status =
        vmafx_pool(overview->context, input, series, method, VMAFX_ALL_FRAMES, &value, NULL);
    return status == VMAFX_OK ? value : NAN;
}
