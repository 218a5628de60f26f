metrics += 'pu21'
core_sources += files('pu21.c', 'pu21_gpu.c', 'pu21_rows.c')
vector_sources += files('pu21_rows.c')
kernel_sources += files('pu21_kernels.c')
