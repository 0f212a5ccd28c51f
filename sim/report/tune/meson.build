sources = files(
  'advice.c',
  'data.c',
  'report.c',
)
