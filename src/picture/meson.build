core_sources += files('colour.c', 'convert.c', 'description.c', 'picture_gpu.c', 'recolour.c',
                      'recolour_rows.c', 'rows_c.c', 'signature.c', 'strip.c', 'taps.c', 'windows.c')
core_sources += files('lighting.c', 'lighting_rows.c', 'matrices.c')
vector_sources += files('lighting_rows.c', 'recolour_rows.c', 'rows_simd.c')
kernel_sources += files('picture_kernels.c', 'recolour_kernels.c')
