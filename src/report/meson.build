core_sources += files(
  'escape.c',
  'gallery.c',
  'grid.c',
  'html.c',
  'json.c',
  'log.c',
  'output_file.c',
  'overview.c',
  'rows.c',
  'sheet.c',
  'summary.c',
  'xml.c',
)

core_sources += custom_target('report_page',
  input: ['page.html', 'page.css', 'page.js', 'charts.js', 'gallery.js'],
  output: 'report_page.c',
  command: [python, files('../../scripts/embed_page.py'), '@OUTPUT@', '@INPUT@'])
