metrics += 'vif'
core_sources += files('vif.c', 'vif_c.c', 'vif_gpu.c')
vector_sources += files('vif_simd.c')
override_sources += files('vif_simd.c')
kernel_sources += files('vif_kernels.c', 'vif_matrix_kernels.c')
