core_sources += files(
  'cores.c',
  'cpu.c',
  'environment.c',
  'error.c',
  'exact_math.c',
  'json.c',
  'memory.c',
  'module.c',
  'options.c',
  'text.c',
  'warnings.c',
)
