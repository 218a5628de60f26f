/* The files that the program writes: their names, and that writing them harms nothing. */
#include <errno.h>

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

static char *fill_in_stem(const char *pattern, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *stem = slash ? slash + 1 : strcmp(path, "-") ? path : "stdin";
    const char *dot = strrchr(stem, '.');
    const int length = (int)(dot && dot != stem ? (size_t)(dot - stem) : strlen(stem));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (const char *mark; (mark = strstr(pattern, "{}")); pattern = mark + 2)
        fprintf(out, "%.*s%.*s", (int)(mark - pattern), pattern, length, stem);
    fputs(pattern, out);
    fclose(out);
    return text;
}

/* Also through links and redirections; "-" stands for `standard`. */
static bool identify(const char *path, int standard, struct stat *facts)
{
    return path && !(strcmp(path, "-") ? stat(path, facts) : fstat(standard, facts));
}

static bool overwrites(const char *output, const char *input)
{
    struct stat a;
    struct stat b;
    return identify(output, STDOUT_FILENO, &a) && identify(input, STDIN_FILENO, &b) &&
           (S_ISREG(a.st_mode) || S_ISFIFO(a.st_mode)) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static VmafxStatus protect_inputs(const Arguments *arguments, const char *output, VmafxError *error)
{
    bool clash = overwrites(output, arguments->files.reference.path);
    for (size_t i = 0; i < arguments->config.inputs; i++)
        clash |= overwrites(output, arguments->distorted[i].path);
    for (size_t i = 0; i < arguments->requests.model_count; i++)
        clash |= overwrites(output, arguments->requests.models[i].config.path);
    for (size_t i = 0; i < arguments->requests.learned_count; i++)
        clash |= overwrites(output, arguments->requests.learned[i]);
    if (clash)
        return fail(error, VMAFX_ERROR_OUTPUT,
                    "\"%s\" is an input and would be overwritten: choose another output name",
                    output);
    return VMAFX_OK;
}

/* The file that `path` stands for, with links followed. It need not exist, but its folder must. */
static bool resolve(const char *path, char resolved[PATH_MAX])
{
    if (realpath(path, resolved))
        return true;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (errno != ENOENT || !realpath(dirname(folder), resolved))
        return false;
    const char *slash = strrchr(path, '/');
    const size_t used = strlen(resolved);
    snprintf(resolved + used, PATH_MAX - used, "/%s", slash ? slash + 1 : path);
    return true;
}

static bool same_output(const char *a, const char *b)
{
    char first[PATH_MAX];
    char second[PATH_MAX];
    return !strcmp(a, b) || (resolve(a, first) && resolve(b, second) && !strcmp(first, second));
}

VmafxStatus plan_outputs(Run *run, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    const char *outputs[VMAFX_MAX_INPUTS + 2];
    size_t count = 0;
    if (arguments->summary)
        outputs[count++] = arguments->summary;
    if (arguments->report)
        outputs[count++] = arguments->report;
    for (size_t i = 0; arguments->log.path && i < arguments->config.inputs; i++) {
        run->log_paths[i] = fill_in_stem(arguments->log.path, arguments->distorted[i].path);
        if (!run->log_paths[i])
            return out_of_memory(error);
        outputs[count++] = run->log_paths[i];
    }
    for (size_t i = 0; i < count; i++) {
        TRY(protect_inputs(arguments, outputs[i], error));
        for (size_t k = 0; k < i; k++) {
            if (same_output(outputs[i], outputs[k]))
                return usage_error(error,
                                   "two outputs would go to \"%s\": give the outputs, and the "
                                   "distorted files' stems, different names",
                                   outputs[i]);
        }
    }
    return VMAFX_OK;
}
