sources = files(
  'cure_report.c',
  'plot.c',
  'report.c',
  'words.c',
)
