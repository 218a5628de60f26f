metrics += ['speed_chroma', 'speed_temporal']
core_sources += files('compare.c', 'eigenvalues.c', 'fit.c', 'speed.c', 'speed_c.c', 'speed_gpu.c')
vector_sources += files('speed_simd.c')
kernel_sources += files('speed_kernels.c')
