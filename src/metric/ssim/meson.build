metrics += ['float_ssim', 'float_ms_ssim', 'ssim']
ssim_rows = files('float_ssim_rows.c', 'ssim_rows.c')
core_sources += files('float_ssim.c', 'ssim.c', 'ssim_gpu.c') + ssim_rows
vector_sources += ssim_rows
kernel_sources += files('float_ssim_kernels.c', 'ssim_kernels.c')
