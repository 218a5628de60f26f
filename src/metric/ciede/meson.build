metrics += 'ciede'
core_sources += files('ciede.c', 'ciede_gpu.c', 'ciede_rows.c')
vector_sources += files('ciede_rows.c')
kernel_sources += files('ciede_kernels.c')
