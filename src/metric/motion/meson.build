metrics += ['motion', 'motion_v2']
core_sources += files('motion.c', 'motion_c.c', 'series.c')
vector_sources += files('motion_simd.c')
