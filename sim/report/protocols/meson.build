sources = files(
  'report.c',
  'verdict.c',
)
