foreach name : [
  'adm_shortcuts',
  'cambi',
  'engine',
  'ciede_formula',
  'exact_math',
  'grammar',
  'model',
  'motion_series',
  'options',
  'os',
  'rounding',
  'rounds',
  'views',
  'vif_statistic',
]
  test(name, executable(name, name + '.c',
    include_directories: core_include,
    dependencies: [core_dependency, cmocka]), suite: 'unit', timeout: 120)
endforeach

test('embed_models', python, args: files('test_embed_models.py'), suite: 'unit', timeout: 120)

# It needs GNU's linker, and counts descriptors in /proc.
if on_linux
  test('allocation', executable('allocation', 'allocation.c',
    link_args: '-Wl,--wrap=calloc,--wrap=free,--wrap=strdup,--wrap=pthread_create',
    include_directories: core_include,
    dependencies: [core_dependency, cmocka]), suite: 'unit', timeout: 300)
endif
