metrics += 'adm'
core_sources += files('adm.c', 'adm_c.c', 'adm_gpu.c', 'geometry.c', 'scores.c', 'sensitivity.c')
vector_sources += files('adm_simd.c')
kernel_sources += files('adm_kernels.c')
