metrics += ['motion', 'motion_v2']
core_sources += files('motion.c', 'motion_c.c', 'motion_gpu.c', 'series.c')
vector_sources += files('motion_simd.c')
kernel_sources += files('motion_kernels.c')
