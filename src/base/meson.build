core_sources += files(
  'cpu.c',
  'environment.c',
  'error.c',
  'exact_math.c',
  'json.c',
  'logarithms.c',
  'memory.c',
  'options.c',
  'spelling.c',
  'sha256.c',
  'text.c',
  'warnings.c',
)
