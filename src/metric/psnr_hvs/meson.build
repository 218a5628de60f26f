metrics += 'psnr_hvs'
core_sources += files('psnr_hvs.c', 'psnr_hvs_c.c', 'psnr_hvs_gpu.c')
vector_sources += files('psnr_hvs_simd.c')
kernel_sources += files('psnr_hvs_kernels.c')
