metrics += 'cambi'
core_sources += files('cambi.c', 'cambi_c.c', 'cambi_gpu.c', 'heatmap.c', 'pool.c', 'tables.c')
vector_sources += files('cambi_simd.c')
kernel_sources += files('cambi_pool_kernels.c', 'cambi_scale_kernels.c', 'cambi_score_kernels.c')
