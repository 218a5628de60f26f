metrics += 'float_motion'
core_sources += files('float_motion.c', 'float_motion_c.c', 'float_motion_gpu.c')
vector_sources += files('float_motion_simd.c')
kernel_sources += files('float_motion_kernels.c')
