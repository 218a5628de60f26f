core_sources += files(
  'cpu.c',
  'error.c',
  'memory.c',
  'module.c',
  'options.c',
  'text.c',
  'warnings.c',
)
