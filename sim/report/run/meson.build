sources = files(
  'report.c',
  'summary.c',
  'trace_text.c',
)
