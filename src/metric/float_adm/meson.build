metrics += 'float_adm'
core_sources += files('float_adm.c', 'float_adm_gpu.c', 'float_adm_rows.c')
vector_sources += files('float_adm_rows.c')
kernel_sources += files('float_adm_kernels.c')
