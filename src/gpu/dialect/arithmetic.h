/* Integer and bit operations: one instruction where the device has it, else plain C. */
#pragma once

#ifdef GPU_NVIDIA
#define GPU_EITHER(nvidia, portable) nvidia
#else
#define GPU_EITHER(nvidia, portable) portable
#endif

/* The high half of the product. */
VX_INLINE uint32_t gpu_mulhi(uint32_t a, uint32_t b)
{
    return GPU_EITHER(__umulhi(a, b), (uint32_t)((uint64_t)a * b >> 32));
}

VX_INLINE int32_t gpu_mulhi_signed(int32_t a, int32_t b)
{
    return GPU_EITHER(__mulhi(a, b), (int32_t)((int64_t)a * b >> 32));
}

/* Leading zeros; all the bits for 0. */
VX_INLINE int gpu_clz32(uint32_t x)
{
    return GPU_EITHER(__clz((int)x), x ? __builtin_clz(x) : 32);
}

VX_INLINE int gpu_clz64(uint64_t x)
{
    return GPU_EITHER(__clzll((int64_t)x), x ? __builtin_clzll(x) : 64);
}

/* Trailing zeros of an x that is not 0. */
VX_INLINE int gpu_ctz32(uint32_t x)
{
    return GPU_EITHER(__ffs((int)x) - 1, __builtin_ctz(x));
}

VX_INLINE int gpu_popcount32(uint32_t x)
{
    return GPU_EITHER(__popc(x), __builtin_popcount(x));
}

VX_INLINE int32_t gpu_abs(int32_t x)
{
    return x < 0 ? (int32_t)(0u - (uint32_t)x) : x;
}

/* The low word of high:low >> shift, for a shift of 0 to 31. */
VX_INLINE uint32_t gpu_funnel(uint32_t low, uint32_t high, int shift)
{
    return GPU_EITHER(__funnelshift_r(low, high, shift),
                      (uint32_t)(((uint64_t)high << 32 | low) >> shift));
}

/* Byte i of the result is the byte of high:low that hexadecimal digit i of `selector` names. */
VX_INLINE uint32_t gpu_permute(uint32_t low, uint32_t high, uint32_t selector)
{
#ifdef GPU_NVIDIA
    return __byte_perm(low, high, selector);
#elif defined(GPU_AMD)
    const uint32_t pairs = (selector & 0x0077) | (selector & 0x7700) << 8;
    return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
#else
    uint32_t result = 0;
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint32_t digit = selector >> 4 * i;
        result |= ((digit & 4 ? high : low) >> 8 * (digit & 3) & 0xff) << 8 * i;
    }
    return result;
#endif
}

/*
 * Dot products that add to `sum` and wrap. The letters say whether the elements of a and of b are
 * unsigned or signed: uu, us, su, ss.
 *     gpu_dot4_XY(a, b, sum)       the four bytes of a with the four bytes of b
 *     gpu_dot2_low_XY(a, b, sum)   the two halves of a with bytes 0 and 1 of b
 *     gpu_dot2_high_XY(a, b, sum)  the two halves of a with bytes 2 and 3 of b
 */
#ifdef GPU_NVIDIA
#define GPU_DOT(name, Sum, instruction, A, B, count, first)                                        \
    VX_INLINE Sum name(uint32_t a, uint32_t b, Sum sum)                                            \
    {                                                                                              \
        asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));                          \
        return sum;                                                                                \
    }
#else

#ifdef GPU_AMD_DOTS
/* AMD's dot products pair equal widths and signs. Widened, bytes suit any but unsigned halves with
 * signed bytes. */
template <typename A, typename B, int first>
VX_INLINE bool gpu_amd_dot(uint32_t a, uint32_t b, uint32_t *sum)
{
    typedef A Halves __attribute__((ext_vector_type(2)));
    constexpr bool signed_a = (A)-1 < 0, signed_b = (B)-1 < 0;
    if constexpr (sizeof(A) == 1 && signed_a == signed_b) {
        *sum = signed_a ? __builtin_amdgcn_sdot4(a, b, *sum, false)
                        : __builtin_amdgcn_udot4(a, b, *sum, false);
    } else if constexpr (sizeof(A) == 2 && (signed_a || !signed_b)) {
        const Halves wide = {(A)(B)(b >> 8 * first), (A)(B)(b >> (8 * first + 8))};
        if constexpr (signed_a)
            *sum = __builtin_amdgcn_sdot2(__builtin_bit_cast(Halves, a), wide, *sum, false);
        else
            *sum = __builtin_amdgcn_udot2(__builtin_bit_cast(Halves, a), wide, *sum, false);
    } else {
        return false;
    }
    return true;
}
#define GPU_NATIVE_DOT(A, B, first, a, b, sum) gpu_amd_dot<A, B, first>(a, b, sum)
#else
#define GPU_NATIVE_DOT(A, B, first, a, b, sum) false
#endif

