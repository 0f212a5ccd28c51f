sources = files(
  'plot.c',
  'report.c',
)
