metrics += 'psnr'
core_sources += files('psnr.c', 'psnr_c.c', 'psnr_gpu.c')
vector_sources += files('psnr_simd.c')
kernel_sources += files('psnr_kernels.c')
