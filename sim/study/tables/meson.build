sources = files(
  'csv.c',
  'key_columns.c',
  'run_columns.c',
  'summary_columns.c',
)
