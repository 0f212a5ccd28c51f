sources = files(
  'plot.c',
  'report.c',
  'verdicts.c',
)
