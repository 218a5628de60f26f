core_sources += files(
  'cpu.c',
  'error.c',
  'exact_math.c',
  'memory.c',
  'module.c',
  'options.c',
  'text.c',
  'warnings.c',
)
