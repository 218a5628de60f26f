metrics += 'mae'
core_sources += files('mae.c', 'mae_c.c', 'mae_gpu.c')
vector_sources += files('mae_simd.c')
kernel_sources += files('mae_kernels.c')
