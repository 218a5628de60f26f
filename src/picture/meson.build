core_sources += files('colour.c', 'convert.c', 'description.c', 'excess.c', 'picture_gpu.c', 'recolour.c',
                      'recolour_rows.c', 'rows_c.c', 'signature.c', 'strip.c', 'taps.c', 'windows.c')
core_sources += files('lighting.c', 'lighting_rows.c', 'matrices.c')
vector_sources += files('lighting_rows.c', 'recolour_rows.c', 'rows_simd.c')
kernel_sources += files('picture_kernels.c', 'recolour_kernels.c')

core_sources += files('reformat/colours.c', 'reformat/filter.c', 'reformat/flow.c', 'reformat/plan.c',
                      'reformat/reformat_gpu.c', 'reformat/steps_c.c')
vector_sources += files('reformat/colours_simd.c', 'reformat/steps_simd.c')
kernel_sources += files('reformat/reformat_kernels.c')
