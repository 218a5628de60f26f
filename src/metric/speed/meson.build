metrics += ['speed_chroma', 'speed_temporal']
core_sources += files('compare.c', 'eigenvalues.c', 'fit.c', 'speed.c', 'speed_c.c')
vector_sources += files('speed_simd.c')
