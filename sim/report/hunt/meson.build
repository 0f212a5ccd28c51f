sources = files(
  'coverage.c',
  'report.c',
)
