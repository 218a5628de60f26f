metrics += ['float_ssim', 'float_ms_ssim']
core_sources += files('float_ssim.c', 'float_ssim_gpu.c', 'float_ssim_rows.c')
vector_sources += files('float_ssim_rows.c')
kernel_sources += files('float_ssim_kernels.c')
