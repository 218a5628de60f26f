#include <stdlib.h>
#include <string.h>

#include "compat.h"

/* One allocation holds both strings, and the name points to its start. */
static VmafxOption copy_option(const char *name, const char *value)
{
    const size_t name_bytes = strlen(name) + 1;
    const size_t value_bytes = strlen(value) + 1;
    char *text = malloc(name_bytes + value_bytes);
    if (!text)
        return (VmafxOption){0};
    memcpy(text, name, name_bytes);
    memcpy(text + name_bytes, value, value_bytes);
    return (VmafxOption){text, text + name_bytes};
}

/* The option with this name, or else a new and empty one. */
static VmafxOption *slot_for(VmafFeatureDictionary *dictionary, const char *name)
{
    for (size_t i = 0; i < dictionary->count; i++) {
        if (strcmp(dictionary->options[i].name, name) == 0)
            return &dictionary->options[i];
    }
    VmafxOption *options = realloc(dictionary->options, (dictionary->count + 1) * sizeof *options);
    if (!options)
        return NULL;
    dictionary->options = options;
    options[dictionary->count] = (VmafxOption){0};
    return &options[dictionary->count++];
}

int vmaf_feature_dictionary_set(VmafFeatureDictionary **dictionary, const char *key,
                                const char *value)
{
    if (!dictionary || !key || !value)
        return -EINVAL;
    if (!*dictionary)
        *dictionary = calloc(1, sizeof **dictionary);
    const VmafxOption option = copy_option(key, value);
    VmafxOption *slot = *dictionary && option.name ? slot_for(*dictionary, key) : NULL;
    if (!slot) {
        free((void *)option.name);
        return -ENOMEM;
    }
    free((void *)slot->name);
    *slot = option;
    return 0;
}

int vmaf_feature_dictionary_free(VmafFeatureDictionary **dictionary)
{
    if (!dictionary)
        return -EINVAL;
    if (!*dictionary)
        return 0;
    for (size_t i = 0; i < (*dictionary)->count; i++)
        free((void *)(*dictionary)->options[i].name);
    free((*dictionary)->options);
    free(*dictionary);
    *dictionary = NULL;
    return 0;
}
