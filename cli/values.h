/* The kinds of value that flags take. Each comment gives the type of the field. */
#pragma once

#include "flags.h"

Take take_nothing;
Take take_switch;      /* bool */
Take take_constant;    /* an enumeration */
Take take_text;        /* const char * */
Take take_rules;       /* char[MAX_VALUE]: a list that each use lengthens */
Take take_choice;      /* const char *: one of the flag's choices */
Take take_unsigned;    /* unsigned */
Take take_positive;    /* unsigned */
Take take_mask;        /* uint64_t */
Take take_bytes;       /* uint64_t */
Take take_real;        /* double */
Take take_depth;       /* unsigned */
Take take_precision;   /* unsigned */
Take take_range;       /* VmafxFiles */
Take take_devices;     /* VmafxConfig */
Take take_hip_device;  /* Arguments */
Take take_sycl_device; /* Arguments */
Take take_reference;   /* Arguments */
Take take_label;       /* Arguments */
Take take_distorted;   /* Arguments */
Take take_option;      /* Arguments: the library judges the value */
Take take_model;       /* Selection, as for the rest */
Take take_feature;
Take take_learned_model;
Take take_aom_ctc;
Take take_nflx_ctc;
