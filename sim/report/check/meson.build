sources = files(
  'json.c',
  'report.c',
)
