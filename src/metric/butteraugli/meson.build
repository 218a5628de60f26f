metrics += 'butteraugli'
core_sources += files('butteraugli.c', 'butteraugli_gpu.c', 'butteraugli_rows.c')
vector_sources += files('butteraugli_rows.c')
kernel_sources += files('butteraugli_kernels.c')
