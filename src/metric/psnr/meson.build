metrics += 'psnr'
core_sources += files('psnr.c', 'psnr_c.c')
vector_sources += files('psnr_simd.c')