#define GPU_DOT(name, Sum, instruction, A, B, count, first)                                        \
    VX_INLINE Sum name(uint32_t a, uint32_t b, Sum sum)                                            \
    {                                                                                              \
        uint32_t total = (uint32_t)sum;                                                            \
        if (GPU_NATIVE_DOT(A, B, first, a, b, &total))                                             \
            return (Sum)total;                                                                     \
        VX_UNROLL                                                                                  \
        for (int i = 0; i < (count); i++)                                                          \
            total += (uint32_t)((A)(a >> 32 / (count)*i) * (B)(b >> 8 * ((first) + i)));           \
        return (Sum)total;                                                                         \
    }
#endif
#define GPU_DOTS(signs, Sum, types, ByteA, HalfA, ByteB)                                           \
    GPU_DOT(gpu_dot4_##signs, Sum, "dp4a" types, ByteA, ByteB, 4, 0)                               \
    GPU_DOT(gpu_dot2_low_##signs, Sum, "dp2a.lo" types, HalfA, ByteB, 2, 0)                        \
    GPU_DOT(gpu_dot2_high_##signs, Sum, "dp2a.hi" types, HalfA, ByteB, 2, 2)
GPU_DOTS(uu, uint32_t, ".u32.u32", uint8_t, uint16_t, uint8_t)
GPU_DOTS(us, int32_t, ".u32.s32", uint8_t, uint16_t, int8_t)
GPU_DOTS(su, int32_t, ".s32.u32", int8_t, int16_t, uint8_t)
GPU_DOTS(ss, int32_t, ".s32.s32", int8_t, int16_t, int8_t)

/* Operations on each unsigned byte (x4) or half (x2) of two words. */
#ifdef GPU_NVIDIA
#define GPU_PACKED(name, intrinsic, bits, result)                                                  \
    VX_INLINE uint32_t name(uint32_t a, uint32_t b)                                                \
    {                                                                                              \
        return intrinsic(a, b);                                                                    \
    }
#else
#define GPU_PACKED(name, intrinsic, bits, result)                                                  \
    VX_INLINE uint32_t name(uint32_t a, uint32_t b)                                                \
    {                                                                                              \
        uint32_t packed = 0;                                                                       \
        VX_UNROLL                                                                                  \
        for (int at = 0; at < 32; at += (bits)) {                                                  \
            const uint32_t x = a >> at & ((1u << (bits)) - 1);                                     \
            const uint32_t y = b >> at & ((1u << (bits)) - 1);                                     \
            packed |= (result) << at;                                                              \
        }                                                                                          \
        return packed;                                                                             \
    }
#endif
GPU_PACKED(gpu_distance_x4, __vabsdiffu4, 8, x > y ? x - y : y - x)
GPU_PACKED(gpu_min_x2, __vminu2, 16, VX_MIN(x, y))
GPU_PACKED(gpu_max_x2, __vmaxu2, 16, VX_MAX(x, y))

VX_INLINE uint32_t gpu_float_bits(float value)
{
#ifdef GPU_NVIDIA
    return __float_as_uint(value);
#else
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
#endif
}

VX_INLINE float gpu_bits_float(uint32_t bits)
{
#ifdef GPU_NVIDIA
    return __uint_as_float(bits);
#else
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
#endif
}

VX_INLINE float gpu_fabs(float value)
{
    return GPU_EITHER(fabsf(value), __builtin_fabsf(value));
}

/* The conversion that rounds toward zero. */
VX_INLINE float gpu_float_toward_zero(uint32_t x)
{
    return GPU_EITHER(__uint2float_rz(x), (float)(x & ~(0xFFu >> VX_MIN(gpu_clz32(x), 8))));
}

/* x itself, but the compiler forgets how it was made, and so cannot rewrite what uses it. */
VX_INLINE uint32_t gpu_opaque(uint32_t x)
{
#ifdef GPU_NVIDIA
    asm("" : "+r"(x));
#elif defined(GPU_AMD)
    asm("" : "+v"(x));
#endif
    return x;
}

/* 0, which seems to change with a loop's counter. What is computed from it is not hoisted out of
 * that loop, where it would hold registers throughout. */
VX_INLINE int gpu_unhoisted_zero(int counter)
{
    return (int)gpu_opaque(counter) - counter;
}
