/* The distorted inputs of a run, and what they are called. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "os/path.h"

/* A label may be any text, but must stay one part of a path. */
static char *stem_of_label(const char *label)
{
    char *stem = new_text("%s", label);
    for (char *at = stem; at && (at = strpbrk(at, VX_NOT_IN_NAMES));)
        *at = '_';
    return stem;
}

char *stem_of_path(const char *path)
{
    char *plain = new_text("%.*s", (int)(is_url(path) ? strcspn(path, "?#") : strlen(path)), path);
    if (!plain)
        return NULL;
    hide_secrets(plain);
    const char *name = strcmp(path, "-") ? vx_path_name(plain) : "stdin";
    const char *dot = strrchr(name, '.');
    char *stem =
        new_text("%.*s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
    free(plain);
    return stem;
}

/* `rendition` tells one of a playlist's videos from the others; NULL for any other input. */
static VmafxStatus add_input(Invocation *run, const VmafxInput *given, const VmafxInput *rendition,
                             VmafxError *error)
{
    Distorted *inputs = realloc(run->inputs, (run->input_count + 1) * sizeof *inputs);
    if (!inputs)
        return vx_out_of_memory(error);
    run->inputs = inputs;
    Distorted *input = &inputs[run->input_count++];
    *input = (Distorted){.source = *given};
    char *stem = given->label ? stem_of_label(given->label) : stem_of_path(given->path);
    if (!stem || !rendition) {
        input->stem = stem;
        return stem ? VMAFX_OK : vx_out_of_memory(error);
    }
    const char *mark = strrchr(rendition->label, '#');
    input->stem = new_text("%s_%s", stem, mark + 1);
    input->label =
        given->label ? new_text("%s%s", given->label, mark) : new_text("%s", rendition->label);
    input->source.label = input->label;
    input->source.stream = rendition->stream;
    free(stem);
    return input->stem && input->label ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus add_renditions(Invocation *run, const VmafxInput *given, VmafxError *error)
{
    VmafxInput **found;
    size_t count;
    VX_TRY(vmafx_list_inputs(given->path, &found, &count, error));
    VmafxStatus status = VMAFX_OK;
    for (size_t i = 0; i < count && status == VMAFX_OK; i++)
        status = add_input(run, given, found[i]->stream ? found[i] : NULL, error);
    vmafx_free((void *)found);
    return status;
}

VmafxStatus list_inputs(Invocation *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    for (unsigned i = 0; i < arguments->distorted_count; i++) {
        const VmafxInput *given = &arguments->distorted[i];
        VX_TRY(option_of(arguments, "dist_stream") ? add_input(run, given, NULL, error)
                                                   : add_renditions(run, given, error));
    }
    run->sources = (const VmafxInput **)calloc(run->input_count + 1, sizeof *run->sources);
    if (!run->sources)
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < run->input_count; i++)
        run->sources[i] = &run->inputs[i].source;
    run->files.reference_input = arguments->reference.path ? &arguments->reference : NULL;
    run->files.distorted_inputs = run->sources;
    return VMAFX_OK;
}

const char *name_of(const Distorted *input)
{
    return input->source.label ? input->source.label : input->source.path;
}

void free_inputs(Invocation *run)
{
    for (unsigned i = 0; i < run->input_count; i++) {
        free(run->inputs[i].label);
        free(run->inputs[i].stem);
        free(run->inputs[i].log_path);
    }
    free(run->inputs);
    free((void *)run->sources);
}
