sources = files(
  'advice.c',
  'data.c',
  'plot.c',
  'report.c',
  'sizing_rule.c',
)
