core_sources += files(
  'bd_rate.c',
  'decide.c',
  'gate.c',
  'ladder.c',
  'regex.c',
  'saved.c',
  'segments.c',
  'study.c',
)
