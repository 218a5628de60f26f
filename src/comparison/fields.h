/* What an input's pictures say of how it was scanned. */
#pragma once

#include "media/media.h"

typedef enum Scan {
    SCAN_UNKNOWN, /* too little moves, or the signs disagree */
    SCAN_PROGRESSIVE,
    SCAN_INTERLACED,
    SCAN_TELECINED,
} Scan;

typedef struct Fields {
    Scan scan;
    FieldOrder order;   /* unstated unless the pictures agree */
    bool mixed;         /* many frames have no comb */
    bool soft_telecine; /* every other frame asks the player to repeat a field */
} Fields;

/* Looks at short runs of frames all over a file. With `glance`, two frames that show no comb are
 * enough to leave it unknown. */
VmafxStatus vx_survey_fields(Media *media, bool glance, Fields *fields, VmafxError *error);

/* The fields of the reference that an encode's frames show. */
typedef enum FieldsShown { SHOWN_UNKNOWN, SHOWN_TOP, SHOWN_BOTTOM, SHOWN_BOTH } FieldsShown;

/* It tells even where coding has worn the combs away, but only of a pair with one size whose
 * frames correspond in order. */
VmafxStatus vx_find_fields_shown(Media *reference, Media *encode, FieldsShown *fields_shown,
                                 VmafxError *error);
