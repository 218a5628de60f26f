/* The files that the program writes: their names, and that writing them harms nothing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "os/file.h"
#include "os/path.h"

static char *fill_in_stem(const char *pattern, const char *stem)
{
    const size_t size = strlen(pattern) / 2 * strlen(stem) + strlen(pattern) + 1;
    char *text = malloc(size);
    if (!text)
        return NULL;
    size_t used = 0;
    for (const char *mark; (mark = strstr(pattern, "{}")); pattern = mark + 2)
        used += (size_t)snprintf(text + used, size - used, "%.*s%s", (int)(mark - pattern), pattern,
                                 stem);
    snprintf(text + used, size - used, "%s", pattern);
    return text;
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

typedef struct Destination {
    const char *path;
    char *resolved; /* or the path, if it leads nowhere */
    FileFacts facts;
} Destination;

/* Also through links and redirections; "-" stands for `standard`. */
static bool identify(const char *path, int standard, FileFacts *facts)
{
    return path &&
           !(strcmp(path, "-") ? vx_path_facts(path, facts) : vx_file_facts(standard, facts));
}

static bool is_file(const Destination *output, const char *input)
{
    FileFacts facts;
    return identify(input, VX_STANDARD_INPUT, &facts) && vx_same_file(&output->facts, &facts);
}

/* The pattern has one number, as in "%06d". */
static bool is_in_sequence(const char *path, const char *pattern)
{
    const char *mark = strrchr(pattern, '%');
    const char *letter = mark ? mark + 1 + strspn(mark + 1, DIGITS) : "";
    if (*letter != 'd' || strncmp(path, pattern, (size_t)(mark - pattern)) != 0)
        return false;
    const char *number = path + (mark - pattern);
    return strspn(number, DIGITS) && !strcmp(number + strspn(number, DIGITS), letter + 1);
}

static bool is_playlist(const char *path)
{
    return has_extension(path, "m3u8") || has_extension(path, "mpd");
}

/* A playlist is not read for this: any such file under its folder may be one of its own. */
static bool may_be_in_playlist(const char *path, const char *playlist)
{
    static const char *const extensions[] = {"m3u8", "ts", "m4s", "mp4", "m4v", "cmfv", "webm"};
    bool is_media = false;
    for (size_t i = 0; i < VX_COUNT(extensions); i++)
        is_media |= has_extension(path, extensions[i]);
    return is_media && is_playlist(playlist) &&
           !strncmp(path, playlist, (size_t)(vx_path_name(playlist) - playlist));
}

static bool is_part_of_video(const Destination *output, const char *video)
{
    char resolved[VX_PATH_BYTES];
    const bool several_files = video && (strchr(video, '%') || is_playlist(video));
    return is_file(output, video) || (several_files && resolve(video, resolved) &&
                                      (is_in_sequence(output->resolved, resolved) ||
                                       may_be_in_playlist(output->resolved, resolved)));
}

static VmafxStatus protect_inputs(const Invocation *run, Destination *output, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    if (!identify(output->path, VX_STANDARD_OUTPUT, &output->facts) ||
        (output->facts.kind != KIND_REGULAR && output->facts.kind != KIND_PIPE))
        return VMAFX_OK;
    bool clash = is_part_of_video(output, arguments->reference.path);
    for (size_t i = 0; i < arguments->distorted_count; i++)
        clash |= is_part_of_video(output, arguments->distorted[i].path);
    for (size_t i = 0; i < arguments->requests.model_count; i++)
        clash |= is_file(output, item_of(arguments->requests.models[i], "path"));
    for (size_t i = 0; i < arguments->requests.learned_count; i++)
        clash |= is_file(output, arguments->requests.learned[i]);
    if (clash)
        return vx_fail(error, VMAFX_ERROR_OUTPUT,
                       "\"%s\" is an input and would be overwritten: choose another output name",
                       output->path);
    return VMAFX_OK;
}

/* `outputs` ends with an entry without a path, which this one takes. */
static VmafxStatus add_output(const Invocation *run, Destination *outputs, const char *path,
                              VmafxError *error)
{
    char resolved[VX_PATH_BYTES];
    if (!path)
        return VMAFX_OK;
    const char *place = resolve(path, resolved) ? resolved : path;
    for (; outputs->path; outputs++) {
        if (!strcmp(outputs->resolved, place))
            return usage_error(error,
                               "two outputs would go to \"%s\": give the outputs, and the "
                               "distorted files' stems or labels, different names",
                               path);
    }
    *outputs = (Destination){.path = path, .resolved = new_text("%s", place)};
    return outputs->resolved ? protect_inputs(run, outputs, error) : vx_out_of_memory(error);
}

static VmafxStatus add_outputs(Invocation *run, Destination *outputs, VmafxError *error)
{
    const Arguments *arguments = run->arguments;
    VX_TRY(add_output(run, outputs, arguments->summary, error));
    VX_TRY(add_output(run, outputs, arguments->report, error));
    VX_TRY(add_output(run, outputs, arguments->ladder, error));
    for (size_t i = 0; arguments->log.path && i < run->input_count; i++) {
        Distorted *input = &run->inputs[i];
        input->log_path = fill_in_stem(arguments->log.path, input->stem);
        if (!input->log_path)
            return vx_out_of_memory(error);
        VX_TRY(add_output(run, outputs, input->log_path, error));
    }
    return VMAFX_OK;
}

VmafxStatus plan_outputs(Invocation *run, VmafxError *error)
{
    const char *pattern = run->arguments->log.path;
    if (pattern && run->input_count > 1 && !strstr(pattern, "{}"))
        return usage_error(error,
                           "with several distorted inputs, -o needs {} for each file's stem, "
                           "as in -o '{}.json'");
    Destination *outputs = calloc(run->input_count + 4, sizeof *outputs);
    if (!outputs)
        return vx_out_of_memory(error);
    const VmafxStatus status = add_outputs(run, outputs, error);
    for (const Destination *output = outputs; output->path; output++)
        free(output->resolved);
    free(outputs);
    return status;
}
