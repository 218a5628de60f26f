metrics += 'vif'
core_sources += files('vif.c', 'vif_c.c')
vector_sources += files('vif_simd.c')
