core_sources += files(
  'recycler.c',
  'signals.c',
  'thread.c',
)
