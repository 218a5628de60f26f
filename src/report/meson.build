core_sources += files(
  'escape.c',
  'json.c',
  'log.c',
  'output_file.c',
  'rows.c',
  'sheet.c',
  'xml.c',
)
