/* The table of flags. Parsing and --help read it, and the manual page and completion read --help.
 */
#pragma once

#include "cli.h"

/* When a flag appeared. An abbreviation goes to the oldest flags that it fits, so that new ones
 * spoil none: a flag added after a release takes a new value. */
typedef enum Since { SINCE_LIBVMAF, SINCE_1_0, SINCE_1_1 } Since;

typedef enum Section {
    SECTION_INPUTS,
    SECTION_PAIRING,
    SECTION_COLOUR,
    SECTION_METRICS,
    SECTION_RESULTS,
    SECTION_HARDWARE,
    SECTION_OTHER,
    SECTION_HIDDEN,
} Section;

typedef struct Flag Flag;

typedef struct Given {
    const Flag *flag;
    const char *value; /* empty if it takes none */
} Given;

typedef VmafxStatus Take(const Given *given, void *field, VmafxError *error);

struct Flag {
    const char *name;
    const char *value; /* a placeholder or choices, with | between; NULL if it takes none */
    const char *help;
    Section section;
    Since since;
    Take *take;
    size_t offset;     /* of the field in Arguments that `take` fills */
    unsigned constant; /* for take_constant */
    char letter;
};

/* In the order of --help; a row without a name ends it. */
extern const Flag flags[];

/* Its lines of --help. */
void print_flag(const Flag *flag);
