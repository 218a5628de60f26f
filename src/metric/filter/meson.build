core_sources += files('filter_gpu.c', 'gaussian.c', 'resample.c', 'rows_c.c')
vector_sources += files('rows_simd.c')
