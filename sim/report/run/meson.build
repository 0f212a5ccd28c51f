sources = files(
  'checks.c',
  'report.c',
  'summary.c',
  'trace_text.c',
)
