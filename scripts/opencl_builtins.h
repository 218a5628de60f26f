/* For check-kernels.py: the built-in functions that a driver would supply, so that plain clang
 * compiles a kernel whole. The code is only inspected, never run. */
#pragma once

#define BUILTIN static inline __attribute__((always_inline, overloadable))

#define sqrt __builtin_sqrtf
#define fma __builtin_fmaf
#define rint __builtin_rintf
#define floor __builtin_floorf

#ifdef __NVPTX__

#define get_local_id(axis) __nvvm_read_ptx_sreg_tid_x()
#define get_group_id(axis)                                                                         \
    ((axis) == 0   ? __nvvm_read_ptx_sreg_ctaid_x()                                                \
     : (axis) == 1 ? __nvvm_read_ptx_sreg_ctaid_y()                                                \
                   : __nvvm_read_ptx_sreg_ctaid_z())
#define barrier(memory) __syncthreads()

#define fabs __builtin_fabsf
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define popcount __builtin_popcountl
#define clz(x) (sizeof(x) == 8 ? __builtin_clzl(x) : __builtin_clz(x))
#define mul_hi(a, b) ((__typeof__(a))-1 < 0 ? __nvvm_mulhi_i(a, b) : __nvvm_mulhi_ui(a, b))
#define convert_float_rtz __nvvm_ui2f_rz

#else

#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis)                                                                         \
    ((axis) == 0   ? __builtin_amdgcn_workgroup_id_x()                                             \
     : (axis) == 1 ? __builtin_amdgcn_workgroup_id_y()                                             \
                   : __builtin_amdgcn_workgroup_id_z())
#define get_global_offset(axis) (*(__constant ulong *)__builtin_amdgcn_implicitarg_ptr())
#define get_max_sub_group_size() __AMDGCN_WAVEFRONT_SIZE__
#define sub_group_barrier(memory) __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront")
#define barrier(memory)                                                                            \
    (__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"), __builtin_amdgcn_s_barrier())

#define atomic_fetch_add_explicit __opencl_atomic_fetch_add
#define atomic_fetch_or_explicit __opencl_atomic_fetch_or
#define atomic_fetch_min_explicit __opencl_atomic_fetch_min
#define atomic_fetch_max_explicit __opencl_atomic_fetch_max

#define sub_group_reduce_add add_lanes

BUILTIN uint across(uint value, uint lanes_apart)
{
    return __builtin_amdgcn_ds_bpermute(4 * (get_local_id(0) ^ lanes_apart), value);
}

BUILTIN ulong across(ulong value, uint lanes_apart)
{
    return across((uint)value, lanes_apart) | (ulong)across((uint)(value >> 32), lanes_apart) << 32;
}

#define ADD_LANES(Type)                                                                            \
    BUILTIN Type add_lanes(Type value)                                                             \
    {                                                                                              \
        for (uint lanes_apart = 1; lanes_apart < get_max_sub_group_size(); lanes_apart *= 2)       \
            value += across(value, lanes_apart);                                                   \
        return value;                                                                              \
    }
ADD_LANES(uint)
ADD_LANES(ulong)

#endif
