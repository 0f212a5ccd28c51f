sources = files(
  'backoffs.c',
  'failing_records.c',
  'retrying.c',
)
