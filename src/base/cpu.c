#include "base/cpu.h"

bool vx_isa_available(Isa isa)
{
    switch (isa) {
    case ISA_C:
#if defined(__aarch64__)
    case ISA_NEON:
#endif
        return true;
#if defined(__x86_64__)
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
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

Isa vx_best_isa(uint64_t cpu_mask)
{
    static const uint64_t disabled_by[ISA_COUNT] = {
        [ISA_NEON] = 1, [ISA_AVX2] = 8, [ISA_AVX512] = 16, [ISA_AVX512VNNI] = 16 | 32};
    for (Isa isa = ISA_COUNT - 1; isa > ISA_C; isa--) {
        if (!(cpu_mask & disabled_by[isa]) && vx_isa_available(isa))
            return isa;
    }
    return ISA_C;
}

const char *vx_isa_name(Isa isa)
{
    static const char *const names[ISA_COUNT] = {"c", "neon", "avx2", "avx512", "avx512vnni"};
    return names[isa];
}
