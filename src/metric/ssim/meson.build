metrics += 'ssim'
core_sources += files('ssim.c', 'ssim_gpu.c', 'ssim_rows.c')
vector_sources += files('ssim_rows.c')
kernel_sources += files('ssim_kernels.c')
