/* LIBSVM's text form: header lines, a line "SV", then a line for each support vector. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/regression.h"

#define MAX_VECTORS 1000000
#define BLANKS " \t\r"

typedef struct Word {
    const char *text;
    int length; /* 0 at the end of a line */
} Word;

static bool ends_word(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || !c;
}

static Word next_word(const char **cursor)
{
    const char *start = *cursor;
    while (*start == ' ' || *start == '\t' || *start == '\r')
        start++;
    const char *end = start;
    while (!ends_word(*end))
        end++;
    *cursor = end;
    return (Word){start, (int)(end - start)};
}

/* The first word of the next line that has one. */
static Word next_line(const char **cursor)
{
    *cursor += strspn(*cursor, BLANKS "\n");
    return next_word(cursor);
}

static bool is(Word word, const char *text)
{
    return strlen(text) == (size_t)word.length && memcmp(word.text, text, word.length) == 0;
}

/* For "%.*s". */
#define SHOWN(word) VX_MIN((word).length, 40), (word).text

/* Up to 15 digits and a point: both the digits and the power of ten are exact as doubles, so one
 * division gives the nearest double, several times faster than strtod. */
static bool read_short_decimal(Word word, double *number)
{
    const int sign = word.text[0] == '-';
    int64_t digits = 0;
    int64_t power = 0;
    if (word.length > 15)
        return false;
    for (int i = sign; i < word.length; i++) {
        if (word.text[i] == '.' && !power && i > sign) {
            power = 1;
            continue;
        }
        if (word.text[i] < '0' || word.text[i] > '9')
            return false;
        digits = digits * 10 + (word.text[i] - '0');
        power *= 10;
    }
    const double size = (double)digits / (double)VX_MAX(power, 1);
    *number = sign ? -size : size;
    return word.length > sign;
}

static bool read_number(Word word, double *number)
{
    if (!word.length)
        return false;
    if (read_short_decimal(word, number))
        return true;
    char *end;
    *number = strtod(word.text, &end);
    return end == word.text + word.length && isfinite(*number);
}

typedef struct Header {
    bool has_type;
    bool has_kernel;
    double gamma; /* NaN until read */
    double rho;
    double total;
} Header;

static VmafxStatus read_header_line(Header *header, Word keyword, Word value, VmafxError *error)
{
    static const char *const unused[] = {"nr_class", "degree", "coef0", "label",
                                         "probA",    "probB",  "nr_sv"};
    double *number = is(keyword, "gamma")      ? &header->gamma
                     : is(keyword, "rho")      ? &header->rho
                     : is(keyword, "total_sv") ? &header->total
                                               : NULL;
    if (number) {
        if (!read_number(value, number))
            return vx_bad_model(error, "%.*s must be a number, not '%.*s'", SHOWN(keyword),
                                SHOWN(value));
        return VMAFX_OK;
    }
    if (is(keyword, "svm_type")) {
        header->has_type = true;
        if (!is(value, "nu_svr") && !is(value, "epsilon_svr"))
            return vx_bad_model(error, "svm_type must be nu_svr or epsilon_svr, not '%.*s'",
                                SHOWN(value));
        return VMAFX_OK;
    }
    if (is(keyword, "kernel_type")) {
        header->has_kernel = true;
        if (!is(value, "rbf"))
            return vx_bad_model(error, "kernel_type must be rbf, not '%.*s'", SHOWN(value));
        return VMAFX_OK;
    }
    for (size_t i = 0; i < VX_COUNT(unused); i++) {
        if (is(keyword, unused[i]))
            return VMAFX_OK;
    }
    return vx_bad_model(error, "unknown keyword '%.*s'", SHOWN(keyword));
}

static VmafxStatus read_header(Svr *svr, const char **cursor, VmafxError *error)
{
    Header header = {.gamma = NAN, .rho = NAN, .total = NAN};
    for (Word keyword = next_line(cursor); !is(keyword, "SV"); keyword = next_line(cursor)) {
        if (!keyword.length)
            return vx_bad_model(error, "the line SV is missing");
        VX_TRY(read_header_line(&header, keyword, next_word(cursor), error));
        *cursor += strcspn(*cursor, "\n");
    }
    const char *missing = !header.has_type      ? "svm_type"
                          : !header.has_kernel  ? "kernel_type"
                          : isnan(header.gamma) ? "gamma"
                          : isnan(header.rho)   ? "rho"
                          : isnan(header.total) ? "total_sv"
                                                : NULL;
    if (missing)
        return vx_bad_model(error, "%s is missing", missing);
    if (header.total < 0 || header.total > MAX_VECTORS || header.total != floor(header.total))
        return vx_bad_model(error, "total_sv must be a whole number up to %d, not %g", MAX_VECTORS,
                            header.total);
    *svr = (Svr){.gamma = header.gamma, .rho = header.rho, .vector_count = (size_t)header.total};
    return VMAFX_OK;
}

/* Splits "index:value". */
static bool read_pair(Word word, size_t *index, double *value)
{
    int at = 0;
    for (*index = 0; at < 9 && word.text[at] >= '0' && word.text[at] <= '9'; at++)
        *index = *index * 10 + (size_t)(word.text[at] - '0');
    return at && word.text[at] == ':' &&
           read_number((Word){word.text + at + 1, word.length - at - 1}, value);
}

static VmafxStatus read_vector(double *vector, size_t feature_count, const char **cursor,
                               VmafxError *error)
{
    Word word = next_line(cursor);
    if (!word.length)
        return vx_bad_model(error, "missing, although total_sv counts it");
    if (!read_number(word, &vector[0]))
        return vx_bad_model(error, "'%.*s' is not a number", SHOWN(word));
    for (size_t index, previous = 0; (word = next_word(cursor)).length; previous = index) {
        double value;
        if (!read_pair(word, &index, &value))
            return vx_bad_model(error, "'%.*s' is not index:number", SHOWN(word));
        if (index <= previous || index > feature_count)
            return vx_bad_model(error,
                                "index %zu: indices must rise from 1 to at most %zu, the number "
                                "of feature_names",
                                index, feature_count);
        vector[index] = value;
    }
    return VMAFX_OK;
}

VmafxStatus vx_svr_read(Svr *svr, const char *text, size_t feature_count, Arena *arena,
                        VmafxError *error)
{
    VX_TRY(read_header(svr, &text, error));
    const size_t width = 1 + feature_count;
    double *vectors = vx_arena_alloc(arena, svr->vector_count * width * sizeof *vectors);
    if (!vectors)
        return vx_out_of_memory(error);
    for (size_t j = 0; j < svr->vector_count; j++) {
        if (read_vector(vectors + j * width, feature_count, &text, error) != VMAFX_OK) {
            vx_prefix_error(error, "support vector %zu", j + 1);
            return VMAFX_ERROR_MODEL;
        }
    }
    if (next_line(&text).length)
        return vx_bad_model(error, "there are more support vectors than total_sv, %zu",
                            svr->vector_count);
    svr->vectors = vectors;
    return VMAFX_OK;
}
