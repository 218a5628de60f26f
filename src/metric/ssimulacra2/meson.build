metrics += 'ssimulacra2'
core_sources += files('ssimulacra2.c', 'ssimulacra2_gpu.c', 'ssimulacra2_rows.c')
vector_sources += files('ssimulacra2_rows.c')
kernel_sources += files('ssimulacra2_kernels.c')
