#include "base/cpu.h"

#include "base/overrides.h"
#include "base/system.h"

#if defined(__x86_64__)
/* Compilers' own test for it is recent. Every processor with AVX2 has this leaf. */
static bool has_avx_vnni(void)
{
    unsigned eax = 7, ebx, ecx = 1, edx;
    __asm__("cpuid" : "+a"(eax), "=b"(ebx), "+c"(ecx), "=d"(edx));
    return eax >> 4 & 1;
}
#endif

static bool processor_has(Isa isa)
{
    switch (isa) {
    case ISA_C:
        return true;
#if defined(__aarch64__)
    case ISA_NEON:
        return true;
    case ISA_DOTPROD:
    case ISA_I8MM:
        return vx_system_has(isa == ISA_I8MM ? EXTENSION_I8MM : EXTENSION_DOTPROD);
#endif
#if defined(__x86_64__)
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    case ISA_AVXVNNI:
        return processor_has(ISA_AVX2) && has_avx_vnni();
#endif
#if defined(__x86_64__) && !defined(VX_NO_AVX512)
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512cd");
    case ISA_AVX512VNNI:
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni") &&
               __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
#endif
    default:
        return false;
    }
}

#define BIT_OF(own, suffix, isa, f) | 1U << (own)

bool vx_isa_available(Isa isa)
{
    const unsigned overrides = 1U << ISA_DOTPROD | 1U << ISA_I8MM | 1U << ISA_AVXVNNI;
    const unsigned built = ~overrides VX_OVERRIDES(BIT_OF, , );
    return built >> isa & 1 && processor_has(isa);
}

Isa vx_best_isa(uint64_t cpu_mask)
{
    static const uint64_t disabled_by[ISA_COUNT] = {[ISA_NEON] = 1,
                                                    [ISA_DOTPROD] = 1 | 64,
                                                    [ISA_I8MM] = 1 | 128,
                                                    [ISA_AVX2] = 8,
                                                    [ISA_AVXVNNI] = 8 | 32 | 64,
                                                    [ISA_AVX512] = 16,
                                                    [ISA_AVX512VNNI] = 16 | 32};
    for (Isa isa = ISA_COUNT - 1; isa > ISA_C; isa--) {
        if (!(cpu_mask & disabled_by[isa]) && vx_isa_available(isa))
            return isa;
    }
    return ISA_C;
}

const char *vx_isa_name(Isa isa)
{
    static const char *const names[ISA_COUNT] = {"c",    "neon",    "dotprod", "i8mm",
                                                 "avx2", "avxvnni", "avx512",  "avx512vnni"};
    return names[isa];
}
