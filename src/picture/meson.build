core_sources += files('colour.c', 'convert.c', 'rows_c.c', 'signature.c', 'strip.c', 'taps.c')
