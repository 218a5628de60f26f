core_sources += files('cpu.c', 'error.c', 'memory.c', 'options.c', 'text.c', 'warnings.c')
