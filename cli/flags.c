/* getopt_long's rules, but for two: `-` and `_` are alike, and added flags spoil no abbreviation.
 */
#include "flags.h"

#include <string.h>

typedef struct Flag {
    const char *name;
    bool takes_value;
    char letter;
} Flag;

static const Flag flags[FLAG_END] = {
    [FLAG_REFERENCE] = {"reference", true, 'r'},
    [FLAG_DISTORTED] = {"distorted", true, 'd'},
    [FLAG_WIDTH] = {"width", true, 'w'},
    [FLAG_HEIGHT] = {"height", true, 'h'},
    [FLAG_PIXEL_FORMAT] = {"pixel_format", true, 'p'},
    [FLAG_BITDEPTH] = {"bitdepth", true, 'b'},
    [FLAG_MODEL] = {"model", true, 'm'},
    [FLAG_FEATURE] = {"feature", true, 0},
    [FLAG_AOM_CTC] = {"aom_ctc", true, 0},
    [FLAG_NFLX_CTC] = {"nflx_ctc", true, 0},
    [FLAG_NO_PREDICTION] = {"no_prediction", false, 'n'},
    [FLAG_OUTPUT] = {"output", true, 'o'},
    [FLAG_XML] = {"xml", false, 0},
    [FLAG_JSON] = {"json", false, 0},
    [FLAG_CSV] = {"csv", false, 0},
    [FLAG_SUB] = {"sub", false, 0},
    [FLAG_THREADS] = {"threads", true, 0},
    [FLAG_SUBSAMPLE] = {"subsample", true, 0},
    [FLAG_FRAME_CNT] = {"frame_cnt", true, 0},
    [FLAG_FRAME_SKIP_REF] = {"frame_skip_ref", true, 0},
    [FLAG_FRAME_SKIP_DIST] = {"frame_skip_dist", true, 0},
    [FLAG_CPUMASK] = {"cpumask", true, 0},
    [FLAG_GPUMASK] = {"gpumask", true, 0},
    [FLAG_QUIET] = {"quiet", false, 'q'},
    [FLAG_VERSION] = {"version", false, 'v'},
    [FLAG_IGNORED] = {"", true, 'c'},
    [FLAG_HELP] = {"help", false, 0},
    [FLAG_PRECISION] = {"precision", true, 0},
    [FLAG_BACKEND] = {"backend", true, 0},
    [FLAG_DEVICE] = {"device", true, 0},
    [FLAG_NO_CUDA] = {"no_cuda", false, 0},
    [FLAG_NO_HIP] = {"no_hip", false, 0},
    [FLAG_NO_SYCL] = {"no_sycl", false, 0},
    [FLAG_HIP_DEVICE] = {"hip_device", true, 0},
    [FLAG_SYCL_DEVICE] = {"sycl_device", true, 0},
    [FLAG_LIST_BACKENDS] = {"list-backends", false, 0},
    [FLAG_LIST_MODELS] = {"list-models", false, 0},
    [FLAG_LIST_FEATURES] = {"list-features", false, 0},
    [FLAG_FEATURE_IMPL] = {"feature_impl", true, 0},
    [FLAG_POOL] = {"pool", true, 0},
    [FLAG_FRAMES] = {"frames", true, 0},
    [FLAG_NDJSON] = {"ndjson", false, 0},
    [FLAG_SUMMARY] = {"summary", true, 0},
    [FLAG_REPORT] = {"report", true, 0},
    [FLAG_SCALE] = {"scale", true, 0},
    [FLAG_ALIGN] = {"align", true, 0},
    [FLAG_STRICT] = {"strict", false, 0},
    [FLAG_MIN_SCORE] = {"min_score", true, 0},
    [FLAG_TINY_MODEL] = {"tiny-model", true, 0},
    [FLAG_TINY_DEVICE] = {"tiny-device", true, 0},
    [FLAG_TINY_THREADS] = {"tiny-threads", true, 0},
    [FLAG_NO_REFERENCE] = {"no-reference", false, 0},
};

