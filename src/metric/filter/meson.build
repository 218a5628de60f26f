core_sources += files('gaussian.c', 'resample.c', 'rows_c.c')
vector_sources += files('rows_simd.c')
