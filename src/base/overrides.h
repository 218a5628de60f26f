/* VX_DECLARE_FORMS and VX_PICK_FORM, for a vector source that is also in override_sources. */
#pragma once

#include "base/cpu.h"
#include "override_list.h" /* VX_OVERRIDES has those that the compiler could build */

#define VX_DECLARE_FORMS_AND_OVERRIDES(Type, f)                                                    \
    VX_DECLARE_FORMS(Type, f), f##_dotprod, f##_i8mm, f##_avxvnni

#define VX_OVERRIDE_FOR(own, suffix, isa, f) (isa) == (own) ? &f##suffix:
#define VX_PICK_FORM_OR_OVERRIDE(isa, f)                                                           \
    (VX_OVERRIDES(VX_OVERRIDE_FOR, isa, f) VX_PICK_FORM(isa, f))