enum { LONGEST_NAME = 32 };

static bool same_letter(char a, char b)
{
    return (a == '-' ? '_' : a) == (b == '-' ? '_' : b);
}

static bool abbreviates(const char *typed, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++) {
        if (!same_letter(typed[i], name[i]))
            return false;
    }
    return length > 0;
}

/* Insertions, deletions and changes, in one row of the usual table. */
static size_t edits(const char *typed, size_t length, const char *name)
{
    size_t row[LONGEST_NAME];
    const size_t columns = strlen(name);
    for (size_t j = 0; j < LONGEST_NAME; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const size_t changed = diagonal + !same_letter(typed[i], name[j - 1]);
            const size_t gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < gap ? changed : gap;
        }
    }
    return row[columns];
}

static VmafxStatus refuse_unknown(const char *typed, size_t length, VmafxError *error)
{
    const char *nearest = flags[0].name;
    for (const Flag *flag = flags; flag < flags + FLAG_END; flag++) {
        if (*flag->name && edits(typed, length, flag->name) < edits(typed, length, nearest))
            nearest = flag->name;
    }
    return usage_error(error, "unknown flag --%.*s; the nearest is --%s", (int)length, typed,
                       nearest);
}

static VmafxStatus find_long(const char *typed, size_t length, FlagId *found, VmafxError *error)
{
    FlagId first = FLAG_END;
    FlagId second = FLAG_END;
    for (FlagId id = 0; id < FLAG_END; id++) {
        if (!abbreviates(typed, length, flags[id].name))
            continue;
        if (!flags[id].name[length]) {
            *found = id;
            return VMAFX_OK;
        }
        if (first == FLAG_END)
            first = id;
        else if (second == FLAG_END && (first < FLAG_HELP) == (id < FLAG_HELP))
            second = id;
    }
    if (first == FLAG_END)
        return refuse_unknown(typed, length, error);
    if (second != FLAG_END)
        return usage_error(error, "--%.*s could be --%s or --%s", (int)length, typed,
                           flags[first].name, flags[second].name);
    *found = first;
    return VMAFX_OK;
}

static VmafxStatus take_value(Words *words, const char *attached, Given *given, VmafxError *error)
{
    const Flag *flag = &flags[given->id];
    given->name = flag->name;
    given->value = "";
    if (!flag->takes_value)
        return attached ? usage_error(error, "--%s takes no value", flag->name) : VMAFX_OK;
    if (!attached && words->next == words->end)
        return usage_error(error, "%s%s needs a value", *flag->name ? "--" : "-c", flag->name);
    given->value = attached ? attached : *words->next++;
    return VMAFX_OK;
}

static VmafxStatus next_short(Words *words, Given *given, VmafxError *error)
{
    const char letter = *words->bundle++;
    given->id = 0;
    while (given->id < FLAG_END && flags[given->id].letter != letter)
        given->id++;
    if (given->id == FLAG_END)
        return usage_error(error, "unknown flag -%c", letter);
    const char *attached = flags[given->id].takes_value && *words->bundle ? words->bundle : NULL;
    if (attached)
        words->bundle = NULL;
    return take_value(words, attached, given, error);
}

VmafxStatus next_flag(Words *words, Given *given, VmafxError *error)
{
    if (words->bundle && *words->bundle)
        return next_short(words, given, error);
    given->id = FLAG_END;
    while (words->next < words->end) {
        const char *word = *words->next++;
        if (!strcmp(word, "--"))
            break;
        if (word[0] != '-' || !word[1]) {
            fprintf(stderr, "vmaf: ignoring \"%s\", which follows no flag\n", word);
            continue;
        }
        if (word[1] != '-') {
            words->bundle = word + 1;
            return next_short(words, given, error);
        }
        const size_t length = strcspn(word + 2, "=");
        TRY(find_long(word + 2, length, &given->id, error));
        return take_value(words, word[2 + length] ? word + 3 + length : NULL, given, error);
    }
    return VMAFX_OK;
}
