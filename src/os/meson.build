core_sources += files(
  'console.c',
  'devices.c',
  'file.c',
  'library.c',
  'machine.c',
  'module.c',
  'pages.c',
  'path.c',
  'recycler.c',
  'system.c',
  'thread.c',
)
