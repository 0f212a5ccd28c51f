sources = files(
  'answer.c',
  'assumptions.c',
  'data.c',
  'plot.c',
  'report.c',
  'wording.c',
)
