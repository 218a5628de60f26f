core_sources += files(
  'align.c',
  'checks.c',
  'convert.c',
  'job.c',
  'matcher.c',
  'png.c',
  'provenance.c',
  'score_files.c',
  'stills.c',
)
