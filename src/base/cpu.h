/* Instruction sets, and the choice among a kernel's forms. */
#pragma once

#include "base/common.h"

/*
 * From the slowest to the fastest. DOTPROD, I8MM and AVXVNNI are overrides: they have only the
 * kernels that they speed up, and take the others from the full set before them.
 */
typedef enum Isa {
    ISA_C,
    ISA_NEON,
    ISA_DOTPROD,
    ISA_I8MM,
    ISA_AVX2,
    ISA_AVXVNNI,
    ISA_AVX512,
    ISA_AVX512VNNI,
    ISA_COUNT
} Isa;

bool vx_isa_available(Isa isa);
Isa vx_best_isa(uint64_t cpu_mask);
const char *vx_isa_name(Isa isa);

/*
 * A vector source defines SIMD_NAME(f), which becomes f_avx2, f_neon and so on.
 * VX_DECLARE_FORMS(Type, f) declares those and the plain f_c; Type is a function or object type.
 * VX_PICK_FORM(isa, f) is the address of the one for `isa`.
 */
#if defined(__x86_64__) && !defined(VX_NO_AVX512)
#define VX_DECLARE_FORMS(Type, f) extern Type f##_c, f##_avx2, f##_avx512, f##_avx512vnni
#define VX_PICK_FORM(isa, f)                                                                       \
    ((isa) == ISA_AVX512VNNI ? &f##_avx512vnni                                                     \
     : (isa) == ISA_AVX512   ? &f##_avx512                                                         \
     : (isa) >= ISA_AVX2     ? &f##_avx2                                                           \
                             : &f##_c)
#elif defined(__x86_64__)
#define VX_DECLARE_FORMS(Type, f) extern Type f##_c, f##_avx2
#define VX_PICK_FORM(isa, f) ((isa) >= ISA_AVX2 ? &f##_avx2 : &f##_c)
#elif defined(__aarch64__)
#define VX_DECLARE_FORMS(Type, f) extern Type f##_c, f##_neon
#define VX_PICK_FORM(isa, f) ((isa) >= ISA_NEON ? &f##_neon : &f##_c)
#else
#define VX_DECLARE_FORMS(Type, f) extern Type f##_c
#define VX_PICK_FORM(isa, f) ((void)(isa), &f##_c)
#endif
