metrics += 'xpsnr'
core_sources += files('xpsnr.c', 'xpsnr_c.c', 'xpsnr_gpu.c')
vector_sources += files('xpsnr_simd.c')
kernel_sources += files('xpsnr_kernels.c')
