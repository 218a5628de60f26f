metrics += 'float_vif'
core_sources += files('float_vif.c', 'float_vif_c.c', 'float_vif_gpu.c', 'pyramid.c')
vector_sources += files('float_vif_simd.c')
kernel_sources += files('float_vif_kernels.c')
