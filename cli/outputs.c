/* The files that the program writes: their names, and that writing them harms nothing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "os/file.h"
#include "os/path.h"

static char *fill_in_stem(const char *pattern, const char *path)
{
    const char *stem = strcmp(path, "-") ? vx_path_name(path) : "stdin";
    const char *dot = strrchr(stem, '.');
    const int length = (int)(dot && dot != stem ? (size_t)(dot - stem) : strlen(stem));
    const size_t size = strlen(pattern) / 2 * (size_t)length + strlen(pattern) + 1;
    char *text = malloc(size);
    if (!text)
        return NULL;
    size_t used = 0;
    for (const char *mark; (mark = strstr(pattern, "{}")); pattern = mark + 2)
        used += (size_t)snprintf(text + used, size - used, "%.*s%.*s", (int)(mark - pattern),
                                 pattern, length, stem);
    snprintf(text + used, size - used, "%s", pattern);
    return text;
}

/* Also through links and redirections; "-" stands for `standard`. */
static bool identify(const char *path, int standard, FileFacts *facts)
{
    return path &&
           !(strcmp(path, "-") ? vx_path_facts(path, facts) : vx_file_facts(standard, facts));
}

static bool overwrites(const char *output, const char *input)
{
    FileFacts a;
    FileFacts b;
    return identify(output, VX_STANDARD_OUTPUT, &a) && identify(input, VX_STANDARD_INPUT, &b) &&
           (a.kind == KIND_REGULAR || a.kind == KIND_PIPE) && vx_same_file(&a, &b);
}

static VmafxStatus protect_inputs(const Run *run, const char *output, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    bool clash = overwrites(output, arguments->reference.path);
    for (size_t i = 0; i < run->input_count; i++)
        clash |= overwrites(output, run->inputs[i]->path);
    for (size_t i = 0; i < arguments->requests.model_count; i++)
        clash |= overwrites(output, item_of(arguments->requests.models[i], "path"));
    for (size_t i = 0; i < arguments->requests.learned_count; i++)
        clash |= overwrites(output, arguments->requests.learned[i]);
    if (clash)
        return fail(error, VMAFX_ERROR_OUTPUT,
                    "\"%s\" is an input and would be overwritten: choose another output name",
                    output);
    return VMAFX_OK;
}

/* The file that `path` stands for, with links followed. It need not exist, but its folder must. */
static bool resolve(const char *path, char resolved[VX_PATH_BYTES])
{
    const int cause = vx_path_resolve(path, resolved);
    if (cause != ENOENT)
        return !cause;
    const char *name = vx_path_name(path);
    char folder[VX_PATH_BYTES];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (vx_path_resolve(folder, resolved) != 0)
        return false;
    const size_t used = strlen(resolved);
    snprintf(resolved + used, VX_PATH_BYTES - used, "/%s", name);
    return true;
}

static bool same_output(const char *a, const char *b)
{
    char first[VX_PATH_BYTES];
    char second[VX_PATH_BYTES];
    return !strcmp(a, b) || (resolve(a, first) && resolve(b, second) && !strcmp(first, second));
}

/* The summary, the report, then each input's log; NULL where there is none. */
static const char *output_at(const Run *run, size_t position)
{
    const char *const shared[] = {run->arguments->summary, run->arguments->report};
    return position < COUNT(shared) ? shared[position] : run->log_paths[position - COUNT(shared)];
}

VmafxStatus plan_outputs(Run *run, VmafxError *error)
{
    const char *pattern = run->arguments->log.path;
    for (size_t i = 0; pattern && i < run->input_count; i++) {
        run->log_paths[i] = fill_in_stem(pattern, run->inputs[i]->path);
        if (!run->log_paths[i])
            return out_of_memory(error);
    }
    for (size_t i = 0; i < run->input_count + 2; i++) {
        const char *output = output_at(run, i);
        if (!output)
            continue;
        TRY(protect_inputs(run, output, error));
        for (size_t k = 0; k < i; k++) {
            if (output_at(run, k) && same_output(output, output_at(run, k)))
                return usage_error(error,
                                   "two outputs would go to \"%s\": give the outputs, and the "
                                   "distorted files' stems, different names",
                                   output);
        }
    }
    return VMAFX_OK;
}
