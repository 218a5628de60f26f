metrics += ['float_psnr', 'float_ansnr', 'float_moment', 'null']
core_sources += files('ansnr.c', 'float_psnr.c', 'moment.c', 'null.c', 'statistics_c.c', 'statistics_gpu.c')
vector_sources += files('statistics_simd.c')
kernel_sources += files('statistics_kernels.c')
