sources = files(
  'races.c',
  'report.c',
  'summary.c',
  'trace_text.c',
)
