sources = files(
  'csv.c',
  'run_columns.c',
  'summary_columns.c',
)
