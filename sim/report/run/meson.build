sources = files(
  'races.c',
  'report.c',
  'series_csv.c',
  'summary.c',
  'trace_text.c',
)
