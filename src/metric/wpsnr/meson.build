metrics += 'wpsnr'
core_sources += files('wpsnr.c', 'wpsnr_gpu.c', 'wpsnr_rows.c')
vector_sources += files('wpsnr_rows.c')
kernel_sources += files('wpsnr_kernels.c')
